import { basename } from 'node:path';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { parseFrontMatter } from '../../markdown/front-matter.ts';
import { cachedByFile, readMarkdown } from '../../workspace/read.ts';

/** A file that names no author, such as SolonCode's, ranks as the agent's and is guarded as a person's. */
export type Author = 'user' | 'agent' | 'unknown';

export const DEFAULT_IMPORTANCE = 5;
export const MAX_IMPORTANCE = 10;

/** What one file says, in SolonCode's format with `author` added. */
export interface Fact {
  key: string;
  text: string;
  author: Author;
  importance: number;
  /** ISO 8601. */
  time: string | null;
  expires: string | null;
}

export const readNoteFile = cachedByFile((file): { fact: Fact; hasMatter: boolean; diagnostics: Diagnostic[] } => {
  const { entries, body, unclosed } = parseFrontMatter(readMarkdown(file) ?? '', file);
  const diagnostics: Diagnostic[] = [];
  const warn = (message: string, line: number, fix: string) =>
    diagnostics.push(warning('bad-note', message, { file, line, fix }));
  if (unclosed) warn('The front matter is never closed.', 1, 'Add a line with --- after its last key.');

  function field<T>(name: string, expected: string, read: (text: string) => T | undefined): T | undefined {
    const entry = entries.findLast(({ key }) => key.toLowerCase() === name);
    const text = String(entry?.value ?? '').trim();
    if (!entry || !text) return undefined;
    const value = read(text);
    if (value === undefined)
      warn(`"${name}" is not ${expected}, so it is ignored.`, entry.line, `Make it ${expected}.`);
    return value;
  }
  const date = (name: string) => field(name, 'a time such as 2026-07-01 09:30:00', timeOf);
  const name = field('name', 'text', String) ?? basename(file).replace(/\.md$/i, '');
  const [time, stored] = [date('time'), date('stored_at')];
  const ttl = field('ttl', 'a number of seconds, or -1', numberOf) ?? -1;
  const importance = field('importance', 'a number', numberOf) ?? DEFAULT_IMPORTANCE;
  const fact: Fact = {
    key: name.replace(/^.*__(?=.)/s, ''),
    text: body.trim(),
    author: field('author', 'user or agent', authorOf) ?? 'unknown',
    importance: Math.min(Math.max(importance, 1), MAX_IMPORTANCE),
    time: time ?? stored ?? null,
    expires: stored && ttl > 0 ? new Date(Date.parse(stored) + ttl * 1000).toJSON() : null,
  };
  return { fact, hasMatter: entries.length > 0, diagnostics };
});

const authorOf = (text: string) => (['user', 'agent'] as const).find((author) => author === text.toLowerCase());

function numberOf(text: string): number | undefined {
  const number = Number(text.normalize('NFKC'));
  return Number.isFinite(number) ? number : undefined;
}

function timeOf(text: string): string | undefined {
  const plain = text.normalize('NFKC');
  return (/^\d{4}\D/.test(plain) && new Date(plain).toJSON()) || undefined;
}

/** SolonCode's times are local and name no zone. */
const localTime = (date: Date): string =>
  new Date(date.getTime() - date.getTimezoneOffset() * 60_000).toISOString().slice(0, 19).replace('T', ' ');

export const fileNameOf = (key: string): string => `shared__${key}.md`;

type Written = Pick<Fact, 'key' | 'text' | 'author' | 'importance'> & { scope: string };

/** A note's file, keeping the name, comments and unknown keys of what it held `before`. */
export function noteText(before: string, { key, text, author, importance, scope }: Written, now: Date): string {
  const { data, entries, body } = parseFrontMatter(before);
  const time = localTime(now);
  // The agent also records what a person asked it to remember, so nothing written here expires.
  const fields = { name: data.name ?? `shared__${key}`, time, importance, ttl: -1, stored_at: time, scope, author };
  const lines = before.split('\n');
  const replaced = entries.filter((entry) => Object.hasOwn(fields, entry.key.toLowerCase())).map(({ line }) => line);
  const kept = lines
    .slice(0, entries.length > 0 ? lines.length - body.split('\n').length : 0)
    .filter((line, index) => line.trim() && !replaced.includes(index + 1) && !/^\s?(-{3,}|\.{3})\s*$/.test(line));
  const own = Object.entries(fields).map(([name, value]) => `${name}: ${JSON.stringify(value)}`);
  return ['---', ...own, ...kept, '---', '', text, ''].join('\n');
}
