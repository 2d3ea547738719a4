import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { keepForNextLoop } from '../loop/own-decisions.ts';
import { localStamp, logDecision, readDecisions } from '../plan/decisions.ts';
import { goalTemplate, setUpPlanMem } from '../plan/planmem.ts';
import { withLock } from '../workspace/lock.ts';
import { PROJECT_FILES, projectFile } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Command } from './command.ts';
import { wholeNumber } from './flags.ts';

export const log: Command = {
  name: 'log',
  summary: 'Record a decision, with the time',
  argument: { label: 'text', kind: 'text', required: true },
  async run({ workspace }, { args }) {
    if (!statOf(projectFile(workspace, 'planmem'))) setUpPlanMem(workspace, goalTemplate(''));
    const diagnostics: Diagnostic[] = [];
    const last = attempt(diagnostics, () => readLoop(workspace));
    // A loop that is exhausted or in review has asked nothing, and is as likely to be replaced as resumed.
    const held = last?.state === 'running' || last?.state === 'paused';
    const decision = await withLock(workspace, 'waiting-decisions', async () => {
      const logged = await logDecision(workspace, args.join(' ').trim());
      if (!held) attempt(diagnostics, () => keepForNextLoop(workspace, readDecisions(workspace), last));
      return logged;
    });
    const whose = held ? `the ${last.state} loop only` : 'the loop that runs next';
    return { data: { decision }, text: `Logged in ${PROJECT_FILES.decisions}, for ${whose}.`, diagnostics };
  },
};

export const showLog: Command = {
  name: 'show-log',
  summary: 'Show the last decisions: 5, a given number, or all',
  argument: { label: 'count', kind: 'text' },
  run({ workspace, commandName }, { args }) {
    const wanted = args.join(' ').trim() || '5';
    const all = readDecisions(workspace);
    const decisions = wanted === 'all' ? all : all.slice(-wholeNumber(wanted, 'The count'));
    const when = (time: string) => (Number.isNaN(Date.parse(time)) ? time : localStamp(new Date(time)));
    const text = paragraphs(
      all.length === 0 && `No decisions yet. Record one with ${commandName('log')} <text>.`,
      decisions.length < all.length && `The last ${decisions.length} of ${all.length} decisions:`,
      ...decisions.map(({ time, text }) => `[${when(time)}]\n${text}`),
    );
    return { data: { decisions }, text };
  },
};
