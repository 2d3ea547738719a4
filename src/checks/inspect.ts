import { isAbsolute } from 'node:path';
import { settingsFiles } from '../config/config.ts';
import type { Settings } from '../config/schema.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { loadMemory } from '../memory/memory.ts';
import { constraintsOf, type Plan } from '../plan/plan.ts';
import { isOnlyTicked, type NamedList } from '../plan/specs/named-lists.ts';
import { type SealedSpec, taskFilesOf } from '../plan/specs/spec.ts';
import { logFailure } from '../workspace/log.ts';
import { displayPath } from '../workspace/paths.ts';
import { digest, readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Finding } from './finding.ts';
import type { Capture } from './fingerprints.ts';
import { breachesOf, checkChanges, skipsGenerated } from './kinds.ts';
import { comparePlan, compareSpec } from './plan-changes.ts';
import { weakenedTests } from './weakened-tests.ts';

/** What the agent's work is measured against. */
export interface Baseline {
  baseline: Capture;
  /** Files that SoloBot's own commands have written. When the agent runs the same commands, they change again. */
  generated: ReadonlySet<string>;
}

/** What must hold. A loop's seal has all of this. */
interface Expected {
  plan: Plan;
  spec: SealedSpec | null;
  lists?: NamedList[];
  /** The hashes of the breaches that the user has allowed. */
  allowed?: string[];
  /** What `watchedFiles` gave at the start, with these settings. */
  watched: Record<string, string>;
  settings: Settings;
}

/** Every finding that needs no command to be run, and the plan with the boxes that are ticked now. */
export async function inspect(
  workspace: Workspace,
  expected: Expected,
  { baseline, generated }: Baseline,
  current: Capture,
): Promise<{ findings: Finding[]; plan: Plan }> {
  const { findings: edits, ticked, added } = comparePlan(workspace, expected.plan);
  const [sealed, unsealed, weakened] = await Promise.all([
    breachesOf(workspace, constraintsOf(expected.plan), baseline, current, expected.allowed),
    checkChanges(workspace, added, baseline, current),
    weakenedTests(workspace, baseline.tree, current.tree),
  ]);
  const findings = [
    // The agent has to tick the boxes in a spec's task list. `compareSpec` guards the rest of that file.
    ...sealed
      .map(({ finding }) => finding)
      .filter(
        ({ file }) =>
          !taskFilesOf(expected.spec).includes(file ?? '') && !isOnlyTicked(workspace, expected.lists, file),
      ),
    ...compareSpec(workspace, expected.spec),
    ...edits,
    ...unsealed.map((finding): Finding => ({ ...finding, severity: 'warning' })),
    ...weakened,
    ...changedMemory(workspace, expected),
  ];
  const isGenerated = (finding: Finding) => skipsGenerated(finding) && generated.has(finding.file ?? '');
  return { findings: findings.filter((finding) => !isGenerated(finding)), plan: ticked };
}

/** Hashes of the memory, rule and settings files, by the path that people read. */
export function watchedFiles(workspace: Workspace, settings: Settings): Record<string, string> {
  // The agent is asked to add to CODE.md.
  const sources = loadMemory(workspace, settings).sources.filter(({ tier }) => tier !== 'code');
  const files = [...sources.map(({ file }) => file), ...settingsFiles(workspace)];
  const entries = files.flatMap((file) => {
    const text = logFailure(workspace, `watch ${file} for changes`, () => readText(file));
    return text === undefined ? [] : [[displayPath(workspace, file), digest(text)]];
  });
  return Object.fromEntries(entries);
}

function changedMemory(workspace: Workspace, { watched, settings }: Expected): Finding[] {
  const now = watchedFiles(workspace, settings);
  const fix = 'If you changed it and the task did not ask for that, change it back.';
  const changed = Object.keys({ ...watched, ...now }).filter((file) => watched[file] !== now[file]);
  // A file outside the project has another path once a folder around both has moved.
  const outside = changed.filter((file) => isAbsolute(file) || file.startsWith('~/'));
  const hasMoved = (file: string) =>
    outside.includes(file) && outside.some((other) => watched[file] === now[other] && now[file] === watched[other]);
  return changed
    .filter((file) => !hasMoved(file))
    .map((file) => ({
      ...warning('memory-changed', 'A memory, rule or settings file changed during the loop.', { file, fix }),
      invariant: null,
    }));
}
