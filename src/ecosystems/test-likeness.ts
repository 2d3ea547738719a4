// What stays the same when a test is moved, renamed or formatted, or follows a refactor.
import { type Span, tokensOf } from './source-text.ts';
import { addTo, ancestorsOf, type CodeFile, type Declaration, statementAt } from './test-code.ts';

/** Paths of modules, which change when code moves. */
const IMPORTS =
  /\b(?:require|import|importActual|requireActual|(?:do|un)?[mM]ock|patch|import_module)\s*\(\s*" *"|^[ \t]*(?:from +[\w.]+ +import +(?:\([^)]*\)|.*)|import +[\w.]+.*|use +[^;]*;)/gm;
const DOCSTRING = /(?<=:\s*\n[ \t]*)" *"(?=[ \t]*\n)/g;
const LAYOUT = /^(?:[(){},]|function|async|await|const|let|var)$/;
const LITERAL = /^(?:["\d]|(?:true|false|null|nil|none|undefined)$)/i;
const WORD = /^[\p{L}_$]/u;
/** Words whose change is no rename: they say what is expected. */
const MEANINGFUL =
  /^(?:assert|expect|should|to[A-Z]|(?:not|deep|strict|does)[A-Z]|(?:Not|No)?(?:Equal|Nil|Error)|(?:not|is|in|and|or|if|else|ok|equal|throws|rejects|resolves|raises|Ok|Err|Some|is_\w+)$)/;

/** Works once for each span, or else each file. Many tests share a suite, a table or a helper. */
function remembered<Rest extends [Span?], Value>(compute: (file: CodeFile, ...rest: Rest) => Value) {
  const known = new WeakMap<object, Value>();
  return (file: CodeFile, ...rest: Rest): Value => {
    const value = known.get(rest[0] ?? file) ?? compute(file, ...rest);
    known.set(rest[0] ?? file, value);
    return value;
  };
}

const withoutImports = remembered((file) => {
  const blank = (part: string) => (part.includes('(') && part.endsWith('"') ? '(' : '').padEnd(part.length);
  const code = file.code.replace(IMPORTS, blank);
  return { ...file, code: file.language === 'python' ? code.replace(DOCSTRING, blank) : code };
});

const tokensIn = (file: CodeFile, span: Span) => tokensOf(withoutImports(file), span);

const withoutLayout = (tokens: string[]) =>
  tokens
    .filter((token) => !LAYOUT.test(token))
    .join(' ')
    .replaceAll('= > ', '');

/** Equal for two bodies that differ only in layout. */
export const textOf = (file: CodeFile, body: Span): string => withoutLayout(tokensIn(file, body));

/** Equal also if functions, modules and variables were renamed. Constants and classes that are not called are values. */
export function shapeOf(file: CodeFile, body: Span): string {
  const tokens = tokensIn(file, body);
  const numbers = new Map<string, number>();
  const shape: string[] = [];
  tokens.forEach((token, at) => {
    if (!WORD.test(token) || LITERAL.test(token) || LAYOUT.test(token) || MEANINGFUL.test(token)) {
      shape.push(token);
      return;
    }
    const isUsed = /^[({.:<]$/.test(tokens[at + 1] ?? '');
    if (!isUsed && /^[A-Z]/.test(token)) shape.push(token);
    else if (tokens[at + 1] === '.' || (tokens[at + 1] === ':' && tokens[at + 2] === ':')) shape.push('@');
    else shape.push(`#${numbers.get(token) ?? numbers.set(token, numbers.size).size - 1}`);
  });
  return withoutLayout(shape).replace(/@ (?:\.|: :) /g, '');
}

/** The lines of a body that say something. */
export function linesOf(file: CodeFile, { start, end }: Span): string[] {
  const lines = [...file.code.slice(start, end).matchAll(/[^\n;{]+/g)].map(({ 0: line, index }) =>
    textOf(file, { start: start + index, end: start + index + line.length }),
  );
  return [...new Set(lines.filter((line) => /[\p{L}\d"]/u.test(line) && !/^(\w+ )?= >$/.test(line)))];
}

const literalsOf = remembered((file, span: Span) => tokensIn(file, span).filter((token) => LITERAL.test(token)));
const namesIn = remembered((file, { start, end }: Span) => new Set(file.code.slice(start, end).match(/[\w$]+/g)));

export const literalsIn = (file: CodeFile, spans: Span[]): string[] => spans.flatMap((span) => literalsOf(file, span));

const holds = (outer: Span, inner: Span) => outer.start <= inner.start && inner.end <= outer.end;

interface Shared {
  span: Span;
  /** The suite whose tests can use it. Without one, all can. */
  suite?: Declaration;
}

/** The definitions that are part of no test and of no other definition, by name. */
const sharedIn = remembered((file) => {
  const all = [...file.definitions].flatMap(([name, spans]) => spans.map((span) => ({ name, span })));
  const shared = new Map<string, Shared[]>();
  let end = 0;
  for (const { name, span } of all.sort((a, b) => a.span.start - b.span.start)) {
    if (span.start < end || file.tests.some((test) => test.start < span.end && span.start < test.end)) continue;
    end = span.end;
    addTo(shared, name, { span, suite: file.declarations.findLast((suite) => holds(suite, span)) });
  }
  return shared;
});

export const sharedDefinitions = (file: CodeFile, name: string, suites: Declaration[] = []): Span[] =>
  (sharedIn(file).get(name) ?? []).flatMap(({ span, suite }) => (!suite || suites.includes(suite) ? span : []));

/** What a suite runs for each of its tests, such as its set-up and loops. Its definitions count only where they are named. */
const ownCodeOf = remembered((file, suite: Declaration): Span[] => {
  const definitions = [...sharedIn(file)].flatMap(([name, all]) =>
    /^set_?up/i.test(name) ? [] : all.flatMap((each) => (each.suite === suite ? each.span : [])),
  );
  const holes = [suite.nameSpan, ...definitions, ...file.declarations.filter(({ parent }) => parent === suite)];
  return [...holes.sort((a, b) => a.start - b.start), { start: suite.end }]
    .map(({ start }, at) => ({
      start: holes[at - 1]?.end ?? suite.start,
      end: start,
    }))
    .filter((span) => namesIn(file, span).size > 0 || literalsOf(file, span).length > 0);
});

/** The heads of the loops, conditions and functions that hold this place, told by their indentation. */
export function headsAbove({ code, partners }: CodeFile, index: number): Span[] {
  const heads: Span[] = [];
  let start = index > 0 ? code.lastIndexOf('\n', index - 1) + 1 : 0;
  let indent = code.slice(start, index + 1).search(/\S|$/);
  if (start + indent < index) heads.push({ start, end: index });
  while (indent > 0 && start > 1) {
    const end = start - 1;
    start = code.lastIndexOf('\n', end - 1) + 1;
    const depth = code.slice(start, end).search(/\S/);
    if (depth < 0 || depth >= indent) continue;
    indent = depth;
    // A line that starts by closing a bracket ends a table that began above.
    const opener = Math.min(partners.get(start + depth) ?? start, start);
    heads.push({ start: opener < start ? code.lastIndexOf('\n', opener) + 1 : start, end });
  }
  return heads;
}

/** The code outside a test's body that feeds it: its cases, its suites' set-up, and the definitions that those name. */
export function inputsOf(file: CodeFile, test: Declaration): { spans: Span[]; names: Set<string> } {
  const suites = ancestorsOf(test);
  const heads = headsAbove(file, (suites.at(-1) ?? test).start);
  const spans = [
    { start: test.start, end: test.nameSpan.start },
    { start: test.nameSpan.end, end: test.body.start },
    ...suites.flatMap((suite) => ownCodeOf(file, suite)),
    ...heads,
  ];
  // A function that declares tests gets its cases from its callers.
  for (const [name, definitions] of heads.length > 0 ? file.definitions : []) {
    if (!definitions.some(({ start, end }) => start < test.start && test.end <= end)) continue;
    const calls = file.code.matchAll(new RegExp(`^[ \\t]*${name.replaceAll('$', '\\$')}\\(`, 'gm'));
    spans.push(...[...calls].map(({ index }) => statementAt(file, index)));
  }
  const names = new Set<string>();
  const unread = [test.body, ...spans];
  for (const span of unread) {
    for (const name of namesIn(file, span)) {
      if (names.has(name)) continue;
      names.add(name);
      const shared = sharedDefinitions(file, name, suites);
      spans.push(...shared);
      unread.push(...shared);
    }
  }
  return { spans, names };
}
