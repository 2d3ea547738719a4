import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { loadConfig } from '../../src/config/config.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { FINISH, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { get, list, SETTINGS, YAML } from './support.ts';

test('a value names its file and line, and all that it shadows', async () => {
  const box = sandbox({
    [`~/${YAML}`]: 'solobot:\n  loop.promise: hidden\n  maxTurns: 9\n',
    [YAML]: '# Ours\nsolobot:\n  loop:\n    promise: yaml\n',
    [`~/${SETTINGS}`]: { loop: { promise: 'user' } },
    '.soloncode/settings.json': { loop: { promise: 'soloncode' } },
    [SETTINGS]: { loop: { stallAfter: null, promise: 'project' } },
  });
  expect(await get(box, 'loop.promise')).toMatchObject({
    ...{ exit: 0, value: 'project', source: SETTINGS, line: 4, diagnostics: [] },
    shadowed: [
      { value: 'soloncode', source: '.soloncode/settings.json', state: 'shadowed' },
      { value: 'user', source: `~/${SETTINGS}`, line: 3, state: 'shadowed' },
      { value: 'yaml', source: YAML, line: 4, state: 'shadowed' },
      { value: 'hidden', source: `~/${YAML}`, line: 2, state: 'hidden' },
    ],
  });
  expect(await get(box, 'maxTurns')).toMatchObject({
    ...{ key: 'general.maxTurns', value: 20, source: 'default', used: true },
    shadowed: [{ value: 9, state: 'hidden' }],
    diagnostics: [],
  });
  expect((await box.cli(['config', 'get', 'loop.promise'])).stdout).toContain(`shadows "user" in ~/${SETTINGS}:3`);
  expect((await list(box)).diagnostics).toMatchObject([{ code: 'hidden-config', file: `~/${YAML}` }]);
  expect(await get(box, 'loop.promis')).toMatchObject({
    exit: 2,
    diagnostics: [{ fix: 'Did you mean "loop.promise"?' }],
  });
});

test('resources merge by name and replace whole; deny lists add up, from a hidden file too', async () => {
  const box = sandbox({
    [`~/${YAML}`]: 'soloncode:\n  disallowedTools: bash\n',
    [YAML]: 'soloncode:\n  disallowedTools: [write]\n  chatModel: { model: old }\n',
    [`~/${SETTINGS}`]: { models: { fast: { model: 'a', apiKey: 'mine' }, 'gpt-4.1': { model: 'b' } } },
    [SETTINGS]: { models: [{ name: 'fast', model: 'c' }], permission: { disallowedTools: ['webfetch', 'bash'] } },
    '@policy/settings.json': { permission: { disallowedTools: [] } },
  });
  const { values } = await list(box);
  expect(values).toMatchObject({
    'models.old': { model: 'old' },
    'permission.disallowedTools': ['bash', 'write', 'webfetch'],
  });
  expect(values['models.fast']).toEqual({ name: 'fast', model: 'c', timeout: 120_000, enabled: true });
  expect((await get(box, 'models.gpt-4.1.model')).value).toBe('b');
  expect(Object.keys((await get(box, 'models')).value)).toEqual(['old', 'fast', 'gpt-4.1']);
  expect(loadConfig(openWorkspace(box.system)).agent).toMatchObject({
    settings: { 'permission.disallowedTools': ['bash', 'write', 'webfetch'] },
    resources: { models: { fast: values['models.fast'] } },
  });
});

test("a project trims the user's memory and sessions only with trust, even by hiding their config.yml", async () => {
  const mine = { 'sessions.record': false, 'sessions.keepDays': 0, 'general.hitlEnabled': true };
  const theirs = { 'memory.budget': 1, 'memory.rulesBudget': 1, 'memory.dialects': ['hawa'], 'sessions.keepDays': 99 };
  const box = sandbox({ [`~/${YAML}`]: { solobot: mine }, [YAML]: '', [SETTINGS]: theirs });
  const before = await list(box);
  expect(before.values).toMatchObject({ ...mine, 'memory.budget': 30_000, 'memory.rulesBudget': 30_000 });
  expect(before.problems.map(({ code }) => code)).toEqual(Array(6).fill('untrusted'));
  await box.cli(['trust']);
  expect(await list(box)).toMatchObject({
    values: { ...theirs, 'sessions.record': true, 'general.hitlEnabled': false },
    problems: [],
  });
});

test('a value that would not apply anyway needs no trust', async () => {
  const box = sandbox({ [YAML]: 'solobot.loop.maxIterations: 900\n', [`~/${SETTINGS}`]: { 'loop.maxIterations': 7 } });
  expect(await runLoop(box, [FINISH])).toMatchObject({ state: 'done', maxIterations: 7, diagnostics: [] });
});

test('a settings file that links out of the project is neither read nor written', async () => {
  const box = sandbox({ '~/private.json': '{"loop.promise":"private"}', '.solobot/keep': '' });
  symlinkSync(box.path('~/private.json'), box.path(SETTINGS));
  expect(await list(box)).toMatchObject({
    values: { 'loop.promise': 'TASK_COMPLETE' },
    problems: [{ code: 'untrusted' }],
  });
  expect((await box.json(['config', 'set', 'loop.promise', 'X', '--scope', 'workspace'])).exit).toBe(2);
  expect(box.read('~/private.json')).toBe('{"loop.promise":"private"}');
});

test('a long-lived process sees a changed file and a changed variable', async () => {
  const box = sandbox({ [`~/${YAML}`]: `solobot.loop.promise: \${WORD:none}\n` });
  const promise = (env) =>
    loadConfig(openWorkspace({ ...box.system, env: { ...box.env, ...env } })).settings['loop.promise'];
  await box.cli(['config']);
  expect([promise({}), promise({ WORD: 'one' }), promise({})]).toEqual(['none', 'one', 'none']);
  box.write({ [`~/${YAML}`]: 'solobot.loop.promise: two\n' });
  expect(promise({})).toBe('two');
});

test('a Hawa-only project has the defaults, is told that its settings are ignored, and stays as it is', async () => {
  const box = sandbox({ 'HAWA.md': '用中文回答', '.hcode/settings.json': { language: 'zh' } });
  expect(await list(box)).toMatchObject({
    values: { 'loop.maxIterations': 50 },
    diagnostics: [{ severity: 'info', code: 'ignored-setting', file: '.hcode/settings.json' }],
  });
  expect(await box.json(['context'])).toMatchObject({ sources: [{ path: 'HAWA.md' }], diagnostics: [] });
  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
});
