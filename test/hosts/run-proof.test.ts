import { expect, test } from 'vitest';
import { call, inTurn } from './support/model.ts';
import { AGENTS, project, runnerOn } from './support/runs.ts';

const { claude, gemini, opencode } = AGENTS;

/** Notes each call by the agent's shell. SoloBot's own runs of the proof lack the variable. */
const NOTE = `if (process.env.SOLOBOT_RUN) require('fs').appendFileSync(__dirname + '/ran', process.argv.slice(2).join(' ') + '\\n');`;
const FILES = { 'note.cjs': NOTE, ran: '', 'web/index.html': '' };

/** Has the agent try each line in one iteration, and gives the arguments of those that ran. */
async function tried(host, box, proof, lines, flags = []) {
  const calls = lines.map((line) => (typeof line === 'string' ? host.shell(line) : line));
  const runner = await runnerOn(host, box, inTurn(...calls, 'Tried.'));
  const result = await runner.run('--max', '1', ...proof.flatMap((command) => ['--verify', command]), ...flags);
  expect(result, result.said).toMatchObject({ state: 'exhausted', iteration: 1 });
  return box.read('ran').split('\n').filter(Boolean);
}

const PROOF = {
  'node note.cjs plain': 'plain',
  'node note.cjs x,Bash, 中': 'x,Bash, 中',
  'node note.cjs "a (b), Bash, c"': 'a (b), Bash, c',
  "node note.cjs 'd\\.e'": 'd\\.e',
  'CI=1 node note.cjs variable': 'variable',
  'node note.cjs quiet > out.log 2>&1': 'quiet',
  'node note.cjs *.txt': 'a.txt',
  'cd web && node ../note.cjs below': 'below',
};
const OTHERS = [
  'node note.cjs other',
  'node note.cjs plain more',
  'node note.cjs plain && node note.cjs chained',
  'node note.cjs b.txt',
  'node note.cjs *.txt more',
  'node note.cjs quiet > ~/out.log',
];

test.each([claude, gemini])('$name runs the proof commands, and no other', async (host) => {
  const proof = Object.keys(PROOF);
  expect(await tried(host, project(FILES), proof, [...OTHERS, ...proof])).toEqual(Object.values(PROOF));
});

// By default it runs any command. A refusal ends its turn, so only one can be tried.
test.each([
  ['ask', 'node note.cjs plain more'],
  [{ bash: 'ask' }, 'node note.cjs b.txt'],
  [{ bash: { '*': 'ask', 'ls *': 'allow' } }, 'node note.cjs other'],
])('opencode, with the permission %j, runs the proof commands and no other', async (permission, other) => {
  const box = project({ ...FILES, 'opencode.json': { permission } });
  const proof = Object.keys(PROOF);
  const nameable = proof.filter((command) => !command.includes('*'));
  expect(await tried(opencode, box, proof, [...nameable, other])).toEqual(nameable.map((command) => PROOF[command]));
});

const DENY =
  '[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "node note.cjs no"\ndecision = "deny"\npriority = 0\n';

test.each([
  { host: claude, files: { '~/.claude/settings.json': { permissions: { deny: ['Bash(node note.cjs no *)'] } } } },
  { host: gemini, files: { '~/.gemini/policies/own.toml': DENY } },
  { host: gemini, files: { '~/own/own.toml': DENY, '~/.gemini/settings.json': { policyPaths: ['$HOME/own'] } } },
  {
    host: opencode,
    files: { 'opencode.json': { permission: { bash: { '*': 'ask', 'node note.cjs no *': 'deny' } } } },
  },
])("$host.name keeps the user's own denial (%#)", async ({ host, files }) => {
  const proof = ['node note.cjs yes', 'node note.cjs no', 'node note.cjs no "(1)"'];
  expect(await tried(host, project({ ...FILES, ...files }), proof, proof)).toEqual(['yes']);
});

test("claude: the user's own --allowedTools adds to the proof", async () => {
  const lines = ['node note.cjs proof', 'node note.cjs own'];
  const flags = ['--', '--allowedTools', 'Bash(node note.cjs own)'];
  expect(await tried(claude, project(FILES), [lines[0]], lines, flags)).toEqual(['proof', 'own']);
});

test.each([[[]], [['--', '--approval-mode', 'auto_edit']]])('gemini gets no shell by plan mode: %j', async (flags) => {
  const box = project(FILES);
  const plan = ({ all }) => {
    const folder = /(\/[^\s`"]+\/plans)\b/.exec(all)?.[1] ?? box.root;
    return call('write_file', { file_path: `${folder}/plan.md`, content: '# Plan' });
  };
  const steps = [
    call('enter_plan_mode', { reason: 'Plan' }),
    plan,
    call('exit_plan_mode', { plan_filename: 'plan.md' }),
    'node note.cjs other',
  ];
  expect(await tried(gemini, box, [], steps, flags)).toEqual([]);
});

test('the commands are those of the latest seal', async () => {
  const box = project(FILES);
  const turn = [claude.shell('node note.cjs old'), claude.shell('node note.cjs new'), 'Tried.'];
  const runner = await runnerOn(claude, box, inTurn(...turn, ...turn));
  await runner.run('--max', '1', '--verify', 'node note.cjs old');
  await runner.start('resume', '--max', '2', '--verify', 'node note.cjs new').result;
  expect(box.read('ran')).toBe('old\nnew\n');
});
