// Tells an edit that was thrown away from one that was worked on further.

import { createHash } from 'node:crypto';
import { diffArrays } from 'diff';
import { ENGLISH } from '../memory/notes/search.ts';
import { normalizeText } from '../workspace/read.ts';

export interface Versions {
  /** Each is undefined where there was no such file. */
  committed: Buffer | undefined;
  users: Buffer | undefined;
  now: Buffer | undefined;
}

/** Below this share of its words, a text has been replaced. A formatter or a fix changes few words. */
const SURVIVING_WORDS = 0.25;
/** One edit of this many lines is work of its own, whatever became of the user's other edits in the file. */
const SUBSTANTIAL_LINES = 3;
/** A line diff that needs more steps than this is slow, so the file counts as one edit. */
const MAX_EDIT_LENGTH = 2000;
/** The user wrote such a line to have it replaced or removed. */
const PLACEHOLDER =
  /\b(todo|fixme|xxx|tbd|wip|not ?implemented\w*|unimplemented|debugger|console\.(log|debug)|dbg!|print(ln)?\(.*debug)|待办|待实现|未实现|待补充/i;
/** Any new code has these, so they show nothing of whose it is. */
const KEYWORDS =
  /^(const|let|var|function|func|fn|def|class|return|export|import|default|async|await|public|private|static|void|new|else|true|false|null|none|self)$/;

const isText = (bytes: Buffer) => !bytes.includes(0);
const linesOf = (bytes: Buffer | undefined) => normalizeText(bytes?.toString() ?? '').split('\n');
const wordsOf = (text: string) => text.toLowerCase().match(/\p{sc=Han}|[\p{L}\p{N}]+/gu) ?? [];

/** Git may have changed the line endings, and keeps only the hash of a file in Git LFS. */
function isAsCommitted(committed: Buffer, now: Buffer): boolean {
  if (committed.length < 1024 && committed.includes(createHash('sha256').update(now).digest('hex'))) return true;
  return isText(now) ? linesOf(committed).join('\n') === linesOf(now).join('\n') : committed.equals(now);
}

/** One place where a text differs from the committed one. `at` is its first line there. */
interface Hunk {
  at: number;
  removed: string[];
  added: string[];
}

function hunksOf(committed: string[], edited: string[]): Hunk[] {
  const parts = diffArrays(committed, edited, { maxEditLength: MAX_EDIT_LENGTH });
  if (!parts) return [{ at: 0, removed: committed, added: edited }];
  const hunks: Hunk[] = [];
  let at = 0;
  for (const [index, { added, removed, value }] of parts.entries()) {
    const replaced = added && parts[index - 1]?.removed ? hunks.at(-1) : undefined;
    if (replaced) replaced.added = value;
    else if (added || removed) hunks.push({ at, removed: removed ? value : [], added: added ? value : [] });
    if (!added) at += value.length;
  }
  return hunks;
}

/** The place reads as committed again. Lines that were only added are not back if other lines are there now. */
function isReverted({ at, removed }: Hunk, later: Hunk[]): boolean {
  const overlaps = (other: Hunk) =>
    removed.length > 0
      ? other.at < at + removed.length && at < other.at + other.removed.length
      : other.at <= at && at <= other.at + other.removed.length;
  return !later.some(overlaps);
}

/** Whether the user's edit of a file is gone. `elsewhere` gives the lines that the agent has written in other files. */
export async function isDiscarded(
  { committed, users, now }: Versions,
  elsewhere: () => Promise<string[]> = async () => [],
): Promise<boolean> {
  if (!users) return Boolean(committed && now && isAsCommitted(committed, now));
  if (committed && isAsCommitted(committed, users)) return false;
  if (!isText(users))
    return !now || now.length < users.length / 2 || Boolean(committed && isAsCommitted(committed, now));

  const [old, left] = [committed ? linesOf(committed) : [], linesOf(now)];
  const [known, remaining] = [new Set(wordsOf(old.join('\n'))), new Set(wordsOf(left.join('\n')))];
  const isDistinctive = (word: string) => !known.has(word) && !ENGLISH.includes(word) && !KEYWORDS.test(word);
  const later = hunksOf(old, left);
  const isEmptied = !left.join('').trim();
  const gone = (hunk: Hunk) => {
    const written = hunk.added.filter((line) => wordsOf(line).length > 0 && !PLACEHOLDER.test(line));
    if (isEmptied || (committed && isReverted(hunk, later))) return true;
    // The agent may well change again a line that the user had changed.
    if (hunk.removed.length > 0 && written.length < SUBSTANTIAL_LINES) return false;
    const words = [...new Set(wordsOf(written.join('\n')))].filter(isDistinctive);
    return words.length > 1 && words.filter((word) => remaining.has(word)).length < words.length * SURVIVING_WORDS;
  };
  const isWork = ({ added, removed }: Hunk) =>
    [...added, ...removed].some((line) => line.trim()) &&
    (removed.length > 0 || isEmptied || !added.every(isThrowaway));
  const hunks = hunksOf(old, linesOf(users)).filter(isWork);
  const suspects = hunks.filter(gone);
  if (suspects.length === 0) return false;

  // A move is no loss.
  const before = new Set(old.map((line) => line.trim()));
  const found = new Set([...left, ...(await elsewhere())].map((line) => line.trim()));
  const ownLines = ({ added }: Hunk) =>
    added.map((line) => line.trim()).filter((line) => !before.has(line) && wordsOf(line).length > 0);
  const lost = suspects.filter(
    (hunk) => ownLines(hunk).filter((line) => found.has(line)).length * 2 <= ownLines(hunk).length,
  );
  return lost.length === hunks.length || lost.some((hunk) => ownLines(hunk).length >= SUBSTANTIAL_LINES);
}

const isThrowaway = (line: string) => !line.trim() || PLACEHOLDER.test(line);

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
