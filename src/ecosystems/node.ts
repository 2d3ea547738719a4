import { parse as parseYaml } from 'yaml';
import { keysAt, parsed, stringsAt } from './data.ts';
import { type Ecosystem, type Folder, scriptCommands } from './ecosystem.ts';
import { ofAllRunners } from './test-runners.ts';

/** What `npm init` writes, and its like, is no test script. */
export const isPlaceholderScript = (script: string): boolean => /^\s*$|^echo\b.*no tests? specified/i.test(script);

const NPM = { name: 'npm', locks: ['package-lock.json'], test: 'npm test', pass: ' --', exec: 'npx' };
const MANAGERS = [
  { name: 'pnpm', locks: ['pnpm-lock.yaml', 'pnpm-workspace.yaml'], test: 'pnpm test', pass: '', exec: 'pnpm exec' },
  { name: 'yarn', locks: ['yarn.lock'], test: 'yarn test', pass: '', exec: 'yarn run' },
  // `bun test` is Bun's own runner, not the script.
  { name: 'bun', locks: ['bun.lock', 'bun.lockb'], test: 'bun run test', pass: '', exec: 'bunx' },
  NPM,
];

const manifestOf = (folder: Folder): unknown => parsed(JSON.parse, folder.read('package.json'));
const scriptOf = (folder: Folder, name: string): string => stringsAt(manifestOf(folder), `scripts.${name}`)[0] ?? '';

function managerOf(member: Folder): typeof NPM {
  const folder = member.workspace?.folder ?? member;
  const declared = stringsAt(manifestOf(folder), 'packageManager')[0]?.split('@')[0];
  return MANAGERS.find(({ name }) => name === declared) ?? MANAGERS.find(({ locks }) => locks.some(folder.has)) ?? NPM;
}

const TAKES_FILE = ofAllRunners('takesFile').map(({ source }) => source);
/** A runner that takes a file to run, at the end of a script. The second group is the rest of its arguments. */
const RUNNER = new RegExp(`(?:^|\\s)(${TAKES_FILE.join('|')})((?: [^&|;<>]*)?)$`);

function singleTest(folder: Folder): string | undefined {
  const [, runner, rest = ''] = RUNNER.exec(scriptOf(folder, 'test').trim()) ?? [];
  if (!runner) return undefined;
  const { test, pass, exec } = managerOf(folder);
  // A file that is added to the script's own files narrows nothing.
  const namesFiles = rest.replace(/ --?[\w-]+(=\S+| (?!tests?\b|src\b)[^-\s*][^\s*]*(?= |$))?/g, '').trim() !== '';
  if (!namesFiles) return `${test}${pass} path/to/test-file`;
  return `${/^(node|bun) /.test(runner) ? '' : `${exec} `}${runner.replace(/^vitest$/, '$& run')} path/to/test-file`;
}

export const NODE: Ecosystem = {
  name: 'Node',
  markers: [/^package\.json$/],
  test: (folder) => (isPlaceholderScript(scriptOf(folder, 'test')) ? undefined : managerOf(folder).test),
  commands(folder) {
    const { name } = managerOf(folder);
    return {
      install: !folder.workspace && `${name} install`,
      build: scriptOf(folder, 'build').trim() !== '' && `${name} run build`,
      single: singleTest(folder),
      scripts: scriptCommands(folder, `${name} run`, keysAt(manifestOf(folder), 'scripts'), ['build', 'test']),
    };
  },
  version: (folder) => stringsAt(manifestOf(folder), 'engines.node')[0],
  members: (folder) => [
    ...stringsAt(manifestOf(folder), 'workspaces.*', 'workspaces.packages.*'),
    ...stringsAt(
      parsed((text) => parseYaml(text, { logLevel: 'error' }), folder.read('pnpm-workspace.yaml')),
      'packages.*',
    ),
  ],
};
