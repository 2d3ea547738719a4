import { lines } from './text.ts';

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
