import { attempt, type Diagnostic, isError } from '../diagnostics/diagnostic.ts';
import { count, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import { checkpointsOf, keptJournals, lastRewind, undoPoints } from '../loop/history.ts';
import { readJournal, readLoop } from '../loop/journal.ts';
import { readSeal } from '../loop/runs.ts';
import type { JournalEntry } from '../loop/state.ts';
import { localStamp } from '../plan/decisions.ts';
import type { Command } from './command.ts';

const listOf = (steps: JournalEntry[]) =>
  checkpointsOf(steps).map(({ number, time, tree, changed, findings, passed, failed }) => {
    return { number, time, tree, changed, findings: findings.filter(isError).length, passed, failed };
  });

const row = (name: string, time: string, tree: string, ...facts: (string | false)[]) =>
  [name.padStart(6), localStamp(new Date(time)).slice(0, 19), tree.slice(0, 8), facts.filter(Boolean).join(', ')].join(
    '  ',
  );

const rowsOf = (listed: ReturnType<typeof listOf>, prefix: string): string[] =>
  listed.map(({ number, time, tree, changed, findings, passed, failed }, index) =>
    row(
      prefix + number,
      time,
      tree,
      index === 0 ? 'the start' : `${count(changed, 'file')} changed`,
      findings > 0 && count(findings, 'finding'),
      failed.length > 0 ? `${count(failed.length, 'command')} failed` : passed.length > 0 && 'commands passed',
    ),
  );

/** Of an earlier loop, the first and the last row are shown unless all are asked for. */
const abridged = (rows: string[]) => (rows.length > 3 ? [rows[0], '     … (--all shows the rest)', rows.at(-1)] : rows);

export const checkpoints: Command = {
  name: 'checkpoints',
  summary: 'List the checkpoints of the last loop, and of each earlier one that is stored',
  flags: [{ name: 'all', summary: 'Show every checkpoint of the earlier loops too' }],
  run({ workspace }, { flags }) {
    const diagnostics: Diagnostic[] = [];
    const latest = readLoop(workspace);
    const journals = keptJournals(workspace, diagnostics);
    const listed = latest ? listOf(readJournal(workspace, latest.run)) : [];
    const earlier = journals.flatMap((steps) => {
      const loop = steps.at(-1)?.loop;
      if (!loop || loop.run === latest?.run) return [];
      const { run, state } = loop;
      const prompt = attempt(diagnostics, () => readSeal(workspace, loop).prompt) ?? '';
      return {
        run,
        state,
        prompt,
        checkpoints: listOf(steps).map((each) => ({ name: `${run}:${each.number}`, ...each })),
      };
    });
    const undo = undoPoints(journals).map(({ time, tree }, index) => ({ name: `undo-${index + 1}`, time, tree }));
    const last = lastRewind(journals);
    const undoRows = undo.map(({ name, time, tree }, index) =>
      row(
        name,
        time,
        tree,
        index + 1 === last?.point ? `before the rewind to ${last.to}; undo goes here` : 'before a rewind',
      ),
    );
    const text = paragraphs(
      lines(...rowsOf(listed, ''), ...undoRows),
      ...earlier.toReversed().map(({ run, prompt, checkpoints: own }) => {
        const rows = rowsOf(own, `${run}:`);
        return lines(`Loop ${run}: ${oneLine(prompt, 80)}`, ...(flags.all ? rows : abridged(rows)));
      }),
    );
    return {
      data: { checkpoints: listed, undo, earlier },
      text: text || 'No checkpoints yet: a loop takes one at every iteration.',
      diagnostics,
    };
  },
};
