// Finds the comments and attributes that silence a checker, and takes out those that are new.

import type { Checker } from './checkers.ts';

const QUOTED = /"(?:\\.|[^"\\\n])*"|'(?:\\.|[^'\\\n])*'/;
const LONG_QUOTED = /"""(?:\\[\s\S]|[^\\])*?"""|'''(?:\\[\s\S]|[^\\])*?'''/;
const TEMPLATE = /`(?:\\[\s\S]|\$\{(?:[^`{}]|`[^`]*`|\{[^`{}]*\})*\}|[^`\\])*?`/;
const REGEX_LITERAL = /\/(?<=(?:[=(,:[!&|?]|=>|\breturn)\s*\/)(?![*/])(?:\\.|\[(?:\\.|[^\]\\\n])*\]|[^/[\\\n])+\//;
const SLASHES = /\/\/[^\r\n]*|\/\*[\s\S]*?\*\//;
const HASH = /#[^\r\n]*/;

const language = (files: RegExp, opening: string, strings: RegExp[], marks: RegExp[]) => {
  const anyOf = (patterns: RegExp[]) => patterns.map(({ source }) => source).join('|');
  return { files, opening, tokens: new RegExp(`(?<mark>${anyOf(marks)})|${anyOf(strings)}`, 'g') };
};

/** How a line comment opens, what is a string, and what is a comment or an attribute. The first row that fits wins. */
const LANGUAGES = [
  language(/\.pyi?$/, '#', [LONG_QUOTED, QUOTED], [HASH, /@(?:typing\.)?no_type_check\b/]),
  language(/\.go$/, '//', [QUOTED, /`[^`]*`/], [SLASHES]),
  language(
    /\.rs$/,
    '//',
    [/\bb?r(?<hashes>#*)"[\s\S]*?"\k<hashes>/, /"(?:\\[\s\S]|[^"\\])*"/, /'(?:\\.|[^'\\])'/],
    [SLASHES, /#!?\[(?:"(?:\\.|[^"\\])*"|[^\]"])*\]/],
  ),
  language(/\.java$/, '//', [LONG_QUOTED, QUOTED], [SLASHES, /@SuppressWarnings\s*\([^)]*\)/]),
  language(/\.(vue|svelte|astro)$/, '//', [QUOTED, TEMPLATE, REGEX_LITERAL], [SLASHES, /<!--[\s\S]*?-->/]),
  language(/\.([cm]?[jt]sx?|jsonc|s?css|less|php)$/, '//', [QUOTED, TEMPLATE, REGEX_LITERAL], [SLASHES]),
  // Shell and Ruby.
  language(/^/, '#', [/<<[-~]?["']?(?<end>[A-Z_]+)\b[\s\S]*?\n\s*\k<end>\b/, QUOTED], [/(?<!\S)#[^\r\n]*/]),
];

interface Suppression {
  file: SourceChange;
  start: number;
  text: string;
  /** The pattern in the checker's row that it fits. */
  kind: RegExp;
  /** None means all. */
  rules: string[];
  isAlone: boolean;
  isBlock: boolean;
  /** The words of the line that it stands on or above. */
  code: string[];
  /** What takes its place. A whole line leaves a comment, so that line numbers and blank lines stay as they are. */
  blank: string;
}

/** A file at the start and now, which may have moved. A missing one is ''. */
export interface SourceChange {
  path: string;
  before: string;
  after: string;
}

const wordsIn = (text: string): string[] => text.match(/[\p{L}\p{N}_$]+/gu) ?? [];

function suppressionsIn(file: SourceChange, source: string, checkers: Checker[]): Suppression[] {
  const syntax = LANGUAGES.find(({ files }) => files.test(file.path));
  if (!syntax) return [];
  const kinds = checkers.flatMap(({ line = [], block = [] }) => [...line, ...block]);
  const marks = [...source.matchAll(syntax.tokens)].filter(({ groups }) => groups?.mark);
  const code = source.replace(syntax.tokens, (token, mark) => (mark ? token.replace(/./g, ' ') : token));
  // One `#` comment may hold several, as in `# type: ignore  # noqa`.
  const parts = marks.flatMap(({ 0: text, index }) =>
    syntax.opening === '#' && text[0] === '#'
      ? [...text.matchAll(/#[^#]*/g)].map((part) => ({ text: part[0].trimEnd(), start: index + part.index }))
      : [{ text, start: index }],
  );
  return parts.flatMap(({ text, start }) => {
    const body = text.replace(/^(\/\/+|\/\*+|<!--|#(?!!?\[))|(\*\/|-->)$/g, '').trim();
    const kind = kinds.find((pattern) => pattern.test(body));
    if (!kind) return [];
    const lineStart = code.lastIndexOf('\n', start) + 1;
    const isAlone = /^[\s{]*$/.test(code.slice(lineStart, start));
    const endsLine = /^[ \t]*(\r?\n|$)/.test(source.slice(start + text.length));
    const standIn = text.startsWith('/*') ? '/* - */' : text.startsWith('<!--') ? '<!-- - -->' : undefined;
    const suppression: Suppression = {
      file,
      start,
      text,
      kind,
      rules: kind.exec(body)?.groups?.rules?.match(/[\w@/:.-]+/g) ?? [],
      isAlone,
      isBlock: isAlone && checkers.some(({ block }) => block?.includes(kind)),
      code: wordsIn(/.*[\p{L}\p{N}].*/u.exec(code.slice(lineStart))?.[0] ?? ''),
      blank: standIn ?? (!source.slice(lineStart, start).trim() && endsLine ? `${syntax.opening} -` : ''),
    };
    return [suppression];
  });
}

const isSameCode = (old: Suppression, now: Suppression) => old.code.join() === now.code.join();

/** Whether the line was edited under its suppression, as opposed to the suppression being moved to another old line. */
function isEditedCode(old: Suppression, now: Suppression): boolean {
  const shared = now.code.filter((word) => old.code.includes(word)).length;
  const isOldLine = () => now.file.before.split('\n').some((line) => wordsIn(line).join() === now.code.join());
  return shared * 2 >= Math.min(old.code.length, now.code.length) && !isOldLine();
}

/** The signs that a suppression is one from the start, the surest first. */
const LIKENESSES: ((old: Suppression, now: Suppression) => boolean)[] = [
  (old, now) => old.file === now.file && isSameCode(old, now),
  isSameCode,
  (old, now) => old.file === now.file && old.isBlock && now.isBlock,
  isEditedCode,
];

const isNoWider = (old: Suppression, now: Suppression) =>
  old.rules.length === 0 || (now.rules.length > 0 && now.rules.every((rule) => old.rules.includes(rule)));

/** By path, the files that gained a suppression, without it. All are compared at once, since code moves between them. */
export function withoutNewSuppressions(files: SourceChange[], checkers: Checker[]): Map<string, string> {
  const readers = ({ path }: SourceChange) => checkers.filter(({ reads }) => reads.test(path));
  const [unused, added] = (['before', 'after'] as const).map(
    (side) => new Set(files.flatMap((file) => suppressionsIn(file, file[side], readers(file)))),
  ) as [Set<Suppression>, Set<Suppression>];
  const claim = (now: Suppression, fits: (old: Suppression) => boolean) => {
    const found = [...unused].find((old) => old.kind === now.kind && fits(old));
    if (found) unused.delete(found);
    return found;
  };
  for (const isLike of LIKENESSES) {
    for (const now of added) if (claim(now, (old) => isNoWider(old, now) && isLike(old, now))) added.delete(now);
  }

  const texts = new Map<string, string>();
  for (const now of [...added].reverse()) {
    const narrower = claim(now, (old) => old.isAlone === now.isAlone && LIKENESSES.some((isLike) => isLike(old, now)));
    const text = texts.get(now.file.path) ?? now.file.after;
    const [head, tail] = [text.slice(0, now.start), text.slice(now.start + now.text.length)];
    const standIn = narrower?.text ?? now.blank;
    const isLast = /^[ \t]*(\r?\n|$)/.test(tail);
    const joined = isLast ? head.replace(/(?<![ \t])[ \t]+$/, '') + tail : head + tail.replace(/^[ \t]+/, '');
    texts.set(now.file.path, standIn ? head + standIn + tail : joined);
  }
  for (const file of files.filter(({ after }) => after)) {
    const optIns = (text: string) => readers(file).flatMap(({ optIn }) => (optIn && text.match(optIn)) ?? []);
    const kept = optIns(file.after).flatMap(wordsIn);
    const lost = optIns(file.before).filter((line) => wordsIn(line).some((word) => !kept.includes(word)));
    if (lost.length === 0) continue;
    const text = texts.get(file.path) ?? file.after;
    const atTop = (head: string) => head + [...lost, ''].join(text.includes('\r\n') ? '\r\n' : '\n');
    texts.set(file.path, text.replace(/^\uFEFF?(#!\/.*\r?\n)?/, atTop));
  }
  return texts;
}
