// Finds where a file declares its tests and helpers, and which declaration a runner's result came from.
import { findOutsideBrackets, pastBrackets, readSource, type SourceText, type Span } from './source-text.ts';

/** A test or a suite. Its span includes its decorators and table of cases. */
export interface Declaration extends Span {
  /** `*` stands for each part that is filled in at run time. */
  name: string;
  nameSpan: Span;
  body: Span;
  isSuite: boolean;
  parent?: Declaration;
}

export type Language = 'js' | 'python' | 'go' | 'rust' | 'jvm' | 'c' | 'shell';

export interface CodeFile extends SourceText {
  path: string;
  language: Language | undefined;
  /** In order, so each comes after its parent. */
  declarations: Declaration[];
  tests: Declaration[];
  /** Functions and variables, at any depth. */
  definitions: Map<string, Span[]>;
  lineStarts: number[];
}

const LANGUAGES: [RegExp, Language][] = [
  [/\.([cm]?[jt]sx?|dart)$/, 'js'],
  [/\.py$/, 'python'],
  [/\.go$/, 'go'],
  [/\.rs$/, 'rust'],
  [/\.(java|kt|cs|php)$/, 'jvm'],
  [/\.(c|cc|cpp)$/, 'c'],
  [/\.(sh|bash|bats)$/, 'shell'],
];

export const languageOf = (path: string): Language | undefined => LANGUAGES.find(([files]) => files.test(path))?.[1];

export function matchAt(pattern: RegExp, code: string, index: number): string {
  pattern.lastIndex = index;
  return pattern.exec(code)?.[0] ?? '';
}

const lineStart = (code: string, index: number) => (index > 0 ? code.lastIndexOf('\n', index - 1) + 1 : 0);
const indentAt = (code: string, index: number) => matchAt(/[ \t]*/y, code, lineStart(code, index)).length;

/** From `start` to the end of its line, of the brackets that open there, and of the lines indented below it. */
export function statementAt(source: SourceText, start: number): Span {
  const { code } = source;
  const indent = indentAt(code, start);
  for (let end = findOutsideBrackets(source, start, '\n'); ; ) {
    const next = end + matchAt(/\s*/y, code, end).length;
    const goesOn = indentAt(code, next) > indent || code[next] === '{' || code[next] === '.';
    if (code[end] !== '\n' || next >= code.length || !goesOn) return { start, end };
    end = findOutsideBrackets(source, next, '\n');
  }
}

