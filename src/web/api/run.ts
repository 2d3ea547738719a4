import { allowId } from '../../checks/finding.ts';
import { reportMarkdown } from '../../commands/report.ts';
import { attempt, type Diagnostic, fail, isError } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { timelineOf } from '../../engine/overviews/timeline.ts';
import { readJournal, readLoop, readRun } from '../../loop/journal.ts';
import { buildReport, type Report } from '../../loop/report.ts';
import { readSeal, runNumbers } from '../../loop/runs.ts';
import type { Loop } from '../../loop/state.ts';
import { readForeignLoop } from '../../loop/state-file.ts';
import { runStatus } from '../../loop/status.ts';
import { readChecklist, type Task } from '../../markdown/checklist.ts';
import type { Item } from '../../plan/parse.ts';
import { advisoryOf, commandsOf, constraintsOf, titleOf } from '../../plan/plan.ts';
import { folderOf } from '../../sessions/folders.ts';
import { taskList } from '../../sessions/tasks.ts';
import { readable } from '../../workspace/readable.ts';
import type { Workspace } from '../../workspace/workspace.ts';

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
      return (index === 0 ? summary() : attempt([], summary)) ?? [];
    });
}

/** A loop that only its state file tells of. */
export function foreignRun(workspace: Workspace) {
  const loop = attempt([], () => readForeignLoop(workspace, readLoop(workspace)));
  return loop ? { prompt: oneLine(loop.prompt, 200), iteration: loop.iteration, cap: loop.maxIterations } : null;
}

export const requireRun = (workspace: Workspace, run: number): Loop =>
  readRun(workspace, run) ?? fail('no-loop', `Run ${run} is not kept.`, { fix: 'Choose a later one.' });

export async function runOverview(workspace: Workspace, run: number) {
  const loop = requireRun(workspace, run);
  const diagnostics: Diagnostic[] = [];
  const status = await runStatus(workspace, loop, diagnostics);
  const { plan } = readSeal(workspace, loop);
  const steps = readJournal(workspace, run);
  const report = await buildReport(workspace, loop);
  const advisory = advisoryOf(plan);
  const invariants = constraintsOf(plan).filter((item) => item.checks.length > 0 || advisory.includes(item));
  const ownTasks = () => readChecklist(taskList(folderOf(workspace, loop.owner.id)).read());
  const tasks: Pick<Task, 'text' | 'status'>[] = [
    ...(report.trace?.tasks.map(({ text, done }) => ({ text, status: done ? 'done' : 'open' }) as const) ?? []),
    ...(attempt(diagnostics, ownTasks) ?? []),
  ];
  return {
    status,
    findings: status.findings.map((found) => ({ ...found, allowId: allowId(found) })),
    invariants: invariants.map((item) => ({
      heading: item.heading,
      text: item.text,
      state: stateOf(item, loop, report),
    })),
    tasks,
    report,
    markdown: reportMarkdown(status, report),
    timeline: await timelineOf(workspace, steps),
    commits: loop.commits,
    rewound: steps.some(({ event }) => event.type === 'rewound'),
    diagnostics: readable(workspace, diagnostics),
  };
}

/** `failing` is a command that has yet to pass in this loop: work to do, and no drift. */
function stateOf(item: Item, { findings }: Loop, { commands }: Report) {
  if (findings.some((found) => isError(found) && found.invariant === titleOf(item))) return 'broken' as const;
  if (item.checks.length === 0) return 'advisory' as const;
  const results = commandsOf(item).map((command) => commands.find((each) => each.command === command)?.result);
  if (results.every((result) => result?.passed)) return 'holds' as const;
  return results.every(Boolean) ? ('failing' as const) : ('unrun' as const);
}
