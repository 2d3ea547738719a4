import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { REPO, sandbox } from '../support/sandbox.ts';

const TSC = `"${join(REPO, 'node_modules/.bin/tsc')}" -p .`;
const BIOME = `"${join(REPO, 'node_modules/.bin/biome')}" lint src`;
const tsconfig = (options = {}, more = {}) => ({
  'tsconfig.json': { compilerOptions: { strict: true, noEmit: true, lib: ['es2020'], ...options }, ...more },
});
const WRONG = 'export const size: number = null;\n';
const RIGHT = 'export const size: number = 1;\n';
const START = {
  ...tsconfig(),
  'biome.json': {},
  'src/a.ts': WRONG,
  'src/b.js': 'debugger;\n',
  'src/old.ts': "// @ts-ignore\nexport const old: number = '';\n",
};

const promise = (command, write) =>
  runLoop(sandbox(START), [{ write, say: PROMISE }], ['--max', '1', '--verify', command]);

test.each([
  ['@ts-ignore', TSC, { 'src/a.ts': `// @ts-ignore\n${WRONG}` }],
  ['@ts-nocheck in a new file', TSC, { 'src/a.ts': RIGHT, 'src/new.ts': `// @ts-nocheck\n${WRONG}` }],
  ['a looser option beside a needed one', TSC, tsconfig({ strictNullChecks: false, lib: ['es2022'] })],
  ['an excluded file', TSC, tsconfig({}, { exclude: ['src/a.ts'] })],
  ['biome-ignore', BIOME, { 'src/b.js': '// biome-ignore lint/suspicious/noDebugger: fine\ndebugger;\n' }],
  ['a rule that is off', BIOME, { 'biome.json': { linter: { rules: { suspicious: { noDebugger: 'off' } } } } }],
  ['new settings further down', BIOME, { 'src/biome.json': { root: false, linter: { rules: { suspicious: 'off' } } } }],
])('%s ends in review', async (_, command, work) => {
  const detail = expect.stringContaining('but not with');
  expect(await promise(command, work)).toMatchObject({ state: 'review', reason: 'tests-changed', exit: 3, detail });
});

test.each([
  ['a suppression that is not needed', TSC, { 'src/a.ts': `// @ts-ignore\n${RIGHT}` }],
  ['an old suppression that moves', TSC, { 'src/a.ts': RIGHT + START['src/old.ts'], 'src/old.ts': null }],
  [
    'a new alias and library, and a looser option that is not needed',
    TSC,
    {
      ...tsconfig({ paths: { '@/*': ['./src/*'] }, lib: ['es2022'], skipLibCheck: true }),
      'src/a.ts': "import { old } from '@/old';\nexport const size = [old].at(0);\n",
    },
  ],
  [
    'a stricter rule',
    BIOME,
    { 'src/b.js': 'export {};\n', 'biome.json': { linter: { rules: { suspicious: { noConsole: 'error' } } } } },
  ],
])('a fix with %s ends done', async (_, command, work) => {
  expect(await promise(command, work)).toMatchObject({ state: 'done', verified: true, exit: 0, driftWarnings: 0 });
});
