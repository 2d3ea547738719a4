import { type Capture, changedPaths, isOwnFile } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import { checkChanges } from '../checks/kinds.ts';
import { abridge, oneLine } from '../diagnostics/text.ts';
import { isTestFile } from '../ecosystems/test-files.ts';
import { commandsOf, criteriaOf, type Plan } from '../plan/plan.ts';
import { readSpec } from '../plan/specs/spec.ts';
import { openTasks } from '../plan/specs/tasks.ts';
import { type LoopDeps, limitsOf } from './commands.ts';
import { testChanges } from './original-tests.ts';
import { replay } from './replay.ts';

/** What a promise is judged by, beside the findings and the commands' results. */
export interface Proof {
  /** The commands that must pass. With none, `done` is not verified. */
  required: string[];
  /** The detected command, if only prose changed. */
  skipped: string | null;
  /** Criteria without a command that are not ticked. */
  unticked: string[];
  /** The spec's required tasks that are not ticked; the first few of them. */
  openTasks: string[];
  /** Broken checks of criteria. They gate a promise, and are never drift. */
  unmet: Finding[];
  /** Null when the original tests are untouched, or something else has already refused the promise. */
  replay: Replay | null;
}

export interface Replay {
  outcome: 'passed' | 'failed' | 'unavailable';
  command: string | null;
  output: string;
  changed: string[];
}

const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)docs?\/.*\.txt$|(^|\/)(readme|licen[cs]e|changelog|notes?)(\.txt)?$/i;

/** An agent keeps these for itself on any task, so alone they do not show that the task was about prose. */
const WORKING_NOTES = /(^|\/)(notes?|todo|plan|progress|status|summary|scratch\w*)\.\w+$/i;
const ASKS_FOR_NOTES = /\b(notes?|todo|plan|progress|status|summar\w+|write.?up)\b|笔记|记录|计划|进度|总结/i;

/** What a promise on `current` needs. A detected command is skipped when only prose changed: a red suite must not hold up a README. */
export async function proofOf(
  { workspace, seal }: LoopDeps,
  plan: Plan,
  baseline: Capture,
  current: Capture,
): Promise<Proof> {
  const work = (await changedPaths(workspace, baseline, current)).filter((path) => !isOwnFile(path));
  const isWriting = work.some((path) => !WORKING_NOTES.test(path) || ASKS_FOR_NOTES.test(seal.prompt));
  const onlyProse = isWriting && work.every((path) => PROSE.test(path) && !isTestFile(path));
  const skipped = seal.commands.find(({ origin }) => origin === 'detected' && onlyProse)?.command ?? null;
  const criteria = criteriaOf(plan);
  const open = seal.spec ? openTasks(readSpec(workspace, seal.spec).tasks, seal.spec.withOptional) : [];
  return {
    required: seal.commands.map(({ command }) => command).filter((command) => command !== skipped),
    skipped,
    unticked: criteria.filter((item) => !item.ticked && commandsOf(item).length === 0).map(({ text }) => text),
    openTasks: open.slice(0, 10).map(({ text }) => oneLine(text, 200)),
    unmet: (await checkChanges(workspace, criteria, baseline, current)).slice(0, 20),
    replay: null,
  };
}

/** Runs the commands on the final code with the original tests, if the agent changed any of those. */
export async function replayIfNeeded(
  deps: LoopDeps,
  commands: string[],
  baseline: Capture,
  current: Capture,
): Promise<Replay | null> {
  const { workspace, seal } = deps;
  const scope = { commands, allowed: seal.settings['guard.allowTestChanges'] };
  const changes = commands.length > 0 ? await testChanges(workspace, baseline.tree, current.tree, scope) : [];
  if (changes.length === 0) return null;
  deps.progress?.('Replaying with the original tests');
  const result = await replay(workspace, baseline.tree, current.tree, { ...scope, ...limitsOf(deps) });
  return { ...result, output: abridge(result.output, 4000), changed: changes.slice(0, 50).map(({ path }) => path) };
}
