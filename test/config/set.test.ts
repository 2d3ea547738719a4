import { expect, test } from 'vitest';
import { FINISH, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { get, SETTINGS, set, unset, YAML } from './support.ts';

test('a new file goes to .solobot, and what the user sets is trusted', async () => {
  const box = sandbox();
  expect(await set(box, 'guard.verify', 'test -d . && echo a, b')).toMatchObject({
    exit: 0,
    files: [SETTINGS],
    diagnostics: [],
  });
  await set(box, 'loop.maxIterations', '１_000');
  expect(box.read(SETTINGS)).toBe(`{
  "guard": {
    "verify": [
      "test -d . && echo a, b"
    ]
  },
  "loop": {
    "maxIterations": 1000
  }
}
`);
  expect(await runLoop(box, [FINISH])).toMatchObject({
    state: 'done',
    results: [{ passed: true }],
    maxIterations: 1000,
  });
});

test('settings.json keeps its comments, unknown keys, BOM and line endings', async () => {
  const saved = (...lines) =>
    `\uFEFF${['{', '\t// 我的', '\t"mine": 1,', '\t"loop": {', ...lines, '\t}', '}', ''].join('\r\n')}`;
  const file = '.soloncode/settings.json';
  const box = sandbox({ [file]: saved('\t\t"promise": "A" // why, really') });
  expect((await set(box, 'loop.stallAfter', '4')).diagnostics).toMatchObject([{ code: 'shared-file' }]);
  await set(box, 'loop.promise', '完成', 'project');
  expect(box.read(file)).toBe(saved('\t\t"promise": "完成", // why, really', '\t\t"stallAfter": 4'));
  expect(await unset(box, 'loop.stallAfter')).toMatchObject({ value: 5, source: 'default', files: [file] });
  expect(box.read(file)).toBe(saved('\t\t"promise": "完成" // why, really'));
  expect(box.exists('.solobot')).toBe(false);
});

test('config.yml is changed where the key stands, in its own spelling', async () => {
  const file = '~/.soloncode/config.yml';
  const box = sandbox({
    [file]: `# Mine
soloncode:
    maxSteps:   9   # few
    summaryWindowToken: 60_000
    tools:
    - read
    # Models
    models:
      - model: a
        timeout: 5s
      - model: b
    mispelt: 1
`,
  });
  await set(box, 'general.maxTurns', '30', 'user');
  await set(box, 'permission.tools', 'read, ls', 'user');
  await set(box, 'models.a.contextLength', '8000', 'user');
  await unset(box, 'models.b', 'user');
  await unset(box, 'mispelt', 'user');
  expect(box.read(file)).toBe(`# Mine
soloncode:
    maxSteps:   30   # few
    summaryWindowToken: 60_000
    tools:
    - read
    - ls
    # Models
    models:
      - model: a
        timeout: 5s
        contextLength: 8000
`);
});

test('set says when the new value does not apply', async () => {
  const box = sandbox({ [SETTINGS]: { loop: { promise: 'theirs' } } });
  expect(await set(box, 'loop.promise', 'mine', 'user')).toMatchObject({
    value: 'theirs',
    diagnostics: [{ code: 'shadowed', file: `~/${SETTINGS}`, message: expect.stringContaining(`${SETTINGS}:3`) }],
  });
});

test('setting one field does not trust the rest of a cloned entry', async () => {
  const box = sandbox({ [SETTINGS]: { mcpServers: { theirs: { command: 'x', enabled: false } } } });
  await set(box, 'mcpServers.theirs.enabled', 'true');
  expect((await get(box, 'mcpServers.theirs')).value).toBe(null);
  await set(box, 'mcpServers.mine.command', 'y');
  expect((await set(box, 'mcpServers.mine.env.A.B', 'z')).value).toBe('****');
});

test('a refused change writes nothing', async () => {
  const box = sandbox({ [YAML]: 'solobot:\n  maxTurns: &n 5\n  apiRetries: *n\n' });
  const refusals = [
    await set(box, 'loop.maxIterations', '0'),
    await set(box, 'loop.maxIteration', '5'),
    await set(box, 'loop.promise', 'x', 'global'),
    await set(box, 'mcpServers.new.timeout', '5s'),
    await set(box, 'maxTurns', '6'),
    await box.json(['config', 'set', 'loop.promise', 'x'], { env: { SOLOBOT_RUN: 'a-loop' } }),
    await box.json(['config', 'unset', 'maxTurns', '--scope', 'workspace'], { env: { SOLOBOT_RUN: 'a-loop' } }),
  ];
  expect(refusals.map(({ exit, diagnostics }) => `${exit} ${diagnostics[0].code}`)).toEqual(
    ['bad-setting', 'unknown-setting', 'usage', 'bad-setting', 'cannot-edit', 'user-only', 'user-only'].map(
      (code) => `2 ${code}`,
    ),
  );
  expect((await set(box, 'models.a.apikey', 'x')).diagnostics[0].fix).toContain('models.a.apiKey');
  expect([box.git('status', '--porcelain'), box.exists(`~/${SETTINGS}`)]).toEqual(['', false]);
});
