import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/config.ts';
import { mask } from '../../src/config/secrets.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { hook } from '../hosts/claude/built.ts';
import { FINISH, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { get, SETTINGS, set, YAML } from './support.ts';

const SECRETS = `solobot:
  webAuthPass: hush1
  models:
    fast: { apiUrl: "https://me:hush2@llm.example/v1?key=hush3&v=1", apiKey: hush4, apikey: hush5 }
    broken: { apiKey: [hush6], timeout: 5 }
  mcpServers:
    db:
      command: db-mcp
      args: [--token, hush7, --api-key=hush8, "\${DB_TOKEN}", --verbose]
      env: { ANY: hush9 }
      headers: { Accept: text/plain, Authorization: "Bearer \${DB_TOKEN}" }
`;

test('no output and no state file holds a secret', async () => {
  const box = sandbox({ [YAML]: SECRETS, [`~/${YAML}`]: SECRETS, '~/.soloncode/config.yml': 'apiKey: *hush10\n' });
  const env = { DB_TOKEN: 'hush11' };
  const runs = [];
  for (const args of [
    'config list',
    'trust --json',
    'config list',
    'config get models.fast.apiKey --json',
    'config set apiKey=hush12',
    'config set models.x {hush13',
  ]) {
    runs.push(await box.cli(args.split(' '), { env }));
  }
  expect(runs.map(({ code }) => code)).toEqual([0, 0, 0, 0, 2, 2]);
  expect(runs[1].stdout).toMatch(/db-mcp.*--verbose.*reading DB_TOKEN/);
  expect(runs[2].stdout).toContain('"apiUrl":"https://me:****@llm.example/v1?key=****&v=1"');
  expect(JSON.stringify(runs)).not.toContain('hush');
  expect((await runLoop(box, [FINISH])).state).toBe('done');
  expect((await box.start('grep', ['-rlE', 'hush[0-9]', box.path('~/.solobot/state')]).ended).stdout).toBe('');

  const { agent, projectSecrets } = loadConfig(openWorkspace({ ...box.system, env: { ...box.env, ...env } }));
  expect(agent.resources.mcpServers.db.headers.Authorization).toBe('Bearer hush11');
  expect(projectSecrets.map(({ key }) => key.split('.').at(-1))).toEqual(
    'webAuthPass apiUrl apiKey apikey apiKey[0] args[1] args[2]'.split(' '),
  );
});

test.each([
  ['https://mcp.example/sse?v=1&ak=hush', 'https://mcp.example/sse?v=1&ak=****'],
  [`https://mcp.example/s/${'Hush1'.repeat(5)}==/mcp`, 'https://mcp.example/s/****/mcp'],
  ['--password=h#u$s&h', '--password=****'],
  ['db --token 密码h*ush -v', 'db --token **** -v'],
  ['TOKEN=hush;sh run', 'TOKEN=****;sh run'],
  [`https://git.example/raw/${'0a'.repeat(20)}/run.sh`, `https://git.example/raw/${'0a'.repeat(20)}/run.sh`],
])('%s is shown as %s', (given, shown) => {
  expect(mask([given], 'args')).toEqual([shown]);
});

test('a pasted token gets into no file name, label or listing, and a note with one draws a warning', async () => {
  const box = sandbox();
  const text = `用 ghp_${'hush1'.repeat(5)} 部署`;
  const { note, diagnostics } = await box.json(['remember', text]);
  expect([note.key, diagnostics]).toMatchObject(['用-部署', [{ code: 'secret' }]]);
  await hook(box, 'UserPromptSubmit', { prompt: text });
  expect(box.read('.solobot/sessions/one/label.txt')).toBe('用 **** 部署\n');
  expect((await box.json(['sessions', 'show', 'one'])).messages).toMatchObject([{ text: '用 **** 部署' }]);
});

test('trust lapses when a masked secret changes', async () => {
  const server = (TOKEN) => ({ [SETTINGS]: { mcpServers: { db: { command: 'db-mcp', env: { TOKEN } } } } });
  const box = sandbox(server('one'));
  await box.cli(['trust']);
  expect((await get(box, 'mcpServers.db')).value).toMatchObject({ env: { TOKEN: '****' } });
  box.write(server('two'));
  expect(await get(box, 'mcpServers.db')).toMatchObject({ value: null, shadowed: [{ state: 'untrusted' }] });
});

test('a project reads the environment only with trust', async () => {
  const box = sandbox({ [YAML]: `solobot.loop.promise: \${PRIVATE}\n` });
  const options = { env: { PRIVATE: 'hush' } };
  const before = await get(box, 'loop.promise', options);
  expect(before).toMatchObject({ value: 'TASK_COMPLETE', diagnostics: [{ code: 'untrusted' }] });
  expect(JSON.stringify(before)).not.toContain('hush');
  await box.cli(['trust'], options);
  expect((await get(box, 'loop.promise', options)).value).toBe('hush');
});

test('a file that gets a secret is for its owner alone', async () => {
  const box = sandbox({ [SETTINGS]: {} });
  expect(await set(box, 'models.fast.apiKey', 'hush', 'user')).toMatchObject({ exit: 0, value: '****' });
  const { diagnostics } = await set(box, 'models.slow', '{"apiKey":"hush"}');
  expect(diagnostics).toContainEqual(expect.objectContaining({ code: 'secret-in-project', file: SETTINGS }));
  for (const file of [`~/${SETTINGS}`, SETTINGS]) expect(statSync(box.path(file)).mode & 0o777).toBe(0o600);
});
