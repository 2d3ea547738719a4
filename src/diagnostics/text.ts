import { stripVTControlCharacters } from 'node:util';

/** Control characters, and the marks that reorder a line. */
const UNSAFE = /[^\P{Cc}\n\t]|[\u202a-\u202e\u2066-\u2069]/gu;

/** Text from files, commands or models, made safe for a terminal: no escapes, and nothing that controls or reorders. */
export function printable(text: string): string {
  return stripVTControlCharacters(text).replace(UNSAFE, '');
}

/** For code under review, where dropping such a character would hide it. */
export const spelledOut = (text: string): string =>
  text.replace(UNSAFE, (mark) => {
    const point = mark.charCodeAt(0);
    if (point < 0x80) return `^${String.fromCharCode(point ^ 0x40)}`;
    return `<U+${point.toString(16).toUpperCase().padStart(4, '0')}>`;
  });

/** JSON that a terminal can show, with the same value. `JSON.stringify` escapes only the characters below a space. */
export const printableJson = (value: unknown, indent?: number): string =>
  JSON.stringify(value, null, indent).replace(
    UNSAFE,
    (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );

export const count = (amount: number, noun: string, plural = `${noun}s`): string =>
  `${amount} ${amount === 1 ? noun : plural}`;

/** `45s`, `12m 4s`, `2h 5m` */
export function duration(seconds: number): string {
  const whole = Math.round(seconds);
  const [hours, minutes] = [Math.floor(whole / 3600), Math.floor(whole / 60) % 60];
  const parts = hours > 0 ? [`${hours}h`, `${minutes}m`] : [`${minutes}m`, `${whole % 60}s`];
  return parts.filter((part) => !part.startsWith('0')).join(' ') || '0s';
}

const LONGEST_KEY = 300;

/** The word that a cut at `at` would split, if it may be a key: half a key can no longer be recognised and masked. */
function keyAcross(text: string, at: number): { start: number; end: number } {
  const before = /(?<![\w+/=.-])[\w+/=.-]*$/.exec(text.slice(Math.max(0, at - LONGEST_KEY), at))?.[0] ?? '';
  const after = /^[\w+/=.-]*/.exec(text.slice(at, at + LONGEST_KEY))?.[0] ?? '';
  const runs = (before + after).match(/[a-z\d]{10,}/gi) ?? [];
  const splitsKey = before && after && runs.some((run) => /\d/.test(run) && /[a-z]/i.test(run));
  return splitsKey ? { start: at - before.length, end: at + after.length } : { start: at, end: at };
}

/** The start of `text`, cut between characters. */
export function clip(text: string, limit: number): string {
  if (text.length <= limit) return text;
  return `${text.slice(0, keyAcross(text, limit - 1).start).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

export const oneLine = (text: string, limit: number): string => clip(squeeze(text), limit);

/** `a, b, c and 4 more` */
export function listUpTo(items: string[], limit: number): string {
  const shown = items.slice(0, limit).join(', ');
  return items.length > limit ? `${shown} and ${items.length - limit} more` : shown;
}

type Part = string | false | null | undefined;

/** Joins the parts that are there, one to a line. */
export const lines = (...parts: Part[]): string => parts.filter(Boolean).join('\n');

/** Joins the parts that are there, with a blank line between them. */
export const paragraphs = (...parts: Part[]): string => parts.filter(Boolean).join('\n\n');

export const bullets = (items: string[]): string =>
  items.map((item) => `- ${item.replaceAll('\n', '\n  ')}`).join('\n');

/** The start and the end of a long output, where the first error and the summary are. */
export function abridge(text: string, limit: number): string {
  if (text.length <= limit) return text;
  const tail = text.slice(keyAcross(text, text.length - Math.floor(limit * 0.6)).end).replace(/^[\uDC00-\uDFFF]/, '');
  return `${clip(text, Math.floor(limit * 0.4))}\n[…]\n${tail}`;
}

/** A code span that nothing in `text` can close. */
export function code(text: string): string {
  const ticks = '`'.repeat((text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 0) + 1);
  return ticks.length > 1 ? `${ticks} ${text} ${ticks}` : `\`${text}\``;
}

export const squeeze = (text: string): string => text.replace(/\s+/g, ' ').trim();

/** The start of `text` as a name for a file or a branch; '' if it has no letter or digit. */
export const slugOf = (text: string, limit: number): string =>
  oneLine(text, limit)
    .replace(/(?<=\S{2}) [\w']{1,15}…$/, '')
    .toLowerCase()
    .replace(/[^\p{L}\p{N}]+/gu, '-')
    .replace(/^-|-$/g, '');
