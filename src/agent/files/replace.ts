// A model sees text with LF and no BOM. The file keeps what it has.
import { fail } from '../../diagnostics/diagnostic.ts';
import { listUpTo, squeeze } from '../../diagnostics/text.ts';

const BOM = '\uFEFF';

const withLf = (text: string) => text.replaceAll('\r\n', '\n');
const countOf = (text: string, piece: string) => text.split(piece).length - 1;
const isMostlyCrlf = (text: string) => countOf(text, '\r\n') * 2 > countOf(text, '\n');

/** `content` with the BOM and line endings of the text that it replaces. */
export function inStyleOf(raw: string, content: string): string {
  const bom = raw.startsWith(BOM) && !content.startsWith(BOM) ? BOM : '';
  return bom + (isMostlyCrlf(raw) ? content.replace(/\r?\n/g, '\r\n') : content);
}

export interface Replacement {
  before: string;
  after: string;
  all: boolean;
}

/** Changes no byte outside the matches, even where line endings are mixed. */
export function replaceIn(raw: string, { before, after, all }: Replacement, file: string): string {
  const [text, from, to] = [withLf(raw), withLf(before), withLf(after)];
  if (from === to)
    fail('usage', 'old_string and new_string are the same.', { file, fix: 'Put the changed text in new_string.' });
  const kept = text.split(from);
  if (kept.length === 1) notFound(text, from, file);
  if (!all && text.indexOf(from) !== text.lastIndexOf(from)) ambiguous(kept, from, file);

  let at = 0;
  const take = ({ length }: string) => {
    const start = at;
    for (let left = length; left > 0; left--) at += raw.startsWith('\r\n', at) ? 2 : 1;
    return raw.slice(start, at);
  };
  const usual = isMostlyCrlf(raw) ? '\r\n' : '\n';
  const pieces = kept
    .slice(0, -1)
    .map((piece) => take(piece) + to.replaceAll('\n', /\r?\n/.exec(take(from))?.[0] ?? usual));
  return pieces.join('') + raw.slice(at);
}

function notFound(text: string, from: string, file: string): never {
  const fix = /^\s*\d+\t/.test(from)
    ? 'Leave out the line numbers that read adds.'
    : squeeze(text).includes(squeeze(from))
      ? 'It is there with other spaces, tabs or line breaks. Read the file, and copy them exactly.'
      : 'Read the file again, and copy the text exactly.';
  return fail('no-match', 'old_string is not in the file.', { file, fix });
}

function ambiguous(kept: string[], from: string, file: string): never {
  let line = 1 - countOf(from, '\n');
  const starts = kept.slice(0, -1).map((piece) => {
    line += countOf(from + piece, '\n');
    return String(line);
  });
  return fail('many-matches', `old_string is in the file more than once: line ${listUpTo([...new Set(starts)], 10)}.`, {
    file,
    fix: 'Add neighbouring lines to make it unique, or set replace_all.',
  });
}
