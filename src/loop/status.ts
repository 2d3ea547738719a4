import { loadConfig } from '../config/config.ts';
import { attempt, type Diagnostic, diagnose } from '../diagnostics/diagnostic.ts';
import { readDecisions } from '../plan/decisions.ts';
import { advisoryOf, readPlan, titleOf } from '../plan/plan.ts';
import { tallyOf } from '../plan/specs/spec.ts';
import type { ProofResult } from '../proof/commands.ts';
import { folderOf } from '../sessions/folders.ts';
import { taskList } from '../sessions/tasks.ts';
import { logProblems } from '../workspace/log.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { latestPromise, latestResult, scratchProblemOf } from './history.ts';
import { readJournal, readLoop } from './journal.ts';
import { lostNotices } from './lost-notices.ts';
import type { Message } from './messages.ts';
import { decisionsOfLoop } from './own-decisions.ts';
import { causeNow, storedCause } from './pause-cause.ts';
import { latestReview, type ReviewStatus } from './review.ts';
import { readSeal } from './runs.ts';
import { isOver, type Loop, type OpenFinding, type Reason, type State } from './state.ts';
import { readStateFileLoop } from './state-file.ts';
import { type Parked, specNow } from './tasks.ts';
import { NO_USAGE, type Usage } from './usage.ts';
import { HALF_REWOUND, isStale } from './verdict.ts';

/** The `--json` document of `status`, `stats` and the commands that change a loop. Its keys are public. */
export interface Status {
  state: State | 'idle';
  reason: Reason | null;
  detail: string | null;
  /** What stopped the loop has been dealt with since, so it only waits to be resumed. */
  settled: boolean;
  /** True only while the files are those on which the commands passed. */
  verified: boolean | null;
  /** The loop is done or in review, and files have changed since it was judged. */
  stale: boolean;
  goal: string | null;
  prompt: string | null;
  iteration: number;
  maxIterations: number;
  anchors: number;
  anchorInterval: number;
  driftWarnings: number;
  findings: Omit<OpenFinding, 'ends'>[];
  /** Each command's latest result. It is `stale` if the loop has seen files change since. */
  results: (Pick<ProofResult, 'command' | 'passed' | 'exitCode' | 'timedOut' | 'flaky' | 'counts'> & {
    iteration: number;
    stale: boolean;
  })[];
  /** Why the last promise's tests could not be run in a scratch copy. */
  scratchProblem: string | null;
  /** Null if no reviewer has been asked. */
  review: ReviewStatus | null;
  advisory: string[];
  decisionCount: number;
  integrations: string[];
  /** The change or spec that the loop works through, with the questions that parked its tasks. */
  spec: (ReturnType<typeof tallyOf> & { parked: Omit<Parked, 'key'>[] }) | null;
  /** What the user said during the loop, oldest first: all that is not delivered, and the latest of the rest. */
  messages: Message[];
  usage: Usage;
  session: string | null;
  lastActivity: string | null;
}

/** The project's status. What cannot be read goes to `diagnostics` or, without them, to the log. */
export async function readStatus(workspace: Workspace, diagnostics?: Diagnostic[]): Promise<Status> {
  const found = diagnostics ?? [];
  const loop = readLoop(workspace);
  const stateFileOnly = attempt(found, () => readStateFileLoop(workspace, loop));
  const status =
    stateFileOnly || !loop ? statusOf(workspace, loop, stateFileOnly, found) : await runStatus(workspace, loop, found);
  if (!diagnostics) logProblems(workspace, 'read the status', found);
  diagnostics?.push(...lostNotices(workspace));
  return status;
}

