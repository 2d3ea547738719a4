import type { Command } from '../../commands/command.ts';
import { wholeNumber } from '../../commands/flags.ts';
import { reportMarkdown, reportText } from '../../commands/report.ts';
import { type Diagnostic, fail } from '../../diagnostics/diagnostic.ts';
import { nextStep } from '../../loop/notices.ts';
import { requireLoop } from '../../loop/owner.ts';
import { buildReport } from '../../loop/report.ts';
import { readTold } from '../../loop/runs.ts';
import { readStatus } from '../../loop/status.ts';

export const report: Command = {
  name: 'report',
  summary: 'Show how the loop went, what was proven and what to review',
  flags: [
    { name: 'markdown', summary: 'As Markdown, for a pull request' },
    {
      name: 'iteration',
      summary: 'Show what the agent was told in that iteration',
      value: { label: 'N', kind: 'word' },
    },
  ],
  async run(caller, { flags }) {
    const { workspace } = caller;
    const loop = requireLoop(caller);
    const wanted = flags.iteration?.at(-1);
    if (wanted !== undefined) {
      const iteration = wholeNumber(wanted, '--iteration');
      const told = readTold(workspace, loop.run, iteration);
      if (told !== undefined) return { data: { iteration, text: told }, text: told };
      fail('no-iteration', `There is no record of iteration ${iteration}.`, {
        fix: `The last one was ${loop.iteration}.`,
      });
    }
    const diagnostics: Diagnostic[] = [];
    const [status, built] = [await readStatus(workspace, diagnostics), await buildReport(workspace, loop)];
    const text = flags.markdown
      ? reportMarkdown(status, built)
      : reportText(status, built, nextStep(caller, { ...loop, stale: status.stale }));
    return { data: { ...status, ...built }, text, diagnostics };
  },
};
