// How a promise is judged. A new kind of proof is a file in gates/ and a row here.
import { commandsPass } from './gates/commands.ts';
import { criteriaChecksHold, criteriaTicked } from './gates/criteria.ts';
import { noOpenErrors, userWorkKept } from './gates/findings.ts';
import type { Facts, Gate, Objection, Proof, Work } from './gates/gate.ts';
import { originalTestsPass } from './gates/original-tests.ts';
import { tasksDone } from './gates/tasks.ts';

/** Every gate is asked, so that the agent gets all that is wrong in one message, in this order. */
const GATES: Gate[] = [
  noOpenErrors,
  commandsPass,
  criteriaTicked,
  tasksDone,
  criteriaChecksHold,
  userWorkKept,
  originalTestsPass,
];

/** With none, the loop is done. */
export const objectionsTo = (facts: Facts): Objection[] => GATES.flatMap((gate) => gate.object(facts) ?? []);

/** Whether the agent must go on, however often it promises. Any other objection ends in `review`. */
export const isRefused = (facts: Facts): boolean => objectionsTo(facts).some(({ review }) => !review);

/** What the quick gates need, added to the choice of commands. */
export async function gatherProof(work: Work, commands: Pick<Proof, 'required' | 'skipped'>): Promise<Proof> {
  const { required, skipped } = commands;
  const proof: Proof = { required, skipped, unticked: [], openTasks: [], unmet: [], replay: null };
  for (const gate of GATES) Object.assign(proof, await gate.gather?.(work));
  return proof;
}

/** Adds what the slow gates need, for as long as no gate refuses. */
export async function gatherSlowProof(work: Work, facts: Facts): Promise<Proof> {
  let { proof } = facts;
  for (const { gatherSlowly } of GATES) {
    if (gatherSlowly && !isRefused({ ...facts, proof })) proof = { ...proof, ...(await gatherSlowly(work, proof)) };
  }
  return proof;
}