const CALLS: Partial<Record<Language, RegExp>> = {
  js: /(?<![\w$.])(?:(?:[xf]?(?:it|test)|specify|testWidgets|\w+\.test)|(?<suite>[xf]?describe|suite|context|group))(?=\s*[.(<])/g,
  go: /\b\w+\.Run(?=\((?!t,))/g,
};
const HOOK = /\.\s*(before|after|extend|use|step|mock|setTimeout|config)/;
const PLACEHOLDER = /\$\{[^}]*\}|\$[\w.]+|%[#$\w]/g;

/** `it.each(rows)('name', body)` and its like. */
function declaredByCall(source: SourceText, { 0: word, index: start, groups }: RegExpExecArray): Declaration[] {
  const { code, text } = source;
  let [at, open] = [start + word.length, -1];
  for (;;) {
    const link = matchAt(/\s*\.\s*\w+|<[^()]*>|" *"|\(/y, code, at);
    if (!link) break;
    if (link === '(') open = at;
    at = link === '(' ? pastBrackets(source, at) : at + link.length;
    if (link === '(' && code[at] !== '(' && !/(If|each|for)\s*$/.test(code.slice(start, open))) break;
  }
  const chain = code.slice(start, open);
  if (open < 0 || HOOK.test(chain.replace(/\([\s\S]*/, '')) || matchAt(/\s*\{/y, code, at)) return [];
  const comma = findOutsideBrackets(source, open + 1, ',');
  const title = code.slice(open + 1, comma);
  const isNameless = /^\s*(async\b|function\b|\(.*\)\s*=>)/.test(title);
  if (!isNameless && code[comma] !== ',') return [];
  const nameSpan = { start: open + 1, end: isNameless ? open + 1 : comma };
  const name = [...title.matchAll(/" *"|[^"\s+]+/g)]
    .map(({ 0: part, index }) =>
      part[0] === '"' && !isNameless ? text.slice(open + index + 2, open + index + part.length) : '*',
    )
    .join('')
    .replace(/\\(?=["'`\\])/g, '')
    .replace(PLACEHOLDER, '*');
  const isSuite = groups?.suite !== undefined || /\.(describe|suite)\b/.test(chain);
  return [{ start, end: at, name, nameSpan, body: { start: nameSpan.end, end: at - 1 }, isSuite }];
}

const FUNCTIONS: Partial<Record<Language, RegExp>> = {
  python: /^[ \t]*(?:(?:async +)?def +(?<name>test\w*)|class +(?<suite>\w+))/dgm,
  go: /^func +(?:\([^)]*\) *)?(?<name>(?!TestMain\b)(?:Test|Example|Fuzz)[\p{L}\d_]*)/dgmu,
  rust: /(?:#\[[^\n]*\]\s*)*?#\[(?:\w+::)*(?:\w*test|test_case)\b[^{;]*?\bfn +(?<name>\w+)|\bmod +(?<suite>\w+)(?=\s*\{)/dg,
  jvm: /(?:@(?:Parameterized|Repeated)?Test|\[(?:Fact|Theory|Test|TestMethod|TestCase)|\bpublic(?= function test))\b[^;]*?\b(?:void|fun|function|Task) +(?<name>\w+|`[^`]+`)|\bclass +(?<suite>\w+)/dg,
};

function declaredAsFunction(source: SourceText, language: Language, match: RegExpExecArray): Declaration {
  const { name, suite } = match.groups ?? {};
  const [nameStart, nameEnd] = match.indices?.groups?.[suite ? 'suite' : 'name'] ?? [0, 0];
  const open = findOutsideBrackets(source, nameEnd, language === 'python' ? ':' : '{=');
  const isBlock = source.code[open] === '{';
  const end = isBlock ? pastBrackets(source, open) : statementAt(source, nameStart).end;
  return {
    start: language === 'python' ? firstDecorator(source, match.index) : match.index,
    end,
    name: (name ?? suite ?? '').replaceAll('`', ''),
    nameSpan: { start: nameStart, end: nameEnd },
    body: { start: open + 1, end },
    isSuite: suite !== undefined,
  };
}

function firstDecorator({ code, partners }: SourceText, start: number): number {
  for (let first = start; ; ) {
    let above = first - 1;
    while (above > 0 && /\s/.test(code.charAt(above))) above--;
    above = lineStart(code, partners.get(above) ?? above);
    if (above >= first || !matchAt(/[ \t]*@/y, code, above)) return first;
    first = above;
  }
}

const DEFINITION =
  /\b(?:function\*?|def|fn|fun|class|macro_rules!|void|func(?: \([^)]*\))?) +(?<a>[\w$]+)|\b(?:const|let|var|static)(?: mut)? +(?<b>[\w$]+)|^[ \t]*(?:\w+[ .*]+)*(?<c>[\w$]+)(?:\[\w*\])* *(?::[^=\n]*)?=(?![=>])|^[ \t]*(?:async +|static +|int +)*(?<d>(?!(?:if|for|while|switch|catch)\b)[\w$]+)(?:\([^()]*\) *\{|: *(?:async|function|\())/gm;

export function readCode(path: string, text: string): CodeFile {
  const [source, language] = [readSource(path, text), languageOf(path)];
  const matches = (pattern?: RegExp) => (pattern ? [...source.code.matchAll(pattern)] : []);
  const declarations = language
    ? [
        ...matches(CALLS[language]).flatMap((match) => declaredByCall(source, match)),
        ...matches(FUNCTIONS[language]).map((match) => declaredAsFunction(source, language, match)),
      ].sort((a, b) => a.start - b.start)
    : [];
  declarations.forEach((declaration, at) => {
    let parent = declarations[at - 1];
    while (parent && parent.end <= declaration.start) parent = parent.parent;
    declaration.parent = parent;
  });
  const definitions = new Map<string, Span[]>();
  for (const { index, groups = {} } of matches(DEFINITION)) {
    const span = statementAt(source, index);
    const start = language === 'python' ? firstDecorator(source, lineStart(source.code, index)) : index;
    addTo(definitions, groups.a ?? groups.b ?? groups.c ?? groups.d ?? '', { ...span, start });
  }
  const lineStarts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
  const tests = declarations.filter(({ isSuite }) => !isSuite);
  return { ...source, path, language, declarations, tests, definitions, lineStarts };
}

export function addTo<Key, Value>(groups: Map<Key, Value[]>, key: Key, value: Value): void {
  if (!groups.get(key)?.push(value)) groups.set(key, [value]);
}

/** Go writes a space in a name as `_`. */
const plain = (name: string) => name.replace(/[\s_]+/g, ' ').trim();

function fitsTemplate(template: string, name: string): boolean {
  const [first = '', ...rest] = template.split('*');
  let at = name.startsWith(first) ? first.length : -1;
  for (const part of rest) at = at < 0 || !name.includes(part, at) ? -1 : name.indexOf(part, at) + part.length;
  return at >= 0 && name.endsWith(rest.at(-1) ?? '');
}

export const ancestorsOf = ({ parent }: Declaration): Declaration[] => (parent ? [parent, ...ancestorsOf(parent)] : []);

/** Gives the declarations that a result may have come from: more than one only if they share their whole name. */
export function testFinder(file: CodeFile): (name: string, line: number | null) => Declaration[] {
  const byName = new Map<string, Declaration[]>();
  for (const test of file.tests) addTo(byName, plain(test.name), test);
  const templates = file.tests.filter(({ name }) => name.includes('*'));
  return (fullName, line) => {
    const whole = plain(fullName);
    const separator = file.language === 'js' ? ' > ' : / > |::/;
    const parts = (file.language === 'python' ? whole.replace(/\[[\s\S]*/, '') : whole).split(separator);
    const [from = -1, to = Number.POSITIVE_INFINITY] = line ? file.lineStarts.slice(line - 1, line + 1) : [];
    const isOnLine = ({ start, body }: Declaration) => from >= 0 && start < to && from <= body.start;
    const fits = ({ name }: Declaration) => parts.some((part) => fitsTemplate(plain(name), part));
    const inItsSuites = (test: Declaration) => file.language !== 'go' || ancestorsOf(test).every(fits);
    const score = (test: Declaration) =>
      (isOnLine(test) ? 1e6 : 0) +
      ancestorsOf(test).reduce((sum, suite) => sum + (fits(suite) ? 1e3 : -1e3), 0) +
      test.name.replaceAll('*', '').length;
    // The last part names the test, unless it is a case that has no code of its own.
    for (let at = parts.length - 1; at >= 0; at--) {
      const [part = '', tail] = [parts[at], parts.slice(at).join(' > ')];
      const named = byName.get(tail) ?? byName.get(part) ?? byName.get(part.replace(/[(#[].*/, '').trim()) ?? [];
      const filledIn = named.some(isOnLine) ? [] : templates.filter(({ name }) => fitsTemplate(plain(name), part));
      const isCase = (test: Declaration) => file.language !== 'go' || (at > 0 && test.parent);
      const found = [...new Set([...named, ...filledIn.filter(isCase)])].filter(inItsSuites);
      const best = Math.max(...found.map(score));
      if (found.length > 0) return found.filter((test) => score(test) === best);
    }
    return file.tests.filter(isOnLine).slice(0, 1);
  };
}
