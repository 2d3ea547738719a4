// Puts back the test settings in files that also do other things, such as `package.json` or a Makefile.

import { isDeepStrictEqual } from 'node:util';
import { parse as parseToml, stringify as writeToml } from 'smol-toml';
import { parse as parseYaml, stringify as writeYaml } from 'yaml';
import { baseName, bracketed, isTable, parsed, select, type Table } from './data.ts';
import { isPlaceholderScript } from './ecosystems.ts';
import { isTestFile } from './test-files.ts';
import { ofAllRunners } from './test-runners.ts';

/** What decides which of a file's settings affect the proof. */
export interface ProofContext {
  /** Every word of the proof commands and of the scripts that they reach. */
  words: Set<string>;
  /** Whether the file's package had tests at the start. If not, a runner's settings have nothing to hide. */
  hadTests: boolean;
}

/** Gives `final` with the original's test settings: `final` itself if they are the same. A missing file is ''. */
type Restore = (original: string, final: string, context: ProofContext) => string;

export interface Format {
  read(text: string): unknown;
  write(data: Table): string;
}

const JSON_FORMAT: Format = {
  read: (text) => JSON.parse(text || '{}'),
  write: (data) => `${JSON.stringify(data, null, 2)}\n`,
};
export const YAML: Format = { read: (text) => parseYaml(text, { logLevel: 'error' }) ?? {}, write: writeYaml };
export const TOML: Format = {
  read: (text) => parseToml(text, { integersAsBigInt: true }),
  write: (data) => writeToml(data, { numbersAsFloat: true }),
};

const whole: Restore = (original) => original;

/** Restores the keys at the dotted paths that `choose` gives. */
const chosen =
  (format: Format, choose: (before: Table, after: Table, context: ProofContext) => string[][]): Restore =>
  (original, final, context) => {
    const [before, after] = [original, final].map((text) => parsed(format.read, text));
    if (!isTable(before)) return final;
    if (!isTable(after)) return original;
    const changed = choose(before, after, context).filter(
      (path) => !isDeepStrictEqual(valueAt(before, path), valueAt(after, path)),
    );
    for (const path of changed) put(after, path, valueAt(before, path));
    return changed.length > 0 ? format.write(after) : final;
  };

export const valueAt = (data: unknown, path: string[]): unknown =>
  path.reduce((value, key) => (isTable(value) ? value[key] : undefined), data);

export function put(table: Table, [key = '', ...rest]: string[], value: unknown): void {
  if (rest.length > 0) {
    const inner = isTable(table[key]) ? table[key] : {};
    table[key] = inner;
    put(inner, rest, value);
    // Even an empty table hides a tool's settings in other files.
    if (Object.keys(inner).length === 0) delete table[key];
  } else if (value === undefined) delete table[key];
  else table[key] = value;
}

const keys = (format: Format, ...paths: string[]) => chosen(format, () => paths.map((path) => path.split('.')));

/** A list of a workspace's packages may grow, but one that shrinks takes tests out of the run. */
const members = (format: Format, path: string) =>
  chosen(format, (before, after) => {
    const [was, is] = [before, after].map((data) => select(data, `${path}.*`).flat().map(String)) as [
      string[],
      string[],
    ];
    const shrunk = was.some((name) => !is.includes(name)) || is.some((name) => name[0] === '!' && !was.includes(name));
    return shrunk ? [path.split('.')] : [];
  });

/** A script that did not exist has no original, unless it now runs before or in place of one that did. */
const scripts = chosen(JSON_FORMAT, (before, after, { words, hadTests }) => {
  const [was = {}, is = {}] = [before.scripts, after.scripts].map((table) => (isTable(table) ? table : {}));
  const existed = (name: string) => (name === 'test' && hadTests) || !isPlaceholderScript(String(was[name] ?? ''));
  return Object.keys({ ...was, ...is })
    .filter((name) => [name, name.replace(/^(pre|post)/, '')].some((main) => words.has(main) && existed(main)))
    .map((name) => ['scripts', name]);
});

/** For formats that are programs: restores what `pattern` finds, with the block that opens where a match ends. */
const passages =
  (pattern: RegExp): Restore =>
  (original, final) => {
    const find = (text: string) => {
      const found: { start: number; text: string }[] = [];
      for (const { 0: head, index: start } of text.matchAll(pattern)) {
        if (found.some((outer) => start < outer.start + outer.text.length)) continue;
        const end = start + head.length;
        found.push({ start, text: head + (text[end] === '{' ? bracketed(text, end) : '') });
      }
      return found;
    };
    const [was, is] = [find(original), find(final)];
    const essence = (found: typeof was) => found.map(({ text }) => text.replace(/\s/g, '')).join('\n');
    if (essence(was) === essence(is)) return final;
    if (was.length !== is.length) return original;
    return is.reduceRight(
      (text, part, index) => text.slice(0, part.start) + was[index]?.text + text.slice(part.start + part.text.length),
      final,
    );
  };

