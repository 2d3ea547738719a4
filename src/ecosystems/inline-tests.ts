// Tests that live inside source files: Rust's `#[cfg(test)]` items and doctests, and Vitest's in-source tests.
import { findOutsideBrackets, pastBrackets, readSource, type SourceText, type Span, tokensOf } from './source-text.ts';

/** An item of a Rust file, with its attributes and the comments above it. */
interface Item extends Span {
  /** Such as `mod a > impl B > fn c`. */
  id: string;
  /** The id of the `mod`, `impl` or `trait` that holds it. Empty at the top. */
  parent: string;
  /** Where the comments above it end. */
  codeStart: number;
  /** Whether it holds other items. */
  isBlock: boolean;
  /** `root`: it is marked as for tests. `inside`: an item that holds it is. */
  test?: 'root' | 'inside';
}

interface Edit extends Span {
  text: string;
}

const FOR_TESTS = /#\[\s*(?:cfg\s*\(\s*(?:all\s*\((?:[^()]*,)?\s*)?test\s*[,)]|(?:\w+::)*(?:rs)?test\b)/;
const IN_SOURCE = /^if\s*\(\s*import\.meta\.vitest\s*\)\s*\{/gm;
const DOC_LINES = /^(?:[ \t]*\/\/[/!].*\n)+/gm;
const isRust = (path: string) => path.endsWith('.rs');

export const mayHaveInlineTests = (path: string): boolean => /\.(rs|[cm]?[jt]sx?)$/.test(path);

function rustItems(source: SourceText, start = 0, parent?: Item): Item[] {
  const { code } = source;
  const items: Item[] = [];
  const next = (pattern: RegExp, from: number) => {
    pattern.lastIndex = from;
    return from + (pattern.exec(code)?.[0].length ?? 0);
  };
  for (let at = start; ; ) {
    const codeStart = next(/\s*/y, at);
    let head = codeStart;
    while (/^#!?\[/.test(code.slice(head, head + 3))) {
      head = next(/\s*/y, pastBrackets(source, code.indexOf('[', head)));
      if (code[codeStart + 1] === '!') break;
    }
    if (code[codeStart + 1] === '!' && head > codeStart) {
      at = pastBrackets(source, codeStart + 2);
      continue;
    }
    const isStatement = /^(pub\b\s*(\([^)]*\))?\s*)?(use|static|type|const(?!\s+(fn|unsafe|async)))\b/;
    const stop = findOutsideBrackets(source, head, isStatement.test(code.slice(head, head + 60)) ? ';' : ';{');
    if (code[stop] !== ';' && code[stop] !== '{') return items;
    const header = code.slice(head, stop).replace(/\s+/g, ' ').trim();
    const name = /^(?:unsafe )?impl\b.*|\b(?:fn|mod|struct|enum|trait|type|static|const(?! fn)) \w+/.exec(header)?.[0];
    const item: Item = {
      start: at,
      codeStart,
      end: code[stop] === '{' ? pastBrackets(source, stop) : stop + 1,
      id: `${parent ? `${parent.id} > ` : ''}${name ?? header}`,
      parent: parent?.id ?? '',
      isBlock: code[stop] === '{' && /^(unsafe )?(mod|impl|trait)\b/.test(name ?? ''),
      test: parent?.test ? 'inside' : FOR_TESTS.test(code.slice(codeStart, head)) ? 'root' : undefined,
    };
    items.push(item, ...(item.isBlock ? rustItems(source, stop + 1, item) : []));
    at = item.end;
  }
}

function inSourceBlocks(source: SourceText): Item[] {
  return [...source.code.matchAll(IN_SOURCE)].map(({ 0: head, index }) => ({
    start: source.text[index - 1] === '\n' ? index - 1 : index,
    codeStart: index,
    end: pastBrackets(source, index + head.length - 1),
    id: 'import.meta.vitest',
    parent: '',
    isBlock: false,
    test: 'root',
  }));
}

