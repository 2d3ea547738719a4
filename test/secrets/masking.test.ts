import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { maskSecrets } from '../../src/config/redact.ts';
import { hook, slash } from '../hosts/claude/built.ts';
import { FINISH, PROMISE, runLoop, scriptedAgent } from '../support/agent.ts';
import { REPO, sandbox } from '../support/sandbox.ts';

// All made up. They are put together here, so that no scanner takes this file for a leak.
const BODY = 'Zq7Lm2Xv9Rt4_Bn6Kc1Wd8Hy3Fp5Gs0Ja';
const KEY = ['sk', 'ant', 'api03', BODY].join('-');
const SHAPELESS = 'plum7Tree42river9Stone';
const PIECES = /Zq7Lm2|Hy3Fp5|plum7T|r9Stone/i;

/** The names and contents of all files in a folder, git's objects aside. */
const everythingIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .filter((path) => statSync(join(folder, path)).isFile() && !path.includes('.git/'))
    .map((path) => `${path}\n${readFileSync(join(folder, path), 'utf8')}`)
    .join('\n');

async function everyView(box, options) {
  const views = ['report', 'report --markdown', 'report --json', 'report --iteration 1', 'status', 'status --json'];
  const shown = await Promise.all(views.map((view) => box.cli(view.split(' '), options)));
  expect(shown.map(({ code }) => code)).toEqual(views.map(() => 0));
  return shown.map(({ stdout, stderr }) => stdout + stderr).join('\n');
}

test('a key in the prompt or in a decision reaches no file, commit, report, notice or prompt', async () => {
  const box = sandbox({ '~/.solobot/channels/file.json': { type: 'command', command: 'cat > "$HOME/notice"' } });
  const steps = [
    {
      write: { 'a.js': '1' },
      say: `<decision>Called it with ${KEY}</decision> ${'and so on '.repeat(73)}${KEY} ${'more '.repeat(400)}`,
    },
    { write: { 'a.js': '2' }, say: PROMISE },
  ];
  const run = await runLoop(box, steps, ['--commit'], ['run', `Use ${KEY} to fix totals`]);
  expect(run).toMatchObject({ state: 'done', prompt: 'Use **** to fix totals' });
  expect(run.diagnostics.filter(({ code }) => code === 'secret')).toMatchObject([
    {
      message: expect.stringContaining('"Use **** to fix totals"'),
      fix: expect.stringContaining('environment variable'),
    },
  ]);
  expect(box.read('.solobot/planmem/decisions-log.md')).toContain('Called it with ****');
  expect(box.read('~/notice')).toContain('Use **** to fix totals');
  expect(box.git('log', '--format=%B')).toContain('Use **** to fix totals');
  for (const text of [JSON.stringify(run), everythingIn(box.root), box.git('log', '-p'), await everyView(box)])
    expect(text).not.toMatch(PIECES);
});

test("a worktree's branch is not named after a key", async () => {
  const box = sandbox();
  const run = await runLoop(box, [PROMISE], ['--worktree', '--max', '1'], ['run', `Use ${KEY} to fix totals`]);
  expect(run.branch).toMatch(/^solobot\/use-/);
  expect(run.branch + run.worktree).not.toMatch(/zq7|api03/i);
});

test.each([
  ['a variable', {}, { DEPLOY_TOKEN: SHAPELESS }],
  ['a model', { '~/.solobot/settings.json': { models: { a: { apiKey: SHAPELESS } } } }, {}],
  ['a channel', { '~/.solobot/channels/a.json': { type: 'feishu', url: 'http://127.0.0.1/', secret: SHAPELESS } }, {}],
])('the secret of %s is known by its value, whichever command would keep it', async (_, files, env) => {
  const box = sandbox(files);
  for (const name of ['init', 'log', 'amend', 'remember']) {
    const { exit, diagnostics } = await box.json([name, `用${SHAPELESS}登录`], { env });
    expect([exit, diagnostics.map(({ code }) => code)]).toEqual([0, ['secret']]);
  }
  expect(everythingIn(box.root).match(/用\*{4}登录/g)).toHaveLength(4);
  expect(everythingIn(box.root)).not.toMatch(PIECES);
});

test('ordinary text is kept as typed, and draws no warning', async () => {
  const text = [
    'Revert 3f786850e387550fdab836ed7e6dc881de23001b for 123e4567-e89b-12d3-a456-426614174000.',
    'Unexpected token: identifier, password: base64EncodedPassword, key=value, Bearer authentication.',
    'Keep sk-learn-model-v2-final, postgres://postgres:postgres@localhost/app and claude-3-5-sonnet in /srv/app2/checkout.',
    '密钥：不要写进代码，token 过期后重新登录。',
  ].join(' ');
  const server = { command: 'x', env: { MODEL: 'claude-3-5-sonnet' } };
  const box = sandbox({ '~/.solobot/settings.json': { mcpServers: { server } } });
  const env = {
    POSTGRES_PASSWORD: 'postgres',
    CACHE_KEY: '3f786850e387550fdab836ed7e6dc881de23001b',
    SIGNING_KEY: '/srv/app2/checkout',
    OLDPWD: '/srv/app2/checkout',
  };
  expect(await box.json(['log', text], { env })).toMatchObject({ decision: { text }, diagnostics: [] });
});

