// How a promise is judged. A new kind of proof is a file in gates/ and a row here.
import { commandsPass } from './gates/commands.ts';
import { criteriaChecksHold, criteriaTicked } from './gates/criteria.ts';
import { noOpenErrors, userWorkKept } from './gates/findings.ts';
import type { Facts, Gate, Objection, PromisedFiles, Proof } from './gates/gate.ts';
import { originalTestsPass } from './gates/original-tests.ts';
import { tasksDone } from './gates/tasks.ts';

/** Every gate is asked, so that the agent gets all that is wrong in one message, in this order. Seals store the names. */
const GATES: Record<string, Gate> = {
  // No check of the plan is broken, and the plan itself is as it was sealed.
  noOpenErrors,
  // Every proof command passes.
  commandsPass,
  // Every criterion that has no command is ticked.
  criteriaTicked,
  // Every required task of the spec is ticked.
  tasksDone,
  // The checks that criteria carry hold.
  criteriaChecksHold,
  // Nothing of the user's is gone. Otherwise `review`.
  userWorkKept,
  // The commands also pass with the tests as they were at the start. Otherwise `review`.
  originalTestsPass,
};

export const GATE_NAMES = Object.keys(GATES);

/** With none, the loop is done. */
export const objectionsTo = (facts: Facts): Objection[] =>
  Object.values(GATES).flatMap((gate) => gate.object(facts) ?? []);

/** Whether the agent must go on, however often it promises. Any other objection ends in `review`. */
export const isRefused = (facts: Facts): boolean => objectionsTo(facts).some(({ review }) => !review);

/** What the quick gates need, added to the choice of commands. */
export async function gatherProof(work: PromisedFiles, commands: Pick<Proof, 'required' | 'skipped'>): Promise<Proof> {
  const { required, skipped } = commands;
  const proof: Proof = {
    required,
    skipped,
    unticked: [],
    openTasks: [],
    unmet: [],
    replay: null,
    change: null,
    explained: false,
    missing: [],
    redToGreen: null,
  };
  for (const gate of Object.values(GATES)) Object.assign(proof, await gate.gather?.(work));
  return proof;
}

/** Adds what the slow gates need, for as long as no gate refuses. */
export async function gatherSlowProof(work: PromisedFiles, facts: Facts): Promise<Proof> {
  let { proof } = facts;
  for (const { gatherSlowly } of Object.values(GATES)) {
    if (gatherSlowly && !isRefused({ ...facts, proof })) proof = { ...proof, ...(await gatherSlowly(work, proof)) };
  }
  return proof;
}
