import { type Diagnostic, fail } from '../diagnostics/diagnostic.ts';
import { columns, fit, wrap } from '../diagnostics/table.ts';
import { lines, oneLine, paragraphs, printable } from '../diagnostics/text.ts';
import { nextStep } from '../loop/notices.ts';
import { requireLoop } from '../loop/owner.ts';
import { buildReport, type Report } from '../loop/report.ts';
import { readPromptLog } from '../loop/runs.ts';
import { readStatus, type Status } from '../loop/status.ts';
import { usageText } from '../loop/usage.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Command } from './command.ts';
import { wholeNumber } from './flags.ts';
import { reportMarkdown } from './report-markdown.ts';
import {
  answerLine,
  checkpointLine,
  claimTitle,
  concernLine,
  evidenceSection,
  headline,
  LOOK_FIRST,
  listed,
  messageLines,
  sectionsOf,
} from './report-sections.ts';
import { moreFindings } from './status.ts';

export { reportMarkdown };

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
      const prompt = readPromptLog(workspace, loop.run, iteration);
      if (prompt !== undefined) return { data: { iteration, text: prompt }, text: prompt };
      fail('no-iteration', `There is no record of iteration ${iteration}.`, {
        fix: `The last one was ${loop.iteration}.`,
      });
    }
    const diagnostics: Diagnostic[] = [];
    const [status, built] = [await readStatus(workspace, diagnostics), await buildReport(workspace, loop, diagnostics)];
    const text = flags.markdown
      ? reportMarkdown(status, built)
      : reportText(
          status,
          built,
          lines(
            ...moreFindings(caller, status.findings),
            reviewStep(caller, built),
            nextStep(caller, { ...loop, stale: status.stale, settled: status.settled }),
          ),
        );
    return { data: { ...status, ...built }, text, diagnostics };
  },
};

/** Nothing where the loop changed no file. */
function reviewStep({ commandName }: Caller, { changes, verdict }: Report): string | undefined {
  if (changes.length === 0) return undefined;
  const diff = `See the change with ${commandName('diff')}.`;
  if (verdict.cause === 'review') return `${diff} Until you accept it, ${commandName('pr')} opens a draft.`;
  return verdict.answer === 'no' ? diff : `${diff} Open a pull request with ${commandName('pr')}.`;
}

const SCREEN = { lines: 24, columns: 100 };
const MAX_CONCERNS = 5;

/** From the verdict to the agent's message. However much there is to say, it fits `SCREEN`. */
function firstScreen(status: Status, report: Report): string {
  const { verdict, lookFirst, lastMessage } = report;
  const fitted = (text: string) => text.replace(/.+/g, (line) => fit(line, SCREEN.columns));
  const [why = '', ...more] = wrap(oneLine(printable(verdict.text), 400), SCREEN.columns - 6);
  const { title, items, room, total } = evidenceSection(report);
  const shown = lookFirst.length > MAX_CONCERNS ? MAX_CONCERNS - 1 : MAX_CONCERNS;
  const others = lookFirst.slice(shown).map((concern) => concern.title.toLowerCase());
  const top = paragraphs(
    lines(
      `${answerLine(verdict)} The loop is ${status.state === 'review' ? 'in ' : ''}${headline(status)}.`,
      `Why   ${why}`,
      more.length > 0 && `      ${more.join(' ')}`,
      `Goal  ${oneLine(status.goal ?? '', 200)}`,
    ),
    lines(title, listed(items, room, '  ', total)),
    lookFirst.length > 0 &&
      lines(
        LOOK_FIRST,
        ...lookFirst.slice(0, shown).map((concern) => `  ${concernLine(concern)}`),
        others.length > 0 && `  Also: ${others.join('; ')}`,
      ),
  );
  if (!lastMessage) return fitted(top);
  // The mark before each line keeps the agent's words from passing for the report's.
  const said = messageLines(lastMessage.text).flatMap((line) => wrap(line, SCREEN.columns - 4));
  const left = Math.min(8, SCREEN.lines - top.split('\n').length - 2);
  const kept = said.length > left ? said.slice(0, left - 1) : said;
  const claim = lines(
    claimTitle(lastMessage.iteration),
    ...kept.map((line) => `  > ${line}`),
    kept.length < said.length && `  and ${said.length - kept.length} more lines, which --markdown shows`,
  );
  return fitted(paragraphs(top, claim));
}

function reportText(status: Status, report: Report, next: string): string {
  const why = oneLine(printable(report.verdict.text), 600);
  const used = status.usage.seconds > 0 ? `Used ${usageText(status.usage)}. ` : '';
  const isCut = wrap(why, SCREEN.columns - 6).length > 2;
  return paragraphs(
    firstScreen(status, report),
    isCut && `Why, in full\n  ${why}`,
    ...sectionsOf(status, report).map(({ title, items, room, total, rows }) =>
      lines(title, rows ? listed(columns(rows), room * 2, '  ') : listed(items, room, '  ', total)),
    ),
    lines(used + checkpointLine(report), next),
  );
}
