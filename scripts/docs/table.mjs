/** A table with its columns aligned, as the formatter has it. */
export function table(heads, rows) {
  const cells = [heads, ...rows].map((row) => row.map((cell) => cell.replaceAll('|', '\\|')));
  const widths = heads.map((_, column) => Math.max(3, ...cells.map((row) => row[column].length)));
  const ruled = cells.toSpliced(
    1,
    0,
    widths.map((width) => '-'.repeat(width)),
  );
  return ruled.map((row) => `| ${row.map((cell, column) => cell.padEnd(widths[column])).join(' | ')} |`).join('\n');
}

export const code = (text) => `\`${text}\``;
