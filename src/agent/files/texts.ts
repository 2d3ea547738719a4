// What the file tools say to a model.
import type { Resources } from '../../config/resources.ts';
import { bullets, oneLine } from '../../diagnostics/text.ts';
import { aliasOf } from './places.ts';

export const ABOUT = {
  read: 'Read a text file, with line numbers. offset is the first line, from 1; limit is the number of lines.',
  write: 'Create a file and its folders, or replace a file whole.',
  edit: "Replace exact text in a file. old_string must be unique, unless replace_all. Leave out read's line numbers.",
  ls: 'List a folder.',
  glob: 'Find files by a pattern such as src/**/*.{ts,js}. Honours .gitignore.',
  grep: 'Find lines by RE2 regular expression, in a file or folder. include is a glob. Honours .gitignore.',
};

export const moreLinesText = (next: number): string => `[There is more. Read on with offset ${next}.]`;
export const LONG_LINES = '[Very long lines are cut at "…". Use bash to see the rest.]';
export const NOT_UTF8 =
  '[\uFFFD marks bytes that are not UTF-8. If the file is GBK, use bash: iconv -f gb18030 -t utf-8 FILE.]';
export const MORE_ENTRIES = '[There are more. Use glob with a pattern.]';
export const MORE_MATCHES = '[There are more. Narrow the pattern or the path.]';
export const OUT_OF_TIME = '[The search ran out of time. Narrow the path.]';
export const NO_MATCH = 'No matches. Ignored folders and node_modules are searched only when given as path.';

export function mountsText(mounts: Resources['mountPools']): string | undefined {
  const rows = Object.entries(mounts).map(
    ([name, { writeable, description }]) =>
      `${aliasOf(name)} (${writeable ? 'writeable' : 'read-only'})${description ? `: ${oneLine(description, 200)}` : ''}`,
  );
  return rows.length > 0
    ? `File tools, but not bash, also take paths in these mounts, as @alias/file:\n${bullets(rows)}`
    : undefined;
}
