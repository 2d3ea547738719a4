// Pins the names that other programs and stored files rely on. A name that leaves a snapshot breaks one of them.
// After adding a name, update the snapshots: npm test -- test/cli/contract -u
import { readdirSync } from 'node:fs';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect, onTestFinished, test } from 'vitest';
import { withAgent } from '../agent/support.ts';
import { hook } from '../hosts/claude/built.ts';
import { PROMISE, scriptedAgent } from '../support/agent.ts';
import { forge } from '../support/forge.ts';
import { goal, mustNot } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';

/** The path of each value in a document, as in `findings[].code`. */
function pathsIn(value, path = '') {
  const children = Array.isArray(value)
    ? value.flatMap((item) => pathsIn(item, `${path}[]`))
    : Object.entries(typeof value === 'object' ? (value ?? {}) : {}).flatMap(([key, item]) =>
        pathsIn(item, path ? `${path}.${key}` : key),
      );
  return children.length > 0 ? children : [path];
}

const keysOf = (...documents) => [...new Set(documents.flatMap((document) => pathsIn(document)))].sort();

const PROJECT = {
  ...goal('Ship the export', ['It is fixed. `run: test -f fixed`'], ['Only the export.']),
  ...mustNot('Touch the keys. `protect: keys.txt`'),
  'keys.txt': 'one\n',
  'draft.txt': 'one\n',
  'SOLOBOT.md': 'Prices are whole cents.\n',
  '.solobot/rules/text.md': '---\npaths: "*.txt"\n---\nKeep lines short.\n',
};

/** Breaks a constraint and promises too soon, pauses, and then finishes. */
const STEPS = [
  { write: { 'keys.txt': 'two\n' }, say: `<decision>Round once.</decision> ${PROMISE}` },
  '<blocked>Which currency?</blocked>',
  { write: { 'keys.txt': 'one\n', fixed: '' }, say: PROMISE },
];

const loopFlags = (box, steps = STEPS) => ['--trust', '--agent-cmd', scriptedAgent(box, steps).command];

/** Runs the commands in order, and compares the keys of each document with its snapshot. */
async function expectKeys(box, commands) {
  for (const [name, args] of Object.entries(commands)) {
    const { exit: _, ...document } = await box.json(args);
    expect.soft(keysOf(document)).toMatchSnapshot(name);
  }
}

test('the commands and their flags', async () => {
  const box = sandbox({}, { git: false });
  const help = async (...command) => (await box.cli([...command, '--help'])).stdout;
  const terms = (text, start) => [...text.matchAll(/^ {2}(\S.*?)(?: {2}|$)/gm)].map(([, term]) => term).filter(start);
  const flagsIn = (text) => terms(text, (term) => term.startsWith('-')).sort();
  const top = await help();
  const commands = terms(top.split('Commands:')[1], (term) => !term.startsWith('help'));
  const flags = { solobot: flagsIn(top) };
  for (const command of commands) flags[command] = flagsIn(await help(command.split(' ')[0]));
  expect(flags).toMatchSnapshot();
});

test('the MCP tools and their inputs', async () => {
  const box = sandbox();
  const client = new Client({ name: 'test', version: '0' });
  const server = { command: process.execPath, args: [BIN, 'mcp'], env: box.env, cwd: box.root };
  await client.connect(new StdioClientTransport(server));
  onTestFinished(() => client.close());
  const { tools } = await client.listTools();
  const inputs = ({ properties = {}, required = [] }) =>
    Object.keys(properties).map((name) => (required.includes(name) ? name : `${name}?`));
  expect(Object.fromEntries(tools.map((tool) => [tool.name, inputs(tool.inputSchema).sort()]))).toMatchSnapshot();
});

test('the keys of a loop: --json, the journal and the seal', async () => {
  const box = sandbox(PROJECT);
  box.write({ 'draft.txt': 'Not committed.\n' });
  const flags = loopFlags(box);
  await expectKeys(box, {
    'status with no loop': ['status'],
    run: ['run', 'Ship the export', '--verify', 'true', ...flags],
    status: ['status'],
    stats: ['stats'],
    check: ['check'],
    amend: ['amend', 'Keep the totals.'],
    resume: ['resume', ...flags],
    report: ['report'],
    checkpoints: ['checkpoints'],
    'show-log': ['show-log'],
    rewind: ['rewind', '0'],
  });

  const stored = readdirSync(box.path('~/.solobot/state'), { recursive: true });
  const records = (pattern) =>
    stored
      .filter((name) => pattern.test(name))
      .flatMap((name) => box.read(`~/.solobot/state/${name}`).trimEnd().split('\n'))
      .map((line) => JSON.parse(line));
  const lines = records(/journal\.ndjson$/);
  expect(keysOf(...lines)).toMatchSnapshot('journal');
  expect(keysOf(...records(/seal-\d+\.json$/))).toMatchSnapshot('seal');
});

