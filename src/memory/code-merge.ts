// Updates the lines that SoloBot generated in a CODE.md, and keeps everyone else's.
import { markOf, readStamp, stampLine } from './code-stamp.ts';

interface Row {
  text: string;
  isHeading: boolean;
  /** Within a code fence, where nothing is a heading and no line is ours. */
  isFenced?: boolean;
}

const rowOf = (text: string): Row => ({ text, isHeading: /^#{1,6} /.test(text) });
const isBlank = (row?: Row): boolean => !row?.text.trim();
const labelOf = (text: string): string | undefined => /^\s*[*+-] +(.+?): /.exec(text)?.[1];

/**
 * Brings SoloBot's lines in `text` up to date with `fresh`, in place. Every other line stays where it is, and a line of
 * ours that someone reworded or removed does not come back. `text` has a stamp that says which lines were ours.
 */
export function mergeLines(text: string, fresh: string[], manifests: string): string {
  const rows = splitRows(text);
  const stampRow = rows.find((row) => readStamp(row.text)) ?? rowOf('');
  const written = readStamp(stampRow.text)?.lines ?? [];
  const ours = findOurs(rows, stampRow, written);
  const marks = fresh.map(markOf);
  const stale = new Set([...ours].filter(([mark]) => !marks.includes(mark)).map(([, row]) => row));

  let last = stampRow;
  for (const line of fresh) {
    const mark = markOf(line);
    if (written.includes(mark)) last = ours.get(mark) ?? last;
    else last = replace(rows, last, line, stale) ?? insert(rows, last, rowOf(line), last === stampRow);
  }
  for (const row of stale) if (!row.isHeading) rows.splice(rows.indexOf(row), 1);
  // A heading stays for as long as someone's lines are under it.
  const headings = [...stale].filter((row) => row.isHeading && !removeIfEmpty(rows, row));
  stampRow.text = stampLine({ manifests, lines: [...marks, ...headings.map((row) => markOf(row.text))] });
  return rows.map((row) => row.text).join('\n');
}

function splitRows(text: string): Row[] {
  const rows = text.split('\n').map(rowOf);
  const lineAt = (offset: number) => text.slice(0, offset).split('\n').length - 1;
  for (const fence of text.matchAll(/^[ \t]*(`{3,}|~{3,})[^`\n]*\n[\s\S]*?^[ \t]*\1/gm)) {
    const inside = rows.slice(lineAt(fence.index), lineAt(fence.index + fence[0].length) + 1);
    for (const row of inside) Object.assign(row, { isHeading: false, isFenced: true });
  }
  return rows;
}

/** One row for each mark. Of equal lines, ours is the first below the stamp. */
function findOurs(rows: Row[], stampRow: Row, written: string[]): Map<string, Row> {
  const ours = new Map<string, Row>();
  for (const row of rows.slice(rows.indexOf(stampRow))) {
    const mark = markOf(row.text);
    if (!row.isFenced && written.includes(mark) && !ours.has(mark)) ours.set(mark, row);
  }
  return ours;
}

function sectionEnd(rows: Row[], row: Row): number {
  const start = rows.indexOf(row);
  const next = rows.findIndex((other, at) => at > start && other.isHeading);
  return next < 0 ? rows.length : next;
}

/** A changed command takes the place of the old one, so that remarks below it stay with it. */
function replace(rows: Row[], last: Row, line: string, stale: Set<Row>): Row | undefined {
  const label = labelOf(line);
  const old = rows
    .slice(rows.indexOf(last), sectionEnd(rows, last))
    .find((row) => label && stale.has(row) && labelOf(row.text) === label);
  if (!old) return undefined;
  stale.delete(old);
  return Object.assign(old, { text: line });
}

function insert(rows: Row[], last: Row, row: Row, isFirst: boolean): Row {
  let at = rows.indexOf(last) + 1;
  if (row.isHeading && !isFirst) at = sectionEnd(rows, last);
  else if (!last.isHeading) while (/^\s+\S/.test(rows[at]?.text ?? '')) at++;
  else if (at < rows.length && isBlank(rows[at])) at++;
  const gapAbove = (row.isHeading || rows[at - 1]?.isHeading) && !isBlank(rows[at - 1]);
  const next = rows[at];
  const joinsNext = !row.isHeading && /^[*+-] /.test(next?.text ?? '');
  const gapBelow = !next || (!isBlank(next) && !joinsNext);
  rows.splice(at, 0, ...(gapAbove ? [rowOf('')] : []), row, ...(gapBelow ? [rowOf('')] : []));
  return row;
}

function removeIfEmpty(rows: Row[], heading: Row): boolean {
  const [start, end] = [rows.indexOf(heading), sectionEnd(rows, heading)];
  const isEmpty = rows.slice(start + 1, end).every(isBlank);
  if (isEmpty) rows.splice(start, end - start);
  return isEmpty;
}
