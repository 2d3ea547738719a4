// Reads bans out of plain English and Chinese, with no model. A wrong ban is worse than a missed one, so a clause
// counts only if every word of it is understood, and nothing around it casts doubt.

import { tolerate } from '../diagnostics/diagnostic.ts';
import { type Check, parseCheck } from '../patterns/check-syntax.ts';
import { compileGlobs } from '../patterns/globs.ts';
import * as WORDS from './ban-words.ts';
import { type Sentence, sentencesOf } from './sentences.ts';

/** The project's path for a name, with a slash at the end if it is a folder. Undefined if there is none. */
export type Locate = (name: string) => string | undefined;

export interface Ban {
  /** A `protect` of one path or pattern, or `no-new-dependencies`. */
  check: Check;
  /** The sentence that says so. */
  words: string;
}

export interface Reading {
  bans: Ban[];
  /** The sentences that read as a restriction, and that the bans do not cover in full. */
  advisory: string[];
}

/** A longer one is no plain ban, and would be slow to read. */
const MAX_SENTENCE = 1000;

export function readBans(text: string, locate: Locate): Reading {
  const sentences = sentencesOf(text);
  const reading: Reading = { bans: [], advisory: [] };
  // Only a text with a ban in it has its other paths looked up.
  let isAskedFor: ((check: Check) => boolean) | undefined;
  for (const [at, sentence] of sentences.entries()) {
    if (/[?？][*)）]*$/.test(sentence.plain)) continue;
    const { words, plain } = withItsLead(sentence);
    if (!WORDS.RESTRICTION.test(plain) || /[:：]$/.test(plain)) continue;
    const { sources, rest } = isInDoubt(sentence, sentences[at + 1]) ? NONE : bansIn(plain, locate);
    if (sources.length > 0) isAskedFor ??= asksFor(sentences, locate);
    const checks = sources
      .flatMap((source) => tolerate(['bad-check', 'bad-pattern'], () => parseCheck(source)) ?? [])
      .filter((check) => !isAskedFor?.(check));
    const isNew = ({ source }: Check) => !reading.bans.some(({ check }) => check.source === source);
    for (const check of checks) if (isNew(check)) reading.bans.push({ check, words });
    const isCovered = checks.length > 0 && checks.length === sources.length && !WORDS.RESTRICTION.test(rest);
    if (!isCovered && !reading.advisory.includes(words)) reading.advisory.push(words);
  }
  return reading;
}

/** Whether the text asks for, or allows, what this check forbids. */
export const goesAgainst = (text: string, check: Check, locate: Locate): boolean =>
  asksFor(sentencesOf(text), locate)(check);

/** A bullet under "Do not edit:" or "Never:" is the end of that sentence. */
function withItsLead({ words, plain, under }: Sentence): Pick<Sentence, 'words' | 'plain'> {
  const lead = under.at(-1) ?? '';
  if (!/[:：]$/.test(lead) || !WORDS.RESTRICTION.test(lead) || WORDS.RESTRICTION.test(plain)) return { words, plain };
  const start = lead.replace(
    /(?: (?:any of )?(?:these|the following)(?: \w+)?|(?:以下|下列|这些)\p{sc=Han}{0,3})?[:：]$/iu,
    '',
  );
  return { words: `${lead} ${words}`, plain: `${start} ${plain}` };
}

function isInDoubt({ plain, under }: Sentence, next: Sentence | undefined): boolean {
  const isPasted = (line: string) => /[:：]$/.test(line) && WORDS.PASTE_FOLLOWS.test(line);
  const limits = (line: string) => [WORDS.EXCEPTION, WORDS.CONDITION, WORDS.REPORTED].some((each) => each.test(line));
  return (
    plain.length > MAX_SENTENCE ||
    WORDS.EXCEPTION.test(withoutPaths(plain)) ||
    WORDS.CONDITION.test(plain) ||
    under.some((line) => isPasted(line) || limits(line)) ||
    WORDS.AFTERTHOUGHT.test(withoutPaths(next?.plain ?? ''))
  );
}

