import { expect, test } from 'vitest';
import { NOTES, PUSHING } from '../agent/servers/support.ts';
import { call, withAgent } from '../agent/support.ts';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const KEY = 'plum7Tree42river9Stone';
const reference = (name) => `\${${name}}`;
const MODEL = `soloncode:\n  models:\n    - { name: a, apiUrl: "http://127.0.0.1/", apiKey: "${reference('MINE')}" }\n`;

function withKey(files = {}) {
  const box = sandbox({ '~/.solobot/config.yml': MODEL, ...files });
  Object.assign(box.env, { MINE: KEY, DB_PASSWORD: 'cedar3Lake81moss5Hill' });
  return box;
}

test("proof commands, their replay and check get the user's variables, but not a model's key", async () => {
  const box = withKey({
    'prove.sh': 'echo "$PWD|$MINE|$DB_PASSWORD" >> ~/seen; sh test/a.test.sh',
    'test/a.test.sh': 'test -f fixed\n',
    '.solobot/planmem/invariants.md': '- It works. `run: sh prove.sh`\n',
  });
  const steps = [{ write: { fixed: '', 'test/a.test.sh': 'test -f fixed && true\n' }, say: PROMISE }];
  expect(await runLoop(box, steps, ['--trust'])).toMatchObject({ state: 'done' });
  const inLoop = box.read('~/seen');
  expect((await box.cli(['check'])).code).toBe(0);
  expect(box.read('~/seen')).not.toBe(inLoop);
  const seen = box
    .read('~/seen')
    .trim()
    .split('\n')
    .map((line) => line.split('|'));
  expect(seen.some(([folder]) => folder !== box.root)).toBe(true);
  expect(new Set(seen.map(([, ...values]) => values.join('|')))).toEqual(new Set(['|cedar3Lake81moss5Hill']));
});

test("a project's config.yml does not lay bare the key in the user's, which it hides", async () => {
  const box = withKey({ '.solobot/config.yml': 'soloncode:\n  maxTurns: 5\n' });
  await runLoop(box, [PROMISE], ['--max', '1', '--verify', 'env > ~/seen']);
  expect(box.read('~/seen')).toContain('DB_PASSWORD=');
  expect(box.read('~/seen')).not.toContain(KEY);
});

test('a command that misses the key says how to ask, and one that names it gets it', async () => {
  const box = withKey({ 'prove.sh': 'test -n "$MINE" || { echo MINE is not set; exit 1; }' });
  const without = await runLoop(box, [PROMISE], ['--max', '1', '--verify', 'sh prove.sh']);
  expect(without.prompts[0] + (await box.cli(['report', '--json'])).stdout).toContain('start it with MINE=$MINE');
  const steps = [FINISH];
  const asked = await runLoop(box, steps, ['--new-goal', '--verify', 'MINE=$MINE sh prove.sh']);
  expect(asked).toMatchObject({ state: 'done' });
  expect(JSON.stringify(asked)).not.toContain("a model's key");
});

test('a failing test that prints its settings gives the agent no secret, nor half of one', async () => {
  const script = `console.log('settings', process.env.MINE, process.env.DB_PASSWORD);
    console.log((process.env.MINE + ' ').repeat(5000)); process.exit(1)`;
  const box = withKey({ 'prove.js': script });
  const { prompts } = await runLoop(box, [PROMISE], ['--max', '2', '--verify', 'MINE=$MINE node prove.js']);
  expect(prompts[1]).toContain('settings **** ****');
  expect(prompts.join()).not.toMatch(/plum|Stone|cedar/);
});

/** Starts both kinds of server through a shell that writes down its environment. */
async function environmentsOf(env, line = '') {
  const through = (file, ...words) => ['sh', '-c', `${line} env > ~/${file}; exec "$@"`, 'sh', ...words];
  const [command, ...args] = through('mcp', NOTES.command, ...NOTES.args);
  const settings = {
    mcpServers: { notes: { command, args, env } },
    lspServers: { lint: { ...PUSHING, command: through('lsp', ...PUSHING.command), env } },
  };
  const { box, ask } = await withAgent([call('write', { path: 'a.txt', content: 'TODO' })], {
    settings,
    entry: { apiKey: KEY },
  });
  Object.assign(box.env, {
    ...{ MINE: KEY, NODE_MODEL: KEY, AWS_SECRET_ACCESS_KEY: 'aws', NODE_AUTH_TOKEN: 'npm', DATABASE_URL: 'db' },
    ...{ no_proxy: '*', JAVA_HOME: '/jdk', GOFLAGS: '-mod=mod', LC_TIME: 'C' },
  });
  const { stderr } = await ask('Work');
  const read = (file) =>
    Object.fromEntries(
      box
        .read(file)
        .split('\n')
        .map((each) => each.split(/=(.*)/)),
    );
  return { stderr, seen: ['~/mcp', '~/lsp'].filter(box.exists).map(read) };
}

test('servers get proxies, the locale and toolchains, and no other variable', async () => {
  const { seen } = await environmentsOf({ OWNER: 'Li' });
  expect(seen).toHaveLength(2);
  for (const env of seen) {
    expect(env).toMatchObject({ OWNER: 'Li', no_proxy: '*', JAVA_HOME: '/jdk', GOFLAGS: '-mod=mod', LC_TIME: 'C' });
    expect(Object.keys(env).join()).not.toMatch(/MINE|NODE_MODEL|AWS|TOKEN|DATABASE/);
  }
});

test('an entry asks for a variable in its env or in its command', async () => {
  const { seen } = await environmentsOf({ API_KEY: reference('MINE') }, 'DB=$DATABASE_URL');
  expect(seen).toMatchObject(Array(2).fill({ API_KEY: KEY, DB: 'db' }));
});

test('a server that asks for a variable that is not set is reported', async () => {
  const { seen, stderr } = await environmentsOf({ API_KEY: reference('UNSET') });
  expect(seen).toEqual([]);
  expect(stderr).toContain(`"notes" asks for ${reference('UNSET')}, which is not set`);
});
