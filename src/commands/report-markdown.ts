// The report as Markdown, for a pull request. Whatever a user or an agent wrote stays text.

import { wrap } from '../diagnostics/table.ts';
import { lines, oneLine, paragraphs, printable } from '../diagnostics/text.ts';
import type { Report } from '../loop/report.ts';
import type { Status } from '../loop/status.ts';
import { usageText } from '../loop/usage.ts';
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
  type Section,
  sectionsOf,
} from './report-sections.ts';

/** A forge makes a link of these with no markup at all. A space of no width breaks them. */
const BARE_LINK = /\b(https?:(?=\/\/)|www(?=\.)|GH-(?=\d))/gi;

/** Outside its code spans, nothing may become markup, a link or a mention. */
function inert(text: string): string {
  const marks = /(?<!`)(`+)(?!`)[^\n]*?(?<!`)\1(?!`)|^\[[ x]\] |[\\`*_[\]<>&~|$]|[@#]|^[-+=]/g;
  return printable(text).replace(new RegExp(`${marks.source}|${BARE_LINK.source}`, 'gi'), (match, _, link) => {
    if (link) return `${match}\u200b`;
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

function section({ title, items, room, total, rows }: Section, most = room * 10): string {
  const safe = items.map((item) => inert(item).replaceAll('\n', ' — '));
  return paragraphs(`### ${title}`, rows ? markdownTable(rows) : listed(safe, most, '- ', total));
}

/** A code block in a quote. References are broken even there, since a squash merge copies the body into a commit. */
function quoted(said: string[]): string {
  const longest = Math.max(2, ...(said.join('\n').match(/`+/g) ?? []).map(({ length }) => length));
  const fence = '`'.repeat(longest + 1);
  const safe = said.map((line) =>
    line.replace(BARE_LINK, '$1\u200b').replace(/#(?=\d)|@(?=\w)|\[(?=skip|ci |no ci|actions )|-by(?=:)/gi, '$&\u200b'),
  );
  return lines(...[`${fence}text`, ...safe, fence].map((line) => `> ${line}`));
}

const MESSAGE_LINES = 8;

function claim({ iteration, text }: NonNullable<Report['lastMessage']>): string {
  const said = messageLines(text).flatMap((line) => wrap(line, 96));
  const rest = said.slice(MESSAGE_LINES);
  return paragraphs(
    `### ${claimTitle(iteration)}`,
    quoted(said.slice(0, MESSAGE_LINES)),
    rest.length > 0 && paragraphs('<details><summary>The rest of its message</summary>', quoted(rest), '</details>'),
  );
}

export function reportMarkdown(status: Status, report: Report): string {
  const { verdict, lookFirst, lastMessage } = report;
  const evidence = evidenceSection(report);
  return paragraphs(
    `## SoloBot: ${headline(status)}`,
    `**${answerLine(verdict)}** ${inert(oneLine(verdict.text, 1000))}`,
    `**Goal:** ${inert(oneLine(status.goal ?? '', 1000))}`,
    section(evidence, evidence.room),
    lookFirst.length > 0 && section({ title: LOOK_FIRST, room: lookFirst.length, items: lookFirst.map(concernLine) }),
    lastMessage && claim(lastMessage),
    ...sectionsOf(status, report).map((each) => section(each)),
    status.usage.seconds > 0 && `**Used:** ${inert(usageText(status.usage))}`,
    checkpointLine(report).replace('\n', ' '),
  );
}
