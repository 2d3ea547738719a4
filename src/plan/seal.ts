import type { Settings } from '../config/schema.ts';
import type { Item } from './parse.ts';
import { commandsOf, constraintsOf, criteriaOf, type Plan, type PlanFiles, testNamesOf } from './plan.ts';
import type { NamedList } from './specs/named-lists.ts';
import type { SealedSpec } from './specs/spec.ts';

export interface ProofCommand {
  command: string;
  origin: 'verify' | 'criterion' | 'invariant' | 'detected';
  /** The bullet that holds it, or the manifest in which it was detected. */
  about: string | null;
}

/** What the user agreed to at the start, or at the last `amend`. This copy counts, whatever the files say later. */
export interface Seal {
  /** As the user typed it. */
  prompt: string;
  /** What the agent is asked to do: the prompt, or how to call a wrapped command. */
  task: string;
  plan: Plan;
  files: PlanFiles;
  /** The same files in the commit at which the loop started. */
  committed: PlanFiles;
  /** Whether a person wrote or edited the goal, which then outlives the loop until it is reached. */
  authoredGoal: boolean;
  commands: ProofCommand[];
  settings: Settings;
  /** The settings that came as flags, which an `amend` keeps. */
  flags: Partial<Settings>;
  /** The project's test command as it was detected at the start. */
  detected: ProofCommand | null;
  /** Fingerprints of the memory files and settings, by path. */
  watched: Record<string, string>;
  /** The gates of the release that wrote it, so that one which lacks any of them refuses the loop. */
  gates?: string[];
  /** The change or spec that the loop works through. */
  spec: SealedSpec | null;
  /** The other task lists that `task` names. */
  lists?: NamedList[];
  /** The lines that the agent drafted, and has since removed or reworded. */
  withdrawn?: Item[];
  /** Fingerprints of the breaches that the user allowed one by one. */
  allowed?: string[];
  /** The keys of the decision log's entries that belong to other loops. An earlier release's seal lacks them. */
  earlierDecisions?: string[];
}

/**
 * `--verify` and the plan's `run:` checks or, with neither, the detected test command. Each command once.
 * Once it is among the `sealed` ones it stays, since adding a rule mid-loop must not weaken the proof.
 */
export function proofCommands(
  plan: Plan,
  settings: Settings,
  detected: ProofCommand | null,
  sealed: ProofCommand[],
): ProofCommand[] {
  const inItems = (items: Item[], origin: ProofCommand['origin']) =>
    items.flatMap((item) => commandsOf(item).map((command) => ({ command, origin, about: item.text })));
  const all: ProofCommand[] = [
    ...inItems(constraintsOf(plan), 'invariant'),
    ...inItems(criteriaOf(plan), 'criterion'),
    ...settings['guard.verify'].map((command) => ({ command, origin: 'verify' as const, about: null })),
  ];
  const stays = sealed.some(({ origin }) => origin === 'detected') && settings['guard.verify'].length === 0;
  const needsTests = settings['guard.verify'].length === 0 && plan.items.some((item) => testNamesOf(item).length > 0);
  if (detected && settings['guard.detectTests'] && (all.length === 0 || stays || needsTests)) all.push(detected);
  return all.filter(({ command }, index) => all.findIndex((other) => other.command === command) === index);
}
