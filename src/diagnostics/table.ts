import { clip, lines } from './text.ts';

export type Row = [label: string, value: string | string[] | false | null | undefined];

/** Labels on the left, values on the right. A row with no value is left out. */
export function table(rows: Row[]): string {
  const filled = rows.flatMap(([label, value]) =>
    value && value.length > 0 ? [{ label, values: [value].flat() }] : [],
  );
  const width = Math.max(...filled.map(({ label }) => label.length)) + 2;
  const indent = `\n${' '.repeat(width)}`;
  return lines(...filled.map(({ label, values }) => label.padEnd(width) + values.join('\n').replaceAll('\n', indent)));
}

/** A terminal gives these characters two cells. */
const WIDE = /[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\u3000-\u303f\uff01-\uff60]/gu;

const widthOf = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);

/** One line for each row, with the cells lined up. */
export function columns(rows: string[][]): string[] {
  const widths = (rows[0] ?? []).map((_, at) => Math.max(...rows.map((row) => widthOf(row[at] ?? ''))));
  const padded = (cell: string, at: number) => cell + ' '.repeat((widths[at] ?? 0) - widthOf(cell));
  return rows.map((row) => row.map(padded).join('  ').trimEnd());
}

/** Breaks one line at spaces, or anywhere in Chinese and in a word that is too long, so that each part fits `width` cells. */
export function wrap(text: string, width: number): string[] {
  const parts: string[] = [];
  let line = '';
  for (const word of text.match(new RegExp(`${WIDE.source}|\\s+|(?:(?!${WIDE.source})\\S)+`, 'gu')) ?? []) {
    for (const piece of widthOf(word) > width ? word : [word]) {
      if (widthOf(line + piece) <= width) line += piece;
      else {
        parts.push(line.trimEnd());
        line = piece.trimStart();
      }
    }
  }
  return [...parts, line.trimEnd()].filter(Boolean);
}

/** The start of one line, within `width` cells. */
export function fit(text: string, width: number): string {
  if (widthOf(text) <= width) return text;
  let limit = width;
  while (widthOf(clip(text, limit)) > width) limit -= 1;
  return clip(text, limit);
}
