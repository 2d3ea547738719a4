import { countLines, type LineCount, pathsOf } from '../../checkpoints/diff.ts';
import { keyOf } from '../../checks/finding.ts';
import { allowId } from '../../checks/kinds.ts';
import { untrustedCommands } from '../../checks/rule-checks.ts';
import { reportMarkdown } from '../../commands/report.ts';
import { attempt, type Diagnostic, fail, isError, tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { oneLine, printable } from '../../diagnostics/text.ts';
import { userPathsBefore } from '../../loop/agent-changes.ts';
import { MAX_FINDINGS } from '../../loop/decide.ts';
import { keptJournals, lastRewind, latestPromise } from '../../loop/history.ts';
import { readJournal, readLoop, readRun } from '../../loop/journal.ts';
import { hasVerdict } from '../../loop/reopening.ts';
import { buildReport, holds, type Report } from '../../loop/report.ts';
import { readPromptLog, readSeal, runNumbers } from '../../loop/runs.ts';
import type { JournalEntry, Loop } from '../../loop/state.ts';
import { readStateFileLoop } from '../../loop/state-file.ts';
import { runStatus } from '../../loop/status.ts';
import { readChecklist, type Task } from '../../markdown/checklist.ts';
import type { Item } from '../../plan/parse.ts';
import { advisoryOf, commandsOf, constraintsOf, testNamesOf, titleOf } from '../../plan/plan.ts';
import { isAccepted } from '../../proof/commands.ts';
import type { Proof } from '../../proof/gates/gate.ts';
import { folderOf } from '../../sessions/folders.ts';
import { taskList } from '../../sessions/tasks.ts';
import type { Caller } from '../../workspace/caller.ts';
import { withDisplayPaths } from '../../workspace/readable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { MAX_FILES, type Step, stepsOf, withFirstChange } from './changes.ts';
import { saidIn } from './search.ts';

/** One finished iteration. */
export interface Moment extends LineCount {
  number: number;
  /** The checks on the diff that held, and the commands whose latest run had passed. */
  passing: number;
  checks: number;
  /** It began with the full anchor, or was given it on the way. */
  anchor: boolean;
  drift: 'finding' | 'warning' | null;
}

/** Trees never change, so a live page pays only for its newest iterations. */
const counted = new Map<string, LineCount>();
const MAX_COUNTED = 50_000;

async function timelineOf(workspace: Workspace, steps: JournalEntry[], work: Step[]): Promise<Moment[]> {
  const pairs = new Map(work.map(({ number, pair }) => [number, pair]));
  const moments: (Omit<Moment, keyof LineCount> & { pair: string })[] = [];
  const passed = new Map<string, boolean>();
  let anchorsBefore = 0;
  for (const [index, { event, loop }] of steps.entries()) {
    for (const result of 'evidence' in event ? event.evidence : []) passed.set(result.command, isAccepted(result));
    const before = steps[index - 1]?.loop;
    if (event.type !== 'iteration' || !before) continue;
    const { plan, commands } = readSeal(workspace, loop);
    const broken = new Set(
      loop.findings.flatMap((found) => (isError(found) && found.code !== 'run' ? found.invariant : [])),
    );
    const results = [
      ...constraintsOf(plan).flatMap((item) =>
        item.checks.some(({ kind }) => kind !== 'run') ? !broken.has(titleOf(item)) : [],
      ),
      ...commands.map(({ command }) => passed.get(command)),
    ];
    moments.push({
      number: loop.iteration,
      passing: results.filter(Boolean).length,
      checks: results.length,
      anchor: before.anchors > anchorsBefore,
      drift: loop.findings.some(isError) ? 'finding' : event.warnings.length > 0 ? 'warning' : null,
      pair: pairs.get(loop.iteration) ?? `${loop.tree} ${loop.tree}`,
    });
    anchorsBefore = before.anchors;
  }

  if (counted.size > MAX_COUNTED) counted.clear();
  const fresh = moments.map(({ pair }) => pair).filter((pair) => !counted.has(pair));
  for (const [pair, lines] of await countLines(workspace, fresh)) counted.set(pair, lines);
  return moments.map(({ pair, ...moment }) => ({ ...moment, added: 0, removed: 0, ...counted.get(pair) }));
}

/** The page polls, so these are not logged. `checkpoints` and `status` report them. */
const UNREADABLE_STATE = [...UNREADABLE, 'damaged-state', 'newer-format'];

/** The kept runs, latest first. It costs a few `stat` calls, so a page may poll it. */
export function listRuns(workspace: Workspace) {
  return runNumbers(workspace)
    .toReversed()
    .flatMap((run, index) => {
      const summary = () => {
        const loop = readRun(workspace, run);
        if (!loop) return undefined;
        const { state, iteration, epoch, startedAt, updatedAt } = loop;
        return {
          run,
          state,
          iteration,
          epoch,
          startedAt,
          updatedAt,
          prompt: oneLine(readSeal(workspace, loop).prompt, 80),
        };
      };
      // A damaged old run must not hide the latest one.
      return (index === 0 ? summary() : tolerate(UNREADABLE_STATE, summary)) ?? [];
    });
}

/** A loop that has a state file and no journal, such as SoloBot v1's. */
export function stateFileRun(workspace: Workspace) {
  const loop = tolerate(UNREADABLE_STATE, () => readStateFileLoop(workspace, readLoop(workspace)));
  return loop ? { prompt: oneLine(loop.prompt, 200), iteration: loop.iteration, cap: loop.maxIterations } : null;
}

export const requireRun = (workspace: Workspace, run: number): Loop =>
  readRun(workspace, run) ?? fail('no-loop', `Run ${run} is not kept.`, { fix: 'Choose a later one.' });

export async function runOverview({ workspace, commandName }: Caller, run: number) {
  const loop = requireRun(workspace, run);
  const diagnostics: Diagnostic[] = [];
  const status = await runStatus(workspace, loop, diagnostics);
  const { plan } = readSeal(workspace, loop);
  const steps = readJournal(workspace, run);
  const report = await buildReport(workspace, loop, diagnostics);
  const work = await stepsOf(workspace, loop);
  const last = steps.findLast(({ event }) => event.type === 'iteration' && event.message);
  const advisory = advisoryOf(plan);
  const invariants = constraintsOf(plan).filter((item) => item.checks.length > 0 || advisory.includes(item));
  const proof = latestPromise(steps)?.proof;
  const ownTasks = () => readChecklist(taskList(folderOf(workspace, loop.owner.id)).read());
  const tasks: Pick<Task, 'text' | 'status'>[] = [
    ...(report.trace?.tasks.map(({ text, done }) => ({ text, status: done ? 'done' : 'open' }) as const) ?? []),
    ...(attempt(diagnostics, ownTasks) ?? []),
  ];
  return {
    // It may quote the agent.
    status: { ...status, detail: status.detail && printable(status.detail) },
    findings: status.findings.map((found) => ({ ...found, allowId: allowId(found) })),
    invariants: invariants.map((item) => ({
      heading: item.heading,
      text: item.text,
      state: advisory.includes(item) ? ('advisory' as const) : stateOf(workspace, item, loop, report, proof),
    })),
    tasks,
    report,
    markdown: reportMarkdown(status, report),
    toReview: withFirstChange(report.changes, work),
    // The report's own copy has English labels.
    lastMessage: last?.event.type === 'iteration' && {
      number: last.loop.iteration,
      text: printable(last.event.message),
    },
    timeline: await timelineOf(workspace, steps, work),
    commits: loop.commits,
    // Only `resume` itself gives more iterations to a loop that is done or in review.
    resume: `${commandName('resume')}${loop.iteration < loop.maxIterations || hasVerdict(loop) ? '' : ` --max ${loop.iteration + 20}`}`,
    rewound: steps.some(({ event }) => event.type === 'rewound') && lastRewind(keptJournals(workspace, []))?.to,
    mayHaveMoreFindings: loop.findings.length >= MAX_FINDINGS,
    diagnostics: withDisplayPaths(workspace, diagnostics),
  };
}

/** `failing` is a command that has yet to pass in this loop: work to do, and no drift. */
function stateOf(workspace: Workspace, item: Item, { findings }: Loop, { commands }: Report, proof: Proof | undefined) {
  if (findings.some((found) => isError(found) && found.invariant === titleOf(item))) return 'broken' as const;
  const atPromise = stateAtPromise(workspace, item, proof);
  if (atPromise) return atPromise;
  const namedTests = proof?.namedTests ?? [];
  const hasPassed = (name: string) => namedTests.some((each) => each.name === name && each.test !== null);
  if (!testNamesOf(item).every(hasPassed)) return namedTests.length > 0 ? ('failing' as const) : ('unrun' as const);
  const results = commandsOf(item).map((command) => commands.find((each) => each.command === command)?.result);
  if (results.every(holds)) return 'holds' as const;
  return results.every(Boolean) ? ('failing' as const) : ('unrun' as const);
}

/** A `require`, and a rule's `run`, are judged only at a promise. Undefined if the item has none, or they held. */
function stateAtPromise(workspace: Workspace, item: Item, proof: Proof | undefined) {
  if (!item.checks.some(({ kind }) => kind === 'require' || (kind === 'run' && item.rule))) return undefined;
  if (!proof || (item.rule && untrustedCommands(workspace, [item]).length > 0)) return 'unrun' as const;
  const failed = [...proof.failedRules, ...proof.unmet].some(({ invariant }) => invariant === titleOf(item));
  return failed ? ('failing' as const) : undefined;
}

/** The file at `wanted` comes first, so that no limit hides it. */
export async function iterationOverview(workspace: Workspace, run: number, number: number, wanted?: string) {
  const latest = requireRun(workspace, run);
  const { event, loop } =
    readJournal(workspace, run).findLast((each) => each.event.type === 'iteration' && each.loop.iteration === number) ??
    {};
  if (!loop || event?.type !== 'iteration') return fail('no-iteration', `There is no record of iteration ${number}.`);
  const changes = (await stepsOf(workspace, latest)).find((step) => step.number === number)?.changes ?? [];
  const first = changes.filter((change) => wanted !== undefined && pathsOf(change).includes(wanted));
  const open = new Set(loop.findings.map(keyOf));
  const said = saidIn(workspace, latest).filter((each) => each.number === number);
  return {
    number,
    time: loop.updatedAt,
    // The agent's own decisions are in its message.
    said: said.filter(({ by, text }) => by !== 'decision' || !event.message.includes(text)),
    files: [...new Set([...first, ...changes])].slice(0, MAX_FILES).map(({ path, status }) => ({ path, status })),
    fileCount: changes.length,
    wanted: wanted === undefined ? null : first.length > 0 ? ('first' as const) : ('absent' as const),
    usersFiles: (await userPathsBefore(workspace, latest, number)).map((path) => ({ path })),
    findings: [
      ...loop.findings,
      ...event.warnings.filter((found) => !open.has(keyOf(found))),
      ...(event.proof?.unmet ?? []),
    ],
    commands: event.evidence.map(({ command, passed, output }) => ({
      command,
      passed,
      output: printable(output),
    })),
    promise: event.proof && (loop.state === 'done' || loop.state === 'review' ? loop.state : ('refused' as const)),
    failure: event.failure,
    told: readPromptLog(workspace, run, number) ?? '',
  };
}
