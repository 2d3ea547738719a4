import { baseName, parsed, tablesAt } from './data.ts';

/** A named script in a manifest or a Makefile. */
export interface Task {
  name: string;
  /** Shell text. */
  script: string;
  /** Other tasks that run with it. */
  needs: string[];
  /** A program that must be among the commands for the task to run. */
  runner?: string;
}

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
  const variables = new Map([...text.matchAll(/^(\w+)[ \t]*[:?]?=(.*)/gm)].map(([, name, value]) => [name, value]));
  const expand = (part: string) => part.replace(/\$[({](\w+)[)}]/g, (_, name) => variables.get(name) ?? '');
  const rules = [...text.matchAll(/^([^\s#:=.][^#:=\n]*)::?(?![:=])([^;\n]*);?(.*(?:\n(?:[\t#].*|$))*)/gm)];
  return rules.flatMap(([, names = '', needs = '', recipe = ''], index) =>
    // The first target runs when none is named.
    [...names.trim().split(/\s+/), ...(index === 0 ? ['make'] : [])].map((name) => ({
      name,
      script: expand(recipe).replace(/^\s*[@+-]+/gm, ''),
      needs: expand(needs).match(/\S+/g) ?? [],
      runner: 'make',
    })),
  );
}