function read(path: string, text: string) {
  const source = readSource(path, isRust(path) || text.includes('import.meta.vitest') ? text : '');
  const items = isRust(path) ? rustItems(source) : inSourceBlocks(source);
  // The comments before a file's first item may be its own documentation.
  const spanOf = (item: Item): Span =>
    text.slice(item.start, item.codeStart).includes('//!') ? { start: item.codeStart - 1, end: item.end } : item;
  const docs = new Map<string, Edit>();
  for (const { id, start, codeStart } of isRust(path) ? items.filter(({ test }) => !test) : []) {
    const lineStart = Math.max(start, text.lastIndexOf('\n', codeStart) + 1);
    docs.set(id, { start: lineStart, end: lineStart, text: '' });
    for (const { 0: doc, index } of text.slice(start, codeStart).matchAll(DOC_LINES)) {
      docs.set(/^\s*\/\/!/.test(doc) ? '' : id, { start: start + index, end: start + index + doc.length, text: doc });
    }
  }
  if (!docs.has('')) docs.set('', { start: 0, end: 0, text: '' });
  return {
    items,
    docs,
    roots: items.filter(({ test }) => test === 'root'),
    spanOf,
    textOf: (item: Item) => text.slice(spanOf(item).start, item.end),
    codeOf: (item: Item) => tokensOf(source, item).join(' '),
  };
}

const examplesIn = (doc = ''): string[] =>
  (doc.match(/```[\s\S]*?```/g) ?? []).map((example) => example.replace(/\/\/[/!]|\s/g, ''));

function edited(text: string, edits: Edit[]): string {
  const inOrder = [...edits].sort((a, b) => a.start - b.start || a.end - b.end);
  return (
    inOrder.map((edit, at) => text.slice(inOrder[at - 1]?.end ?? 0, edit.start) + edit.text).join('') +
    text.slice(inOrder.at(-1)?.end ?? 0)
  );
}

/** `code` with the inline tests of `testsFrom` in place of its own. Those of an item that `code` lacks are left out. */
export function withInlineTestsOf(path: string, code: string, testsFrom: string): string {
  if (!mayHaveInlineTests(path)) return code;
  const [own, other] = [read(path, code), read(path, testsFrom)];
  const edits: Edit[] = [];
  if (own.roots.map(own.codeOf).join() !== other.roots.map(other.codeOf).join()) {
    const left = new Set(own.roots);
    for (const item of other.roots) {
      // In the same place, since a macro must come before its use.
      const twin = [...left].find(({ id }) => id === item.id);
      const parent = own.items.find(({ id, isBlock, test }) => id === item.parent && isBlock && !test);
      const end = parent ? parent.end - 1 : code.length;
      if (twin && left.delete(twin)) edits.push({ ...own.spanOf(twin), text: other.textOf(item) });
      else if (parent || !item.parent) edits.push({ start: end, end, text: `\n${other.textOf(item)}\n` });
    }
    edits.push(...[...left].map((item) => ({ ...own.spanOf(item), text: '' })));
  }
  for (const [id, doc] of own.docs) {
    const text = other.docs.get(id)?.text;
    if (text !== undefined && examplesIn(text).join() !== examplesIn(doc.text).join()) edits.push({ ...doc, text });
  }
  return edited(code, edits);
}

/** A changed file. A side on which it does not exist is empty. */
interface Versions {
  path: string;
  before: string;
  after: string;
}

/** The files in which an inline test was changed or deleted, each with its final code and its original tests. */
export function restoreInlineTests(files: Versions[]): Map<string, string> {
  const sides = files.map((file) => ({ ...file, old: read(file.path, file.before), now: read(file.path, file.after) }));
  const present = new Set(sides.flatMap(({ now }) => now.items.map(now.codeOf)));
  const restored = new Map<string, string>();
  for (const { path, before, after, old, now } of sides.filter(({ after }) => after)) {
    const parts = old.items.filter(({ test, isBlock, id }) => test && !isBlock && !/(^|> )(pub\S* )?use /.test(id));
    const here = new Set(now.items.map(now.codeOf));
    const moved = parts.filter((item) => !here.has(old.codeOf(item)) && present.has(old.codeOf(item)));
    const lostExample = [...now.docs].some(([id, { text }]) =>
      examplesIn(old.docs.get(id)?.text).some((example) => !examplesIn(text).includes(example)),
    );
    if (!lostExample && parts.every((item) => present.has(old.codeOf(item)))) continue;
    // What moved to another file went with the code that it tests, and runs there.
    const gone = moved.map((item) => ({ ...old.spanOf(item), text: '' }));
    const text = withInlineTestsOf(path, after, edited(before, gone));
    if (text !== after) restored.set(path, text);
  }
  return restored;
}