test('the keys of --json: other ways to start and end a loop', async () => {
  const tasks = '- [ ] 1. Add the export\n';
  const box = sandbox({
    'openspec/changes/export/tasks.md': tasks,
    '.kiro/specs/import/tasks.md': tasks,
    '.solobot/commands/tidy.md': 'Tidy up.\n',
  });
  const blocked = loopFlags(box, ['<blocked>Which currency?</blocked>']);
  await expectKeys(box, {
    specs: ['specs'],
    openspec: ['openspec', 'export', ...blocked],
    pause: ['pause'],
    cancel: ['cancel'],
    kiro: ['kiro', 'import', ...blocked],
  });
  await box.cli(['cancel']);
  await expectKeys(box, { spec: ['spec', 'kiro:import', ...blocked] });
  await box.cli(['cancel']);
  await expectKeys(box, { wrap: ['wrap', '/tidy', ...loopFlags(box, [PROMISE])] });
  box.write({ 'draft.js': 'export const refund = (order) => order.total;\n' });
  await expectKeys(box, {
    'run, to a review': ['run', 'Work', '--verify', 'true', ...loopFlags(box, [{ sh: 'rm draft.js' }, PROMISE])],
    accept: ['accept'],
  });
});

test('the keys of --json: a worktree, its diff and its pull request', async () => {
  const box = sandbox(PROJECT);
  forge(box);
  await box.cli(['run', 'Ship the export', '--worktree', ...loopFlags(box, [STEPS[2]])]);
  await expectKeys(box, {
    'status with a worktree': ['status'],
    diff: ['diff', '--worktree', 'ship'],
    pr: ['pr', '--worktree', 'ship'],
    'remove-worktree': ['remove-worktree', 'ship'],
  });
});

test('the keys of --json: memory, settings and hosts', async () => {
  const box = sandbox({ ...PROJECT, 'package.json': { scripts: { test: 'true' } } });
  await expectKeys(box, {
    init: ['init', 'Ship the export'],
    log: ['log', 'Round once.'],
    remember: ['remember', 'The till closes at nine.', '--key', 'till'],
    recall: ['recall', 'till'],
    forget: ['forget', 'till'],
    code: ['code'],
    context: ['context', 'keys.txt'],
    explain: ['explain', 'keys.txt'],
    'config set': ['config', 'set', 'loop.maxIterations', '7'],
    'config get': ['config', 'get', 'loop.maxIterations'],
    'config list': ['config', 'list'],
    'config unset': ['config', 'unset', 'loop.maxIterations'],
    doctor: ['doctor'],
    trust: ['trust'],
    install: ['install', 'gemini'],
    uninstall: ['uninstall', 'gemini'],
    'an error': ['config', 'get', 'nothing'],
  });
});

test('the keys of --json: the built-in agent and its sessions', async () => {
  const { box } = await withAgent([], { files: { '.solobot/SOLOBOT.md': 'Use tabs.' } });
  await expectKeys(box, { cli: ['cli', '-p', 'What are prices in?'], 'sessions list': ['sessions'] });
  const [{ id }] = (await box.json(['sessions'])).sessions;
  await expectKeys(box, {
    'todo add': ['todo', 'Add the tax', '--session', id],
    todo: ['todo', '--session', id],
    'sessions show': ['sessions', 'show', id],
    'sessions label': ['sessions', 'label', id, 'Prices'],
    'sessions search': ['sessions', 'search', 'prices'],
    'sessions rm': ['sessions', 'rm', id],
  });
  await hook(box, 'UserPromptSubmit', { prompt: 'Work' });
  await hook(box, 'Stop', { last_assistant_message: 'Done.' });
  box.write({ 'later.txt': 'x' });
  await expectKeys(box, { 'sessions restore': ['sessions', 'restore', 'one', '--all'] });
});
