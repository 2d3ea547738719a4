import { type Diagnostic, fail } from '../diagnostics/diagnostic.ts';
import { columns } from '../diagnostics/table.ts';
import { count, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import { nextStep, STALE, stateLabel } from '../loop/notices.ts';
import { requireLoop } from '../loop/owner.ts';
import { buildReport, type Report } from '../loop/report.ts';
import { readPromptLog } from '../loop/runs.ts';
import { readStatus, type Status } from '../loop/status.ts';
import { usageText } from '../loop/usage.ts';
import type { Command } from './command.ts';
import { wholeNumber } from './flags.ts';
import { sectionsOf } from './report-sections.ts';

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
      : reportText(status, built, nextStep(caller, { ...loop, stale: status.stale, settled: status.settled }));
    return { data: { ...status, ...built }, text, diagnostics };
  },
};

function checkpointLine({ lastGoodCheckpoint: good, lastCleanCheckpoint: clean }: Report): string {
  return lines(
    good === null ? 'At no checkpoint did every check hold.' : `Last checkpoint at which every check held: ${good}.`,
    clean !== null && clean !== good && `Last checkpoint with no finding, whatever the commands say: ${clean}.`,
  );
}

function listed(items: string[], room: number, mark: string, total = items.length): string {
  const first = items.slice(0, room);
  const shown = total > first.length ? [...first, `and ${total - first.length} more`] : first;
  return lines(...shown.map((item) => mark + item.replaceAll('\n', `\n${' '.repeat(mark.length + 4)}`)));
}

const headline = (status: Status) =>
  `${stateLabel(status)} after ${status.iteration} of ${count(status.maxIterations, 'iteration')}`;

function reportText(status: Status, report: Report, next: string | undefined): string {
  return paragraphs(
    lines(
      `Goal     ${oneLine(status.goal ?? '', 200)}`,
      `Outcome  ${headline(status)}`,
      status.detail && `Why      ${oneLine(status.detail, 400)}`,
      status.stale && `STALE    ${STALE}`,
      status.usage.seconds > 0 && `Used     ${usageText(status.usage)}`,
    ),
    ...sectionsOf(status, report).map(({ title, items, room, total, rows }) =>
      lines(title, rows ? listed(columns(rows), room * 2, '  ') : listed(items, room, '  ', total)),
    ),
    lines(checkpointLine(report), next),
  );
}

/** Outside its code spans, nothing that a user or an agent wrote may become markup, a link or a mention. */
function inert(text: string): string {
  return text.replace(/(?<!`)(`+)(?!`)[^\n]*?(?<!`)\1(?!`)|^\[[ x]\] |[\\`*_[\]<>&~|$]|[@#]|^[-+=]/g, (match) => {
    if (match.length > 1) return match;
    return match === '@' || match === '#' ? `\\${match}\u200b` : `\\${match}`;
  });
}

function markdownTable([heading = [], ...rows]: string[][]): string {
  // A table ends a cell at any bar, even inside a code span.
  const cell = (text: string) => inert(text).replace(/\\?\|/g, '\\|');
  const all = [heading, heading.map(() => '---'), ...rows.map((row) => row.map(cell))];
  return lines(...all.map((cells) => `| ${cells.join(' | ')} |`));
}

export function reportMarkdown(status: Status, report: Report): string {
  return paragraphs(
    `## SoloBot: ${headline(status)}`,
    `**Goal:** ${inert(oneLine(status.goal ?? '', 1000))}`,
    status.usage.seconds > 0 && `**Used:** ${inert(usageText(status.usage))}`,
    status.detail && `**Why:** ${inert(oneLine(status.detail, 1000))}`,
    status.stale && `**Stale:** ${STALE}`,
    ...sectionsOf(status, report).flatMap(({ title, items, room, total, rows }) => {
      if (rows) return [`### ${title}`, markdownTable(rows)];
      const safe = items.map((item) => inert(item).replaceAll('\n', ' — '));
      return [`### ${title}`, listed(safe, room * 10, '- ', total)];
    }),
    checkpointLine(report).replace('\n', ' '),
  );
}
