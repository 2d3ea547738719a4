import { baseName, parsed, tablesAt } from './data.ts';

/** A named script in a manifest or a Makefile. */
export interface Task {
  name: string;
  /** Shell text. */
  script: string;
  /** Other tasks that run with it. */
  needs: string[];
  /** Whether it is a target of a Makefile, which runs only if `make` or another target asks for it. */
  isTarget?: boolean;
}

/** The name of what a bare `make` runs. */
const DEFAULT_TARGET = '.DEFAULT_GOAL';

const TASK_FILES: [name: RegExp, read: (text: string) => Task[]][] = [
  [/^(package|composer)\.json$/, scripts],
  [/^(GNUm|M|m)akefile$/, targets],
];

const readerOf = (path: string) => TASK_FILES.find(([name]) => name.test(baseName(path)))?.[1];

export const isTaskFile = (path: string): boolean => readerOf(path) !== undefined;

export const tasksIn = (path: string, text: string): Task[] => readerOf(path)?.(text) ?? [];

function scripts(text: string): Task[] {
  return tablesAt(parsed(JSON.parse, text), 'scripts')
    .flatMap(Object.entries)
    .map(([name, script]) => ({ name, script: [script].flat().join('\n'), needs: [`pre${name}`, `post${name}`] }));
}

function targets(makefile: string): Task[] {
  const text = makefile.replaceAll('\\\n', ' ');
  const assignments = [...text.matchAll(/^(?:export +)?([\w.]+)[ \t]*[:?]*=(.*)/gm)];
  const variables = new Map([
    ['MAKE', 'make'],
    ['HOME', '$HOME'],
    ...assignments.map(([, name = '', value = '']) => [name, value.trim()] as const),
  ]);
  const expand = (part: string, outer: string[] = []): string =>
    part.replace(/\$[({](\w+)[)}]/g, (_, name) =>
      outer.includes(name) ? '' : expand(variables.get(name) ?? '', [...outer, name]),
    );
  const rules = [...text.matchAll(/^([^\s#:=.][^#:=\n]*)::?(?![:=])([^;\n]*);?(.*(?:\n(?:[\t#].*|$))*)/gm)];
  const named = rules.flatMap(([, names = '', needs = '', recipe = '']) =>
    (expand(names).match(/\S+/g) ?? []).map((name) => ({
      name,
      script: expand(recipe).replace(/^\s*[@+-]+/gm, ''),
      needs: expand(needs.replace(/#.*/, '')).match(/\S+/g) ?? [],
      isTarget: true,
    })),
  );
  const first = expand(variables.get(DEFAULT_TARGET) ?? '') || named.find(({ name }) => !name.includes('%'))?.name;
  return first ? [...named, { name: DEFAULT_TARGET, script: '', needs: [first], isTarget: true }] : named;
}

/** What a command asks of `make`, and the folder that `-C` names. Undefined for any other command. */
export function makeCall(words: string[]): { folder: string; targets: string[] } | undefined {
  const start = words.findIndex((word) => /^(g?make|\$\{?MAKE\}?)$/.test(baseName(word)));
  if (start < 0) return undefined;
  const args = words.slice(start + 1).flatMap((word) => /^(-C|--directory(?==))=?(.+)/.exec(word)?.slice(1) ?? word);
  const isValue = (index: number) => /^(-[CfIoW]|--(directory|file|makefile))$/.test(args[index - 1] ?? '');
  const named = args.filter((word, index) => !/^-|=|^\d+$|^\$/.test(word) && !isValue(index));
  return {
    folder: args.find((_, index) => /^(-C|--directory)$/.test(args[index - 1] ?? '')) ?? '.',
    targets: named.length > 0 ? named : [DEFAULT_TARGET],
  };
}