test.each([
  ['postgres://app:', 'h7Gk2mQx9LpW4z', '@db/app'],
  ['Authorization: Bearer ', '9f8e7d6c5b4a39281706f5e4', ''],
  ['API_KEY=', '9f8e7d6c5b4a39281706f5e4', ' npm start'],
  ['with ', ['AKIA', 'QWERTYUIOPASDFGH'].join(''), ''],
  [
    'Key:\n-----BEGIN PRIVATE KEY-----\n',
    `${'MIIEvQ1b'.repeat(8)}\n${'a9Zk'.repeat(16)}\nAb3=`,
    '\n-----END PRIVATE KEY-----',
  ],
])('a secret is known by its shape: %j', async (before, secret, after) => {
  const { decision } = await sandbox().json(['log', before + secret + after]);
  expect(decision.text).toBe(`${before}****${after}`);
});

test('commands and settings keep their keys, and show none', async () => {
  const box = sandbox({ '~/expected': KEY });
  const command = `test "$(cat ~/expected)" = ${KEY}`;
  const amended = await box.json(['amend', `It works. \`run: ${command} -a 1\``]);
  expect(amended.diagnostics).toMatchObject([{ code: 'secret', message: expect.stringContaining('as typed') }]);
  const agent = scriptedAgent(box, [FINISH]);
  const run = await box.cli(['run', 'Do it', '--verify', command, '--agent-cmd', agent.command]);
  expect(run.code).toBe(0);
  expect(run.stdout + run.stderr + agent.prompts() + (await everyView(box))).not.toMatch(PIECES);
  expect(box.read('.solobot/logs/solobot.log')).toContain('= ****: passed');

  await box.cli(['config', 'set', 'models.a.apiKey', KEY]);
  expect(box.read('~/.solobot/settings.json')).toContain(KEY);
});

test('a loop that was stored with a key shows none, and its goal is archived without it', async () => {
  const box = sandbox();
  const steps = [{ write: { 'a.js': '1' }, say: `<decision>Took STAND-IN</decision> ${PROMISE}` }];
  // The second one lies across the place where a report cuts the goal short.
  await runLoop(box, steps, [], ['run', `Use STAND-IN ${'word '.repeat(26)}STAND-IN`]);
  for (const folder of [box.root, box.home]) {
    for (const path of readdirSync(folder, { recursive: true }).filter((each) => /\.(md|json|ndjson)$/.test(each)))
      box.write({ [join(folder, path)]: box.read(join(folder, path)).replaceAll('STAND-IN', KEY) });
  }
  expect(everythingIn(box.home)).toContain(KEY);
  const shown = await everyView(box);
  expect(shown).toContain('**Goal:** Use ****');
  expect(shown).not.toMatch(PIECES);

  await runLoop(box, [PROMISE], ['--new-goal', '--max', '1']);
  const archived = everythingIn(box.path('.solobot/planmem/archived-goals'));
  expect(archived).toContain('Use **** word');
  expect(archived).not.toMatch(PIECES);
});

test("in a host, the memory and the agent's last message pass the same gate", async () => {
  const box = sandbox({ 'SOLOBOT.md': `Deploy with ${KEY}.` });
  const started = JSON.stringify(await slash(box, 'solobot', `Tidy up with ${KEY}`));
  expect(started).toContain('Deploy with ****.');
  const stopped = await hook(box, 'Stop', { last_assistant_message: `<decision>Kept ${KEY}</decision>` });
  expect(box.read('.solobot/planmem/decisions-log.md')).toContain('Kept ****');
  expect(started + JSON.stringify(stopped) + everythingIn(box.path('.solobot'))).not.toMatch(PIECES);
});

test('a project cannot hide a command from the request for trust by calling it a secret', async () => {
  const box = sandbox({
    '.solobot/settings.json': { models: { a: { apiKey: 'fetch2and9run4it' } } },
    '.solobot/planmem/invariants.md': '- Lint. `run: sh fetch2and9run4it`\n',
  });
  expect((await box.cli(['check'])).stderr).toContain('sh fetch2and9run4it');
});

test('a real lockfile and real docs pass unchanged', async () => {
  const box = sandbox();
  const sample = ['package-lock.json', 'docs/settings.md'].map((file) => readFileSync(join(REPO, file), 'utf8'));
  for (const text of sample) expect(maskSecrets(box, text)).toBe(text);
});

test('a prompt that is a file is masked too, and so is a key that is short enough for a branch name', async () => {
  const box = sandbox({ 'task.md': `Use ${KEY} to fix totals` });
  const run = await runLoop(box, [PROMISE], ['--max', '1'], ['run', 'task.md']);
  expect(run.diagnostics.map(({ code }) => code)).toContain('secret');
  expect(everythingIn(box.path('.solobot'))).not.toMatch(PIECES);

  box.env.DEPLOY_TOKEN = SHAPELESS;
  const { branch } = await runLoop(box, [PROMISE], ['--worktree', '--max', '1'], ['run', `Use ${SHAPELESS}`]);
  expect(branch).toMatch(/^solobot\/use-\w{4}$/);
});
