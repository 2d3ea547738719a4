import { type Diagnostic, isError, located } from '../diagnostics/diagnostic.ts';
import { table } from '../diagnostics/table.ts';
import { code, count, oneLine, paragraphs } from '../diagnostics/text.ts';
import { MAX_FINDINGS } from '../loop/decide.ts';
import { undelivered } from '../loop/messages.ts';
import { nextStep, resultText, STALE, stateLabel, whenText } from '../loop/notices.ts';
import { reviewLines } from '../loop/review.ts';
import { readStatus } from '../loop/status.ts';
import { usageText } from '../loop/usage.ts';
import { type WorktreeStatus, worktreeLoops } from '../loop/worktrees.ts';
import { localStamp } from '../plan/decisions.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Command, Outcome } from './command.ts';
import { commandNameFor } from './worktree-flag.ts';

export const status: Command = {
  name: 'status',
  summary: 'Show the goal, the iteration, open findings and what to do next',
  run: statusWithWorktrees,
};

export const stats: Command = {
  name: 'stats',
  summary: 'Show progress, anchors, drift, the session and the number of decisions',
  run: statsOutcome,
};

const listed = (items: string[]): string[] =>
  items.length > 8 ? [...items.slice(0, 7), `and ${items.length - 7} more`] : items;

/** A loop keeps only so many findings, so a full list may not be all of them. */
export const moreFindings = ({ commandName }: Caller, findings: unknown[]): string[] =>
  findings.length < MAX_FINDINGS
    ? []
    : [`A loop keeps only ${MAX_FINDINGS} findings. See all of them with ${commandName('check')}.`];

async function statusWithWorktrees(caller: Caller): Promise<Outcome> {
  const loops = caller.fromElsewhere ? [] : await worktreeLoops(caller.workspace);
  const worktrees = loops.map(({ workspace: _, ...loop }) => loop);
  const { data, text, diagnostics } = await statusOutcome(caller, worktrees.length > 0);
  return {
    data: { ...data, worktrees },
    text: paragraphs(text, ...worktrees.map((loop) => worktreeText(caller, loop))),
    diagnostics,
  };
}

function worktreeText(caller: Caller, loop: WorktreeStatus): string {
  const { name, state, question, detail, goal } = loop;
  const commandName = commandNameFor(caller, loop);
  const remove = `${caller.commandName('remove-worktree')} ${name}`;
  const hasLoop = state !== 'idle' && state !== 'missing' && state !== 'damaged';
  const otherwise = {
    running: `See ${commandName('status')}.`,
    damaged: `See ${commandName('doctor')}.`,
    idle: `Its loop has not begun. If nothing is preparing it, use ${remove}.`,
    missing: `If you deleted it, use ${remove}.`,
  }[state as string];
  const next = hasLoop && nextStep({ ...caller, commandName }, { ...loop, state });
  return table([
    ['Worktree', name],
    ['State', `${stateLabel(loop)}${hasLoop ? `, after ${count(loop.iteration, 'iteration')}` : ''}`],
    ['Task', goal && oneLine(goal, 200)],
    [question ? 'Question' : 'Why', state !== 'done' && detail && oneLine(question ?? detail, 600)],
    ['Folder', loop.folder],
    ['Branch', loop.branch],
    ['Next', next || otherwise || `Read ${commandName('report')}. When you have finished with it, use ${remove}.`],
  ]);
}

export async function statusOutcome(caller: Caller, hasWorktrees = false): Promise<Outcome> {
  const diagnostics: Diagnostic[] = [];
  const data = await readStatus(caller.workspace, diagnostics);
  const { state, goal, prompt, findings, advisory, lastActivity } = data;
  const time = new Date(lastActivity ?? Number.NaN);
  const text = table([
    ['State', [stateLabel(data), ...(data.detail ? [data.detail] : []), ...(data.stale ? [STALE] : [])]],
    ['Goal', goal ? oneLine(goal, 300) : 'none yet'],
    ['Task', prompt && prompt !== goal && oneLine(prompt, 300)],
    ['Iteration', `${data.iteration} of ${data.maxIterations}`],
    ['Used', usageText(data.usage)],
    ['Last activity', time.toJSON() && localStamp(time)],
    [
      'Commands',
      listed(
        data.results.map((result) => {
          const old = result.stale ? ' (STALE: files have changed since)' : '';
          return `${code(oneLine(result.command, 120))} ${resultText(result, whenText(result.iteration))}${old}`;
        }),
      ),
    ],
    ['No scratch copy', data.scratchProblem && oneLine(data.scratchProblem, 600)],
    ['Review', listed(reviewLines(data.review))],
    ['Drift warnings', String(data.driftWarnings)],
    [
      'Findings',
      [
        ...listed(findings.map((found) => `${found.severity}: ${located(found)} (iteration ${found.iteration})`)),
        ...moreFindings(caller, findings),
      ],
    ],
    ['Nothing enforces', listed(advisory.map((title) => oneLine(title, 120)))],
    ['Integrations', data.integrations.join(', ') || 'none'],
    ['Tasks', data.spec && `${data.spec.done} of ${data.spec.total} done in ${data.spec.name}`],
    [
      'Parked',
      data.reason !== 'blocked' &&
        listed(data.spec?.parked.map(({ task, question }) => oneLine(`${task}: ${question}`, 200)) ?? []),
    ],
    ['Not delivered yet', listed(undelivered({ said: data.messages }).map(({ text }) => oneLine(text, 200)))],
    [
      'Next',
      state === 'idle'
        ? `${hasWorktrees ? 'The loops are in the worktrees below. Start one here' : 'Start a loop'} with ${caller.commandName('run')} <prompt>.`
        : nextStep(caller, { ...data, state }),
    ],
  ]);
  return { data, text, diagnostics };
}

async function statsOutcome(caller: Caller): Promise<Outcome> {
  const diagnostics: Diagnostic[] = [];
  const data = await readStatus(caller.workspace, diagnostics);
  const { iteration, maxIterations } = data;
  const open = data.findings.filter(isError).length;
  const text = table([
    ['State', stateLabel(data)],
    ['Progress', `${iteration} of ${maxIterations} iterations (${Math.round((100 * iteration) / maxIterations)}%)`],
    ['Anchors', `${data.anchors}, at least every ${count(data.anchorInterval, 'iteration')}`],
    ['Drift', `${count(data.driftWarnings, 'warning')}, ${count(open, 'open finding')}`],
    ['Session', data.session ?? 'none'],
    ['Decisions', String(data.decisionCount)],
  ]);
  return { data, text, diagnostics };
}
