import { isError } from '../../diagnostics/diagnostic.ts';
import { count, lines } from '../../diagnostics/text.ts';
import { checkpointsOf, undoPoints } from '../../loop/history.ts';
import { readJournal, readLoop } from '../../loop/journal.ts';
import { localStamp } from '../../plan/decisions.ts';
import type { Command } from '../command.ts';

export const checkpoints: Command = {
  name: 'checkpoints',
  summary: "List the last loop's checkpoints",
  run({ workspace }) {
    const loop = readLoop(workspace);
    const steps = loop ? readJournal(workspace, loop.run) : [];
    const listed = checkpointsOf(steps).map(({ number, time, tree, changed, findings, passed, failed }) => {
      return { number, time, tree, changed, findings: findings.filter(isError).length, passed, failed };
    });
    const undo = undoPoints(workspace).map(({ time, tree }, index) => ({ name: `undo-${index + 1}`, time, tree }));
    const row = (name: string | number, time: string, tree: string, ...facts: (string | false)[]) =>
      [
        String(name).padStart(6),
        localStamp(new Date(time)).slice(0, 19),
        tree.slice(0, 8),
        facts.filter(Boolean).join(', '),
      ].join('  ');
    const text = lines(
      ...listed.map(({ number, time, tree, changed, findings, passed, failed }, index) =>
        row(
          number,
          time,
          tree,
          index === 0 ? 'the start' : `${count(changed, 'file')} changed`,
          findings > 0 && count(findings, 'finding'),
          failed.length > 0 ? `${count(failed.length, 'command')} failed` : passed.length > 0 && 'commands passed',
        ),
      ),
      ...undo.map(({ name, time, tree }) => row(name, time, tree, 'before a rewind')),
    );
    return {
      data: { checkpoints: listed, undo },
      text: text || 'No checkpoints yet: a loop takes one at every iteration.',
    };
  },
};
