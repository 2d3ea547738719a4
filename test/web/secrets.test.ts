import { expect, test } from 'vitest';
import { scriptedModel } from '../agent/support.ts';
import { PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { codes, startWeb } from './support.ts';

const USER = '~/.solobot/settings.json';
const YAML = '~/.solobot/config.yml';

test('a secret among arguments stays in its place, and a damaged mask is refused', async () => {
  const box = sandbox({
    [USER]: { mcpServers: { s: { command: 'x', args: ['--token', 'hush-a', '--password', 'hush-b'] } } },
  });
  const { ask } = await startWeb(box);
  const save = async (change) => {
    const [entry] = (await ask('settings')).entries;
    return codes(await ask('saveEntry', { ...entry, fields: { ...entry.fields, args: change(entry.fields.args) } }));
  };
  const args = () => JSON.parse(box.read(USER)).mcpServers.s.args;
  expect(await save((old) => ['-v', ...old])).toEqual([200]);
  expect(args()).toEqual(['-v', '--token', 'hush-a', '--password', 'hush-b']);
  expect(await save(() => ['--password', '****'])).toEqual([200]);
  expect(args()).toEqual(['--password', 'hush-b']);
  expect(await save(() => ['--password', '****x'])).toEqual([400, 'masked']);
  expect(await save(() => ['--echo', '****'])).toEqual([400, 'masked']);
});

test('a settings file is edited as text with its secrets masked', async () => {
  const text = [
    'shared: hush-named',
    'solobot:',
    '  models:',
    '    - name: a',
    '      apiUrl: http://127.0.0.1:9/v1',
    "      apiKey: 'hush-key' # work account",
    '      # apiKey: "hush-old"',
    '      headers: { Team: hush-header }',
    '    - name: b',
    '      apiUrl: http://me:hush-pass@127.0.0.1:9/v1',
    // biome-ignore lint/suspicious/noTemplateCurlyInString: a placeholder of config.yml.
    '      apiKey: ${shared}',
    '  mcpServers:',
    '    s: { command: x, args: [--token, hush-arg], env: { A: hush-env } }',
    '',
  ].join('\n');
  const box = sandbox({ [YAML]: text });
  const { ask } = await startWeb(box);
  const opened = await ask('open', { path: YAML });
  expect(JSON.stringify([opened, await ask('settings')])).not.toContain('hush');
  const save = async (edited) => codes({ diagnostics: [], ...(await ask('save', { ...opened, text: edited })) });

  expect(await save(opened.text.replace('127.0.0.1:9', '127.0.0.1:10'))).toEqual([400, 'masked']);
  expect(await save(opened.text.replace('apiKey: "****2"', 'description: "****2"'))).toEqual([400, 'masked']);
  expect(await save(opened.text.replace('"****2"', '****2'))).toEqual([400, 'bad-settings']);
  expect(await save(`${opened.text}  loop:\n    maxIterations: many\n`)).toEqual([400, 'bad-setting']);
  expect(box.read(YAML)).toBe(text);
  const withFirst = (yaml) => yaml.replace('  models:\n', '  models:\n    - name: first\n');
  expect(await save(withFirst(opened.text))).toEqual([200]);
  expect(box.read(YAML)).toBe(withFirst(text));
});

test('a diff withholds the files that hold secrets', async () => {
  const box = sandbox();
  const write = { '.solobot/settings.json': { models: { m: { apiKey: 'hush' } } }, '.env.local': 'A=hush' };
  for (const path of ['prod.env', '.envrc', '.mcp.json', 'deploy/id_rsa', 'tls.pem']) write[path] = 'hush';
  await runLoop(box, [{ write }], ['--max', '1']);
  const { ask } = await startWeb(box);
  for (const path of Object.keys(write)) {
    expect(await ask('patch', { run: 1, number: 1, path })).toMatchObject({ withheld: true, lines: [] });
  }
});

test('a stored secret is masked wherever it is quoted, and a plain word is not', async () => {
  const secrets = ['hush-key-1', 'hush-header-2', 'hush-pass-3', 'hush-arg-4'];
  const quoted = `${secrets.join(' ')} ollama application/json`;
  const model = await scriptedModel([`${secrets[1]} is your team`]);
  const box = sandbox({
    [USER]: {
      models: {
        m: { apiUrl: model.url, apiKey: secrets[0], headers: { Team: secrets[1], Accept: 'application/json' } },
        local: { apiKey: 'ollama' },
      },
      mcpServers: { s: { command: 'x', args: [`postgres://me:${secrets[2]}@db/app`, '--token', secrets[3]] } },
    },
    '.soloncode/sessions/a/a.messages.ndjson': `${JSON.stringify({ role: 'USER', content: quoted })}\n`,
  });
  const step = { write: { 'a.txt': quoted }, say: `<decision>${quoted}</decision> ${PROMISE}` };
  box.write({ 'a.txt': '' });
  await runLoop(box, [step, 'Again.'], ['--max', '2', '--verify', 'cat a.txt; test ! -s a.txt']);
  const { ask } = await startWeb(box);
  const answers = [
    await ask('run', { run: 1 }),
    await ask('iteration', { run: 1, number: 1 }),
    await ask('iteration', { run: 1, number: 2 }),
    await ask('patch', { run: 1, number: 1, path: 'a.txt' }),
    await ask('command', { name: 'sessions', args: ['show', 'a'], flags: {} }),
  ];
  for (const answer of answers) expect(JSON.stringify(answer)).toContain('**** **** **** **** ollama application/json');
  const tested = await ask('testEntry', (await ask('settings')).entries[0]);
  expect(tested.found).toContain('**** is your team');
  expect(JSON.stringify(answers)).not.toContain('hush');
});

test.each([
  [
    YAML,
    [
      'short: &short hush',
      'solobot:',
      '  models:',
      '    a: &base',
      '      apiKey: hush-a-rather-long-key',
      '      model: kept # not hush-a-rather-long-key',
      '    b: { <<: *base, description: "kept # too" } # 旧的 key：hush-old',
      '    c: { apiKey: *short }',
      '#     - hush0123456789abcdef',
      '#     apiKey:hush',
      '#     model: kept-v3-0324',
    ],
  ],
  [
    USER,
    [
      '{ "guard": { "verify": ["ls kept/*"] }, /* kept',
      '  "apiKey": "hush"',
      '*/ "loop": {}// token=hush',
      '} // kept',
    ],
  ],
])('aliases and comments in %s keep their secrets, and are saved as they were', async (path, lines) => {
  const text = `${lines.join('\n')}\n`;
  const box = sandbox({ [path]: text });
  const { ask } = await startWeb(box);
  const opened = await ask('open', { path });
  expect(opened.text).not.toContain('hush');
  expect(opened.text.match(/kept/g)).toEqual(text.match(/kept/g));
  expect((await ask('save', { ...opened, text: `${opened.text}\n` })).http).toBe(200);
  expect(box.read(path)).toBe(`${text}\n`);
});

test('a label that is cut within a secret shows no piece of it', async () => {
  const apiKey = `hush${'0123456789'.repeat(9)}`;
  const box = sandbox({
    [USER]: { models: { m: { apiKey } } },
    '.soloncode/sessions/a/a.messages.ndjson': `${JSON.stringify({ role: 'USER', content: `Use ${apiKey} please` })}\n`,
  });
  const { ask } = await startWeb(box);
  const listed = await ask('command', { name: 'sessions', args: [], flags: {} });
  expect(listed.data.sessions[0].label).toBe('Use …');
  const found = await ask('command', { name: 'sessions', args: ['search', 'please'], flags: {} });
  expect(found.data.sessions).toHaveLength(1);
  expect(JSON.stringify([listed, found])).not.toContain('0123456789');
});

test("a model's own key does not follow its provider to a new origin", async () => {
  const settings = {
    providers: { p: { apiUrl: 'http://127.0.0.1:9/v1' } },
    models: { m: { provider: 'p', apiKey: 'hush' } },
  };
  const { ask } = await startWeb(sandbox({ [USER]: settings }));
  const provider = (await ask('settings')).entries.find(({ kind }) => kind === 'providers');
  expect(codes(await ask('saveEntry', { ...provider, fields: { apiUrl: 'http://127.0.0.1:10/v1' } }))).toEqual([
    400,
    'masked',
  ]);
  expect(codes(await ask('saveEntry', { ...provider, fields: { apiUrl: 'http://127.0.0.1:9/v2' } }))).toEqual([200]);
});
