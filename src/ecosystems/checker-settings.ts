// Puts back a checker's settings, and keeps the changes that honest work needs.

import { posix } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, modify, parse as parseJsonc } from 'jsonc-parser';
import { type Checker, TYPESCRIPT } from './checkers.ts';
import { baseName, isTable, parsed, type Table } from './data.ts';
import { type Format, put, TOML, valueAt, YAML } from './test-settings.ts';

const JSONC: Pick<Format, 'read'> = { read: (text) => parseJsonc(text || '{}') };

const INI: Format = {
  read(text) {
    const sections = text.matchAll(/^\[(.+)\].*((?:\n(?!\[).*)*)/gm);
    const options = (body: string) => body.matchAll(/^([^\s#;=:][^=:\n]*?)[ \t]*[=:](.*(?:\n(?=\s|[#;]).*)*)/gm);
    const table = (body = '') => Object.fromEntries([...options(body)].map(([, key, value]) => [key, value?.trim()]));
    return Object.fromEntries([...sections].map(([, name, body]) => [name, table(body)]));
  },
  write: (data) =>
    Object.entries(data)
      .flatMap(([name, table]) => [`[${name}]`, ...Object.entries(table as Table).map((pair) => pair.join(' = ')), ''])
      .join('\n'),
};

/** A file of any other kind is put back whole. */
const FORMATS: [name: RegExp, format: Format | typeof JSONC][] = [
  [/\.jsonc?$/, JSONC],
  [/\.toml$/, TOML],
  [/\.ya?ml$/, YAML],
  [/\.(ini|cfg)$|pylintrc$/, INI],
];

/** The compiler options of TypeScript that are strict when on, and those that are strict when off. */
const STRICT_OFF =
  /^(noCheck|noResolve|noStrictGenericChecks|noImplicitUseStrict|skip\w*LibCheck|suppress\w+|allowUn(reachable|used)\w+|allowUmdGlobalAccess)$/;
const STRICT_ON =
  /^(strict\w*|alwaysStrict|no(Implicit|Un|Fallthrough|Property)\w+|exactOptional\w+|useUnknown\w+|checkJs|allowJs|isolated\w+|verbatim\w+|erasable\w+|forceConsistent\w+)$/;

/** Lists of what is checked. */
const CHECKED = /^(files|includes?|packages|modules|references)$/;

const listOf = (value: unknown): unknown[] =>
  typeof value === 'string' ? value.split(/[\s,]+/).filter(Boolean) : [value ?? []].flat();
const missingFrom = (list: unknown, items: unknown) =>
  listOf(items).filter((item) => !listOf(list).some((other) => isDeepStrictEqual(item, other)));

/** The value that a key of a `tsconfig.json` has in the replay. Most only say how to build. */
function typescriptValue(key: string, was: unknown, is: unknown): unknown {
  if (STRICT_OFF.test(key)) return is === false ? is : was;
  if (STRICT_ON.test(key)) return is === true ? is : was;
  if (key === 'extends') return missingFrom(is, was).length > 0 ? was : is;
  if (key === 'exclude') return missingFrom(was, is).length > 0 ? was : is;
  return CHECKED.test(key) ? was : is;
}

/** A list of what is checked may grow, and lose what is gone. Undefined if the change is of another kind. */
function grown(was: unknown, is: unknown, exists: (entry: string) => boolean): unknown {
  if (was === undefined || is === undefined || missingFrom(was, is).some((item) => `${item}`.startsWith('!')))
    return undefined;
  const lost = missingFrom(is, was).filter((item) => exists(String(isTable(item) ? item.path : item)));
  if (lost.length === 0) return is;
  return Array.isArray(is) ? [...lost, ...is] : [...lost, is].join(', ');
}

const leavesOf = (value: unknown, path: string[] = []): string[][] =>
  isTable(value) && (path.length === 0 || Object.keys(value).length > 0)
    ? Object.entries(value).flatMap(([key, inner]) => leavesOf(inner, [...path, key]))
    : [path];

/** The keys that a checker reads in a file that is not its own. */
export const sectionOf = ({ sections = [] }: Checker, path: string): RegExp | undefined =>
  sections.find(([name]) => name.test(baseName(path)))?.[1];

export interface SettingsChange {
  path: string;
  /** A missing file is ''. */
  original: string;
  final: string;
  finalPaths: Set<string>;
}

/** `final` with the checker's original settings: `final` itself if none of those that matter differ. */
export function restoreCheckerSettings(checker: Checker, change: SettingsChange): string {
  const { path, original, final, finalPaths } = change;
  const section = sectionOf(checker, path);
  const format = FORMATS.find(([name]) => name.test(path))?.[1];
  // A linter's new file hides the one above it, whatever it holds.
  if (!format || (!section && (!final || (!original && checker !== TYPESCRIPT)))) return original;
  const [before, after] = [original, final].map((text) => parsed(format.read, text));
  if (!isTable(before) || !isTable(after)) return section ? final : original;

  const exists = (entry: string) => {
    const place = posix.join(posix.dirname(path), entry.replace(/[^/]*[*?].*/, ''), '/').replace(/^\.\//, '');
    // A name with neither slash nor extension may be that of a module.
    const isModule = checker !== TYPESCRIPT && !/\/|\.\w{1,3}$/.test(entry);
    return isModule || [...finalPaths].some((file) => `${file}/`.startsWith(place));
  };
  const wanted = (keys: string[]) => {
    const [key = '', dotted, was, is] = [keys.at(-1), keys.join('.'), valueAt(before, keys), valueAt(after, keys)];
    if (isDeepStrictEqual(was, is) || section?.test(dotted) === false || checker.describes?.test(dotted)) return is;
    const longer = CHECKED.test(key) ? grown(was, is, exists) : undefined;
    if (checker !== TYPESCRIPT) return longer ?? was;
    if (keys.length > (keys[0] === 'compilerOptions' ? 2 : 1)) return is;
    // A first `references` adds to what is checked, and so does a first `files` beside `include`.
    const adds = was === undefined && (key === 'references' || (CHECKED.test(key) && (before.files ?? before.include)));
    return adds ? is : (longer ?? typescriptValue(key, was, is));
  };
  const edits = [...leavesOf(after), ...leavesOf(before)]
    .filter((keys) => !isTable(valueAt(after, keys)) || !isTable(valueAt(before, keys)))
    .map((keys) => ({ keys, value: wanted(keys) }))
    .filter(({ keys, value }) => !isDeepStrictEqual(value, valueAt(after, keys)));
  if (edits.length === 0) return final;
  for (const { keys, value } of edits) put(after, keys, value);
  if (isDeepStrictEqual(before, after)) return original;
  if ('write' in format) return format.write(after);
  return edits.reduce((text, { keys, value }) => editJson(text, keys, value), final);
}

/** Keeps the layout, since a formatter may be among the commands. */
function editJson(text: string, keys: string[], value: unknown): string {
  const current = valueAt(JSONC.read(text), keys);
  if (isDeepStrictEqual(current, value)) return text;
  const indent = /^[ \t]+/m.exec(text)?.[0] ?? '  ';
  const formattingOptions = { insertSpaces: indent[0] === ' ', tabSize: indent.length, keepLines: true };
  return applyEdits(text, modify(text, keys, value, current === undefined ? { formattingOptions } : {}));
}

const REFERENCE =
  /\b(?:extends?|inherit_from|from|require|import)\b["']?\s*[:=(]?\s*(\[[^\]]*\]|(?:-[ \t].*\s*)+|\S+)/g;

/** The names of the files and packages that a settings file builds on. */
export const namesExtendedBy = (text: string): string[] =>
  [...text.matchAll(REFERENCE)].flatMap(([, names]) => names?.match(/[\w@.][\w@./-]*/g) ?? []);