/** A stored loop's status. Its verdict is marked stale if the files have changed since. */
export async function runStatus(workspace: Workspace, loop: Loop, diagnostics: Diagnostic[]): Promise<Status> {
  const status = statusOf(workspace, loop, undefined, diagnostics);
  if (loop.rewinding !== null) diagnostics.push(HALF_REWOUND);
  // The agent's anchors leave out a task list that cannot be read, so the user must learn of it.
  if (!isOver(loop)) attempt(diagnostics, () => taskList(folderOf(workspace, loop.owner.id)).read());
  // If the files cannot be compared, the verdict counts as stale.
  const stale = await isStale(workspace, loop).catch((thrown) => diagnostics.push(...diagnose(thrown)) > 0);
  const entries = attempt(diagnostics, () => readJournal(workspace, loop.run)) ?? [];
  const results = readSeal(workspace, loop).commands.flatMap(({ command }) => {
    const latest = latestResult(entries, command);
    if (!latest) return [];
    const { passed, exitCode, timedOut, flaky, counts, iteration } = latest;
    return { command, passed, exitCode, timedOut, flaky, counts, iteration, stale: stale || latest.stale };
  });
  const scratchProblem = scratchProblemOf(latestPromise(entries)?.proof);
  const cause = await causeNow(workspace, loop).catch((thrown) => void diagnostics.push(...diagnose(thrown)));
  return {
    ...status,
    ...(cause && shownCause(cause)),
    results,
    scratchProblem,
    review: latestReview(entries),
    ...(stale && { stale, verified: false }),
  };
}

/** The status from the journal's last line. It has no results and cannot tell a stale verdict, so do not show it for a loop that is done. */
export function storedStatus(workspace: Workspace, diagnostics: Diagnostic[]): Status {
  const loop = readLoop(workspace);
  const stateFileOnly = attempt(diagnostics, () => readStateFileLoop(workspace, loop));
  return statusOf(workspace, loop, stateFileOnly, diagnostics);
}

const shownCause = ({ findings, ...cause }: ReturnType<typeof storedCause>) => ({
  ...cause,
  findings: findings.map(({ ends: _, ...finding }) => finding),
});

function statusOf(
  workspace: Workspace,
  loop: Loop | undefined,
  stateFileOnly: ReturnType<typeof readStateFileLoop>,
  diagnostics: Diagnostic[],
): Status {
  const seal = loop && !stateFileOnly ? readSeal(workspace, loop) : undefined;
  const plan = seal?.plan ?? readPlan(workspace, diagnostics);
  const settings = seal?.settings ?? loadConfig(workspace).settings;
  const parked = loop?.spec?.parked.map(({ task, question }) => ({ task, question })) ?? [];
  const countDecisions = () => {
    const log = readDecisions(workspace);
    return (loop && !stateFileOnly ? decisionsOfLoop(workspace, log, loop) : log).length;
  };
  const idle: Status = {
    state: 'idle',
    reason: null,
    detail: null,
    settled: false,
    verified: null,
    stale: false,
    goal: plan.summary || seal?.prompt || stateFileOnly?.prompt || null,
    prompt: seal?.prompt ?? null,
    iteration: 0,
    maxIterations: settings['loop.maxIterations'],
    anchors: 0,
    anchorInterval: settings['loop.anchorInterval'],
    driftWarnings: 0,
    findings: [],
    results: [],
    scratchProblem: null,
    review: null,
    advisory: advisoryOf(plan).map(titleOf),
    decisionCount: attempt(diagnostics, countDecisions) ?? 0,
    integrations: seal?.spec ? [seal.spec.bridge.kind] : [],
    spec: seal?.spec ? { ...tallyOf(specNow(workspace, seal.spec, loop, diagnostics)), parked } : null,
    messages: [],
    usage: NO_USAGE,
    session: null,
    lastActivity: null,
  };
  if (stateFileOnly) {
    const { promise: _, ...fromFile } = stateFileOnly;
    const detail = `It is known only from ${PROJECT_FILES.loopState}: SoloBot v1, another machine or another copy of the project ran it.`;
    return { ...idle, ...fromFile, state: 'paused', reason: 'interrupted', detail };
  }
  if (!loop) return idle;
  const { state, reason, verified, iteration, maxIterations, anchors, driftWarnings } = loop;
  return {
    ...idle,
    ...{ state, reason, verified, iteration, maxIterations, anchors, driftWarnings },
    ...shownCause(storedCause(loop)),
    messages: loop.said,
    usage: loop.usage,
    session: loop.owner.id,
    lastActivity: loop.updatedAt,
  };
}