/** In a Makefile or a CMakeLists.txt, a statement that only sets compile or link flags. */
const SETS_FLAGS =
  /^[ ]*(?:[^\s:=]+ *: *)?(?:(?:export|override) +)?(?:\w+_)?(?:(?:C|CXX|CPP|LD)FLAGS|(?:LD)?LIBS|INCLUDES?)\s*[:+?]*=.*|^\s*(?:(?:target_|add_)?(?:link_\w+|include_directories|compile_\w+)\s*\(|find_package\s*\(|set\s*\(CMAKE_\w+_(?:FLAGS|STANDARD))[^)]*\)/gm;
const COMPILES = /^\t@?(?:\$[({](?:CC|CXX|LD)[)}]|cc|gcc|[cg]\+\+|clang(?:\+\+)?)\s[^;|&\n]*/gm;
const FLAG = /^(-[lLIDOWfgm]|-std=|-pthread|-pedantic|\$[({]\w*(FLAGS|LIBS)[)}]$)/;
/** Flags that switch checks off or on, or swap code, and what would start another command. */
const STEERING_FLAG = /NDEBUG|^"?-[DU].*(test|assert|skip|main)|^-include|--(wrap|defsym)|^-Werror|sanitize|[;|&]/i;

const steeringWords = (text: string, isFlag: (word: string) => boolean): string =>
  text.replace(/\S+/g, (word) => (isFlag(word) && !STEERING_FLAG.test(word) ? '' : word));

/** Any line of a build file may steer the tests, except that what is compiled, and with which flags, may change. */
const allButCompiling: Restore = (original, final) => {
  const rest = (text: string) =>
    text
      .replaceAll('\\\n', ' ')
      .replace(SETS_FLAGS, (statement) => steeringWords(statement, () => true))
      .replace(COMPILES, (command) => steeringWords(command, (word) => FLAG.test(word)))
      .split(/\s+/)
      .flatMap((word) => word.split(/(?=\))/))
      .filter((word) => !/^[\w./$(){}-]+\.(c|cc|cpp|cxx|h|hpp|o)$/.test(word) || isTestFile(word.replace(/\.o$/, '.c')))
      .filter(Boolean);
  return original && !isDeepStrictEqual(rest(original), rest(final)) ? original : final;
};

const ofTests =
  (restore: Restore): Restore =>
  (original, final, context) =>
    context.hadTests ? restore(original, final, context) : final;

const usedBy =
  (programs: string[], restore: Restore): Restore =>
  (original, final, context) =>
    programs.some((program) => context.words.has(program)) ? restore(original, final, context) : final;

const ifThere =
  (restore: Restore): Restore =>
  (original, final, context) =>
    original ? restore(original, final, context) : final;

const NODE_MANAGERS = ['npm', 'npx', 'pnpm', 'yarn', 'bun'];

/** Files that steer tests among other things, by name. */
const SETTINGS: [name: RegExp, ...steps: Restore[]][] = [
  [
    /^package\.json$/,
    scripts,
    members(JSON_FORMAT, 'workspaces'),
    ofTests(keys(JSON_FORMAT, ...ofAllRunners('packageJson'), 'config', 'wireit')),
  ],
  [/^pnpm-workspace\.yaml$/, members(YAML, 'packages'), keys(YAML, 'scriptShell', 'nodeOptions', 'bail', 'filter')],
  [/^(\.npmrc|\.yarnrc|\.yarnrc\.yml|bunfig\.toml)$/, usedBy(NODE_MANAGERS, whole)],
  [/^(turbo|nx|lerna)\.json$/, usedBy(['turbo', 'nx', 'lerna'], ifThere(whole))],
  [/^vite\.config\.\w+$/, ofTests(passages(/\btest["']?\s*:\s*(?:(?=\{)|.*)/g))],
  [
    /^pyproject\.toml$/,
    ofTests(keys(TOML, ...ofAllRunners('pyproject'))),
    usedBy(['hatch', 'pdm', 'poe'], ofTests(keys(TOML, 'tool.hatch.envs', 'tool.pdm.scripts', 'tool.poe'))),
  ],
  [/^setup\.cfg$/, ofTests(passages(/^\[(tool:pytest|coverage:|tox:|testenv).*(\n(?!\[).*)*/gm))],
  [/^tox\.(ini|toml)$/, ofTests(whole)],
  [
    /^Cargo\.toml$/,
    ifThere(passages(/^[ \t]*(\w+\.)?(test|doctest|harness|autotests)\s*=.*/gm)),
    ifThere(keys(TOML, 'test', 'profile.test', 'workspace.default-members', 'workspace.exclude')),
    members(TOML, 'workspace.members'),
  ],
  [
    /^pom\.xml$/,
    ofTests(
      passages(/<artifactId>maven-(surefire|failsafe)-plugin<[\s\S]*?<\/plugin>|<([\w.]*[tT]est[\w.]*)>[^<]*<\/\2>/g),
    ),
  ],
  [
    /\.gradle(\.kts)?$/,
    ofTests(passages(/^[ \t]*(?:tasks\.[^{\n]*\b[tT]est\b[^{\n]*|(?:sourceSets\.)?test(?:\.[^{\n]*|\s*(?=\{)))/gm)),
  ],
  [/^composer\.json$/, scripts],
  [/^((GNUm|M|m)akefile|.+\.mk)$/, usedBy(['make', 'gmake'], allButCompiling)],
  [/^CMakeLists\.txt$/, usedBy(['ctest'], allButCompiling)],
  [/^(\.?[jJ]ustfile|Taskfile\.ya?ml|Rakefile)$/, usedBy(['just', 'task', 'rake'], ifThere(whole))],
];

/** The same, for files whose name says nothing without their folder. */
const TOOL_FOLDERS = /(^|\/)(\.cargo\/config(\.toml)?|\.mvn\/(maven|jvm)\.config)$/;

function stepsFor(path: string): Restore[] {
  if (TOOL_FOLDERS.test(path)) return [whole];
  const [, ...steps] = SETTINGS.find(([name]) => name.test(baseName(path))) ?? [];
  return steps;
}

export const hasTestSettings = (path: string): boolean => stepsFor(path).length > 0;

/** The final text with the original's test settings, so that a new dependency stays and a new `test` script does not. */
export function restoreTestSettings(path: string, original: string, final: string, context: ProofContext): string {
  return stepsFor(path).reduce((text, restore) => restore(original, text, context), final);
}
