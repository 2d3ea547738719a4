import { parseDocument } from 'yaml';
import { fail } from '../diagnostics/diagnostic.ts';

export interface FrontMatter {
  /** The top-level keys. Of two equal keys, the later wins. */
  data: Record<string, unknown>;
  /** Every key in order. `raw` is its value as typed. */
  entries: { key: string; value: unknown; raw: string; line: number }[];
  /** What follows the front matter, with LF line endings; the whole text if there is none. */
  body: string;
  /** Keys follow an opening `---`, but nothing closes them. They are then part of `body`. */
  unclosed: boolean;
}

const MAX_LENGTH = 32_000;
const MAX_CACHED = 1000;
/** Parsed values, by their text. */
const scalars = new Map<string, unknown>();

const KEY = /^(\s*)["']?([\p{L}_$][\p{L}\p{N}_.-]*)["']?\s*[:：](.*)$/u;
const isFiller = (line: string): boolean => /^\s*(?:#|$)/.test(line);

/**
 * Splits off front matter. People and tools often write invalid YAML there (`paths: *.ts`), so each key is parsed
 * by itself, and one that YAML rejects is read as plain text or a plain list.
 * Throws, naming `file`, only if it is too long.
 */
export function parseFrontMatter(text: string, file?: string): FrontMatter {
  const lines = text.replace(/^\uFEFF/, '').split(/\r\n?|\n/);
  const none = { data: {}, entries: [], body: lines.join('\n'), unclosed: false };
  const open = lines.findIndex((line) => line.trim());
  if (!/^-{3,}$/.test(lines[open]?.trim() ?? '')) return none;
  const close = lines.findIndex((line, index) => index > open && /^\s?(?:-{3,}|\.{3})\s*$/.test(line));
  const inside = lines.slice(open + 1, close < 0 ? undefined : close);
  const first = inside.find((line) => !isFiller(line));
  // A document may also begin with a horizontal rule.
  if (first !== undefined && !inside.some((line) => KEY.test(line))) return none;
  if (close < 0) return { ...none, unclosed: KEY.test(first ?? '') };
  if (inside.join('\n').length > MAX_LENGTH) {
    const details = { file, line: open + 1, fix: 'Shorten it, or close it with --- after its last key.' };
    fail('too-large', `The front matter is longer than ${MAX_LENGTH} characters.`, details);
  }

  const entries = splitEntries(inside).map(({ key, index, lines: own }) => {
    const raw = own.join('\n');
    return { key, value: cachedValue(raw), raw: raw.trim(), line: open + index + 2 };
  });
  const data = Object.fromEntries(entries.map(({ key, value }) => [key, value]));
  return { data, entries, body: lines.slice(close + 1).join('\n'), unclosed: false };
}

function splitEntries(lines: string[]) {
  const entries: { key: string; indent: number; index: number; lines: string[] }[] = [];
  lines.forEach((line, index) => {
    const [, space = '', key, rest = ''] = KEY.exec(line) ?? [];
    const last = entries.at(-1);
    // Only a key with no value yet, or with an open block, has keys nested in it. Other indents are typos.
    const nested = last && space.length > last.indent && /^\s*(?:[#|>{]|$)/.test(last.lines[0] ?? '');
    if (key && !nested) entries.push({ key, indent: space.length, index, lines: [rest] });
    else last?.lines.push(line);
  });
  return entries;
}

/** Thousands of notes repeat the same few values. A list or a map is not cached, since a caller may change it. */
function cachedValue(raw: string): unknown {
  const value = scalars.get(raw) ?? readValue(raw);
  if (scalars.size >= MAX_CACHED) scalars.clear();
  if (typeof value !== 'object' && raw.length < 100) scalars.set(raw, value);
  return value;
}

function readValue(raw: string): unknown {
  const document = parseDocument(`key: ${raw}\n`, { logLevel: 'silent' });
  // To YAML, `!src/**` is a tag (a warning), `*.ts` an alias (toJS throws), `{a,b}` a map and `! a` just `a`.
  const misread = /^\s*\{[^:]+\}\s*$|^\s*! |\n *- +! /.test(raw);
  if (document.errors.length > 0 || document.warnings.length > 0 || misread) {
    return readLeniently(raw);
  }
  try {
    return document.toJS().key;
  } catch {
    // YAML rejects a bad alias or merge only here, and with errors that have no class of their own.
    return readLeniently(raw);
  }
}

function readLeniently(raw: string): string | string[] {
  const lines = raw
    .split('\n')
    .filter((line) => !isFiller(line))
    .map((line) => (/^\s*(["']).*\1\s*$/.test(line) ? line : line.replace(/\s#.*/, '')).trim());
  if (lines.some((line) => line.startsWith('-'))) return lines.map((line) => unquote(line.replace(/^-/, '')));
  const text = lines.join('\n');
  // `[id]/*.[ch]` starts and ends with a bracket too.
  const isList = /^(?:\[(?![\w.-]*\])|【).*[\]】]$/s.test(text);
  if (!isList) return unquote(text);
  const items = text.slice(1, -1).match(/(?:\{[^{}]*\}|[^,，\n])+/g) ?? [];
  return items.map(unquote).filter(Boolean);
}

const unquote = (text: string): string => text.trim().replace(/^(?:"(.*)"|'(.*)'|“(.*)”)$/s, '$1$2$3');
