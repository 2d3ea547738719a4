// Tells an edit that was thrown away from one that was worked on further.
import { createHash } from 'node:crypto';
import { diffArrays } from 'diff';
import { normalizeText } from '../workspace/read.ts';

export interface Versions {
  /** Each is undefined where there was no such file. */
  committed: Buffer | undefined;
  users: Buffer | undefined;
  now: Buffer | undefined;
}

/** Below this share of its words, a text has been replaced. A formatter or a fix changes few words. */
const SURVIVING_WORDS = 0.1;
/** A line diff that needs more steps than this is slow, and the words decide alone. */
const MAX_EDIT_LENGTH = 2000;
/** The user wrote such a line to have it replaced. */
const PLACEHOLDER = /\b(todo|fixme|xxx|tbd|wip|not ?implemented\w*|unimplemented)\b|待办|待实现|未实现|待补充/i;

const isText = (bytes: Buffer) => !bytes.includes(0);
const linesOf = (bytes: Buffer | undefined) => normalizeText(bytes?.toString() ?? '').split('\n');
const wordsOf = (text: string) => text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];

/** Git may have changed the line endings, and keeps only the hash of a file in Git LFS. */
function isAsCommitted(committed: Buffer, now: Buffer): boolean {
  if (committed.length < 1024 && committed.includes(createHash('sha256').update(now).digest('hex'))) return true;
  return isText(now) ? linesOf(committed).join('\n') === linesOf(now).join('\n') : committed.equals(now);
}

/** The runs of lines of `before` that `after` replaces, as `[from, to]`. Both are equal where lines are only added. */
function editedRanges(before: string[], after: string[]): [number, number][] | undefined {
  let at = 0;
  return diffArrays(before, after, { maxEditLength: MAX_EDIT_LENGTH })?.flatMap(({ added, removed, count }) => {
    const from = at;
    if (!added) at += count;
    return added || removed ? [[from, at] as [number, number]] : [];
  });
}

/** Every place that the user had edited reads as committed again. */
function isReverted(committed: string[], users: string[], now: string[]): boolean {
  const [theirs, later] = [editedRanges(committed, users), editedRanges(committed, now)];
  if (!theirs?.length || !later) return false;
  return !theirs.some(([from, to]) => later.some(([start, end]) => start <= to && from <= end));
}

/** The words that only the user's version has. */
function newWords(committed: string[], users: string[]): string[] {
  const known = new Set(wordsOf(committed.join('\n')));
  const written = users.filter((line) => !PLACEHOLDER.test(line)).join('\n');
  return [...new Set(wordsOf(written))].filter((word) => !known.has(word));
}

/** Whether the user's edit of a file is gone. `elsewhere` gives the lines that the agent has written in other files. */
export async function isDiscarded(
  { committed, users, now }: Versions,
  elsewhere: () => Promise<string[]> = async () => [],
): Promise<boolean> {
  if (!users) return Boolean(committed && now && isAsCommitted(committed, now));
  if (committed && isAsCommitted(committed, users)) return false;
  if (!isText(users)) return !now?.length || Boolean(committed && isAsCommitted(committed, now));

  const [old, written, left] = [linesOf(committed), linesOf(users), linesOf(now)];
  const words = newWords(old, written);
  const remaining = new Set(wordsOf(left.join('\n')));
  const isReplaced =
    words.length > 1 && words.filter((word) => remaining.has(word)).length < words.length * SURVIVING_WORDS;
  const isEmptied = !left.join('').trim() && written.join('').trim() !== '';
  if (!isEmptied && !isReplaced && !(committed && isReverted(old, written, left))) return false;

  // A move is no loss.
  const known = new Set(old.map((line) => line.trim()));
  const own = written.map((line) => line.trim()).filter((line) => !known.has(line) && wordsOf(line).length > 0);
  const found = new Set([...left, ...(await elsewhere())].map((line) => line.trim()));
  return own.filter((line) => found.has(line)).length * 2 <= own.length;
}

const SECRET_LINE = /^[^#=:]*(key|secret|token|passw|pwd|credential)[^=:]*[=:]\s*\S|:\/\/\S+:\S+@|^[\w+/=]{40,}$/i;

/** Whether a file of secrets has lost one. A new variable, or another port, loses none. */
export function lostSecret(before: Buffer, now: Buffer): boolean {
  if (!isText(before)) return !before.equals(now);
  const text = now.toString();
  const secrets = linesOf(before).filter((line) => SECRET_LINE.test(line));
  return secrets.some(
    (line) => !text.includes(line.replace(/^[^=:]*[=:]\s*(?=[^=])/, '').replace(/^["']|["']?\s*$/g, '')),
  );
}
