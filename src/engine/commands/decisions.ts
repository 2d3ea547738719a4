import { paragraphs } from '../../diagnostics/text.ts';
import { localStamp, logDecision, readDecisions } from '../../plan/decisions.ts';
import { setUpPlanMem } from '../../plan/planmem.ts';
import { goalTemplate } from '../../plan/templates.ts';
import { PROJECT_FILES, projectFile } from '../../workspace/locations.ts';
import { statOf } from '../../workspace/read.ts';
import type { Command } from '../command.ts';
import { wholeNumber } from '../flags.ts';

export const log: Command = {
  name: 'log',
  summary: 'Record a decision, with the time',
  argument: { label: 'text', kind: 'text', required: true },
  async run({ workspace }, { args }) {
    if (!statOf(projectFile(workspace, 'planmem'))) setUpPlanMem(workspace, goalTemplate(''));
    const decision = await logDecision(workspace, args.join(' ').trim());
    return { data: { decision }, text: `Logged in ${PROJECT_FILES.decisions}.` };
  },
};

export const showLog: Command = {
  name: 'show-log',
  summary: 'Show the last decisions: 5, a given number, or all',
  argument: { label: 'count', kind: 'text' },
  run({ workspace, spell }, { args }) {
    const wanted = args.join(' ').trim() || '5';
    const all = readDecisions(workspace);
    const decisions = wanted === 'all' ? all : all.slice(-wholeNumber(wanted, 'The count'));
    const when = (time: string) => (Number.isNaN(Date.parse(time)) ? time : localStamp(new Date(time)));
    const text = paragraphs(
      all.length === 0 && `No decisions yet. Record one with ${spell('log')} <text>.`,
      decisions.length < all.length && `The last ${decisions.length} of ${all.length} decisions:`,
      ...decisions.map(({ time, text }) => `[${when(time)}]\n${text}`),
    );
    return { data: { decisions }, text };
  },
};