/** `src/generated/` is a name, and its words mean nothing. */
const withoutPaths = (text: string): string =>
  text.replace(/[\w./*-]+/g, (word) => (LOOKS_LIKE_A_PATH.test(word) ? 'X' : word));

/** The checks that some words ask for, and the words that are left. */
interface Found {
  sources: string[];
  rest: string;
}

const NONE: Found = { sources: [], rest: '' };

function bansIn(sentence: string, locate: Locate): Found {
  const found: Found = { sources: [], rest: '' };
  let read = 0;
  for (const { 0: mark, index } of sentence.matchAll(WORDS.CLAUSE_START)) {
    const start = index + mark.length;
    const [before, clause] = [sentence.slice(0, start), sentence.slice(start)];
    if (start < read || !isToTheAgent(before, clause, read > 0)) continue;
    const ban = banAt(clause, locate);
    if (!ban) continue;
    found.sources.push(...ban.sources);
    // What is left of a list, as in "or the public API", is still forbidden.
    found.rest += `${sentence.slice(read, start)}\n${WORDS.LIST_GOES_ON.test(ban.rest) ? 'never ' : ''}`;
    read = sentence.length - ban.rest.length;
  }
  return { ...found, rest: found.rest + sentence.slice(read) };
}

/** Whether a clause that comes after these words is an order to the agent. */
function isToTheAgent(before: string, clause: string, followsBan: boolean): boolean {
  const words = withoutPaths(before);
  if (WORDS.REPORTED.test(words) || WORDS.SCENE.test(words)) return false;
  // In "the exports of a.ts, b.ts must not be changed", the list began earlier.
  if (/X\W*$/.test(words) && /^(?:and )?\W*X/.test(withoutPaths(clause))) return false;
  const label = /^.*[:：]/s.exec(words)?.[0];
  if (label && !WORDS.LABEL.test(label)) return false;
  if (/^with(?:out)? /i.test(clause))
    return !before || ((followsBan || WORDS.ORDER.test(words)) && !WORDS.OTHER_SUBJECT.test(words));
  if (followsBan || !before || /[,;:，；：(（\n—–-]\s*$/.test(before)) return true;
  // With no mark before it, the clause may be the end of a longer one.
  if (/^(?:and|but) /i.test(clause)) {
    const last = words.replace(/^.*[,;]\s*/s, '');
    return (
      !WORDS.OTHER_SUBJECT.test(last) && (WORDS.ORDER.test(last) || !/\b(?:is|are)\b|^(?:\w+s|[Mm]ake) /.test(last))
    );
  }
  return /^(?:但|并且|而且|同时|请|千万|不要|别)/.test(clause) && !/[让使叫把对在先暂时中][^，,]*$/.test(words);
}

const isEnd = (rest: string): boolean =>
  (WORDS.CLAUSE_END.test(rest) || WORDS.LIST_END.test(rest)) && !WORDS.TAKES_BACK.test(rest);

function banAt(clause: string, locate: Locate): Found | undefined {
  const dependencies = WORDS.NO_DEPENDENCIES.exec(clause)?.[0];
  if (dependencies) {
    const rest = clause.slice(dependencies.length);
    return isEnd(rest) ? { sources: ['no-new-dependencies'], rest } : undefined;
  }
  for (const { before, after } of WORDS.FORMS) {
    const opening = before.exec(clause)?.[0];
    const list = opening === undefined ? undefined : pathsAt(clause.slice(opening.length), locate);
    const closing = list && (after ? after.exec(list.rest)?.[0] : '');
    if (!list || closing === undefined) continue;
    const rest = list.rest.slice(closing.length);
    // "Don't touch vendor/ or add dependencies" is two bans.
    const more = /^(?:do|never)/i.test(clause) && /^,? n?or (?=add|introduce)/i.test(rest);
    const second = more ? banAt(rest.replace(/^,? n?or/i, 'never'), locate) : undefined;
    if (second) return { sources: [...list.sources, ...second.sources], rest: second.rest };
    if (isEnd(rest)) return { sources: list.sources, rest };
  }
  return undefined;
}

/** The list of paths with which a text begins. One that does not exist has an empty source. */
function pathsAt(text: string, locate: Locate): Found | undefined {
  const sources: string[] = [];
  let rest = text;
  for (let gap: string | undefined = ''; gap !== undefined; gap = WORDS.BETWEEN_PATHS.exec(rest)?.[0]) {
    const next = pathAt(rest.slice(gap.length), locate);
    if (!next) break;
    sources.push(next.pattern ? `protect: ${/[\s;]/.test(next.pattern) ? `"${next.pattern}"` : next.pattern}` : '');
    rest = next.rest;
  }
  return sources.length > 0 ? { sources, rest } : undefined;
}

const IN_QUOTES = /^[`"'“‘「]([^`"'”’」]+)[`"'”’」]/;
const BARE = /^(?:[^\s,;:，；：、。！()（）{}—–\uFFFC]|\{[^\s{}]*\}|(?<=\/)\([\w-]+\)|:(?=\\)){1,200}/u;
const LOOKS_LIKE_A_PATH = /[/\\]|\.[A-Za-z]/;

function pathAt(text: string, locate: Locate): { pattern: string | undefined; rest: string } | undefined {
  const { 0: article = '', groups } = WORDS.BEFORE_PATH.exec(text) ?? { groups: undefined };
  const from = text.slice(article.length);
  const readings = namesAt(from).flatMap(({ name, length }) => {
    const noun = WORDS.AFTER_PATH.exec(from.slice(length))?.[0] ?? '';
    // "The config file" and "the test files" may be anywhere.
    const isFolder = /folder|dir|目[录錄]|[夹夾]/i.test(noun + (groups?.kind ?? '')) && !WORDS.NOT_A_NAME.test(name);
    const isCertain = isFolder || name.startsWith('@') || LOOKS_LIKE_A_PATH.test(name) || WORDS.WELL_KNOWN.test(name);
    return isCertain ? { pattern: patternOf(name, locate), rest: from.slice(length + noun.length) } : [];
  });
  return readings.find(({ pattern }) => pattern) ?? readings.at(-1);
}

/** The names with which a text may begin, longest first. Chinese has no space to show where one ends. */
function namesAt(text: string): { name: string; length: number }[] {
  const quoted = IN_QUOTES.exec(text);
  if (quoted) return [{ name: quoted[1] ?? '', length: quoted[0].length }];
  const run = BARE.exec(text)?.[0].replace(/[.!]+$/, '') ?? '';
  const ends = [...run.matchAll(/\p{sc=Han}|$/gu)].map(({ index }) => index).filter(Boolean);
  return ends.reverse().map((length) => ({ name: run.slice(0, length), length }));
}

/** The glob for a name, if it is a pattern or the project has it. */
function patternOf(typed: string, locate: Locate): string | undefined {
  // Who says `vendor/*` means all of it, where the glob means one level.
  const written = typed.replaceAll('\\', '/').replace(/^([^*{]+\/)\*$/, '$1');
  const name = written.replace(/^@/, '');
  if (!/[*{]/.test(name)) {
    const path = locate(written) ?? locate(name);
    // With no slash, a glob would match that name in every folder.
    return path && (path.includes('/') ? path : `./${path}`).replace(/[,{}]/g, '\\$&');
  }
  const [, folder = '', glob = ''] = /^((?:[^*{]*\/)?)(.*)$/.exec(name) ?? [];
  if (!/^[\w*./{},-]+$/.test(glob) || !/\w/.test(name)) return undefined;
  if (!folder) return name;
  const base = locate(folder);
  // `/api/*` is a route.
  return base ? base + glob : name.startsWith('/') ? undefined : name;
}

/** A test of whether these sentences ask for what a check forbids. */
function asksFor(sentences: Sentence[], locate: Locate): (check: Check) => boolean {
  const clauses = sentences
    .flatMap((sentence) =>
      withItsLead(sentence).plain.split(/[;，；\n]|, (?![\w.`-]*[/.])| but | and (?=[a-z']+ )|但/i),
    )
    .map((clause) => clause.trim().slice(0, WORDS.RESTRICTION.exec(clause.trim())?.index));
  const says = (words: RegExp, clause: string) => words.test(withoutPaths(clause));
  const names = clauses
    .filter((clause) => says(WORDS.ASKS_FOR_EDIT, clause) && !says(WORDS.ABOUT_A_RESULT, clause))
    .flatMap((clause) => clause.match(/[\w./*-]*[\w/*]/g) ?? [])
    .filter((name) => LOOKS_LIKE_A_PATH.test(name) || WORDS.WELL_KNOWN.test(name));
  const paths = [...new Set(names)].map((name) => (locate(name) ?? name).replace(/^\.\/|\/$/g, ''));
  const bansFurther = sentences.some(({ plain }) => WORDS.FURTHER.test(plain));
  const wantsPackage = clauses.some(
    (clause) => says(WORDS.ASKS_FOR_PACKAGE, clause) || (bansFurther && WORDS.NAMES_A_LIBRARY.test(clause)),
  );
  return (check) =>
    check.kind === 'protect'
      ? paths.some(compileGlobs(check.patterns))
      : check.kind === 'no-new-dependencies' && wantsPackage;
}
