// How a promise is judged. A new kind of proof is a file in gates/ and a row here.

import { commandsPass, noOldFailures, type Scope } from './gates/commands.ts';
import { criteriaChecksHold, criteriaTicked, draftKept, namedTestsPass } from './gates/criteria.ts';
import { somethingChanged, wentRedToGreen } from './gates/evidence.ts';
import { noOpenErrors, userWorkKept } from './gates/findings.ts';
import type { Facts, Gate, Objection, PromisedFiles, Proof, Tested } from './gates/gate.ts';
import { noOpenBoxes } from './gates/open-tasks.ts';
import { originalTestsPass } from './gates/original-tests.ts';
import { reviewerHasNoObjection } from './gates/reviewer.ts';
import { ruleCommandsPass } from './gates/rules.ts';
import { tasksDone } from './gates/tasks.ts';

/**
 * Every gate is asked, so that the agent gets all that is wrong in one message. Of those that end in `review`, the first
 * decides. Seals store the names.
 */
const GATES: Record<string, Gate> = {
  // No check of the plan is broken, and the plan itself is as it was sealed.
  noOpenErrors,
  // No proof command fails, but in what failed at the start.
  commandsPass,
  // Each `run:` of a memory or rule file that is due passes.
  ruleCommandsPass,
  // Every criterion that has no command or test is ticked.
  criteriaTicked,
  // Each `test:` check's test ran and passed.
  namedTestsPass,
  // Every required task of the spec is ticked.
  tasksDone,
  // The checks that criteria carry hold, and so does every `require`.
  criteriaChecksHold,
  // What failed at the start is mended or waived. With a `<decision>`, `review`.
  noOldFailures,
  // The tests of the start still run, and pass as they were written. Otherwise `review`.
  originalTestsPass,
  // Nothing of the user's is gone. Otherwise `review`.
  userWorkKept,
  // A file differs from the baseline. Otherwise `review`.
  somethingChanged,
  // No box is open in a list that the user named, or in the agent's own. Otherwise `review`.
  noOpenBoxes,
  // The agent took back none of the lines that it had drafted. Otherwise `review`.
  draftKept,
  // A test or command went from red to green. Otherwise `review` or, with a `<decision>`, done and not verified.
  wentRedToGreen,
  // A fresh agent finds nothing missing, stubbed or hard-coded. Told twice, and then `review`.
  reviewerHasNoObjection,
};

export const GATE_NAMES = Object.keys(GATES);

/** With none, the loop is done. */
export const objectionsTo = (facts: Facts): Objection[] =>
  Object.values(GATES).flatMap((gate) => gate.object(facts) ?? []);

/** Whether the agent must go on, however often it promises. Any other objection ends in `review`. */
export const isRefused = (facts: Facts): boolean => objectionsTo(facts).some(({ review }) => !review);

/** What the quick gates need, added to the choice of commands. */
export async function gatherProof(work: PromisedFiles, scope: Scope): Promise<Proof> {
  const proof: Proof = {
    namedTests: [],
    failedRules: [],
    ...scope,
    withdrawn: [],
    unticked: [],
    openTasks: [],
    openLists: [],
    unmet: [],
    replay: null,
    missing: [],
    redToGreen: null,
    opinion: null,
  };
  for (const gate of Object.values(GATES)) Object.assign(proof, await gate.gather?.(work));
  return proof;
}

/** Adds what the slow gates need, for as long as no gate refuses. */
export async function gatherSlowProof(work: PromisedFiles, facts: Facts, tested: Tested): Promise<Proof> {
  let { proof } = facts;
  for (const { gatherSlowly } of Object.values(GATES)) {
    if (!gatherSlowly || isRefused({ ...facts, proof })) continue;
    proof = { ...proof, ...(await gatherSlowly(work, proof, tested)) };
  }
  return proof;
}

/** `verified` means this and nothing else. */
export const isProven = (proof: Proof | null | undefined): boolean => (proof?.redToGreen?.total ?? 0) > 0;
