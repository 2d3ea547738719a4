import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { withUserLock } from '../../src/workspace/lock.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { NOTES, TYPESCRIPT } from '../agent/servers/support.ts';
import { scriptedModel, serve } from '../agent/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { codes, openPage, startWeb } from './support.ts';

const USER = '~/.solobot/settings.json';
const PROJECT = '.solobot/settings.json';
const stored = (box, file) => JSON.parse(box.read(file));

test('a model is tested, added in each scope, disabled and removed', async () => {
  const model = await scriptedModel(['OK']);
  const box = sandbox();
  const { page, dialog, see, button, confirm } = await openPage(box, 'settings/models');
  await see('No model yet');
  await button('Add').click();
  await dialog.getByLabel('Name').fill('gpt-4.1');
  await dialog.getByLabel('API address').fill(model.url);
  await dialog.getByLabel('API key').fill('typed-key');
  await button('Test', dialog).click();
  await see('It works: gpt-4.1 answered "OK"');
  expect([model.requests[0].headers.authorization, box.exists(USER)]).toEqual(['Bearer typed-key', false]);
  await confirm('Save');
  await button('Add').click();
  await confirm('Save', {
    name: '本地',
    scope: 'workspace',
    apiUrl: model.url,
    model: 'qwen',
    headers: 'X-Team：财务',
  });

  expect(stored(box, USER)).toEqual({ models: { 'gpt-4.1': { apiUrl: model.url, apiKey: 'typed-key' } } });
  expect(stored(box, PROJECT)).toEqual({
    models: { 本地: { apiUrl: model.url, model: 'qwen', headers: { 'X-Team': '财务' } } },
  });
  expect(statSync(box.path(USER)).mode & 0o777).toBe(0o600);
  expect((await box.json(['trust'])).trusted).toEqual([]);

  const row = page.getByRole('listitem', { name: '本地' });
  await button('Disable', row).click();
  await see('Disabled', row);
  expect(stored(box, PROJECT).models.本地).toMatchObject({ enabled: false, headers: { 'X-Team': '财务' } });
  await button('Remove', row).click();
  await confirm('Remove');
  expect(box.read(PROJECT)).not.toContain('本地');
});

test('a value shows its file and what it shadows, and is changed in the chosen scope', async () => {
  const box = sandbox({ [USER]: { loop: { maxIterations: 80 } }, [PROJECT]: { loop: { maxIterations: 40 } } });
  const { page, dialog, see, button, confirm } = await openPage(box, 'settings');
  const row = page.getByRole('listitem', { name: 'loop.maxIterations' });
  await see(`shadows 80 in ${USER}:3`, row);
  await button('Edit', row).click();
  await dialog.getByLabel('Value').fill('many');
  await button('Save', dialog).click();
  await see('This is no value for', dialog);
  await confirm('Save', { text: '30' });
  expect([stored(box, PROJECT), stored(box, USER)].map(({ loop }) => loop.maxIterations)).toEqual([30, 80]);
});

test('a form changes one field of a config.yml, and keeps comments, placeholders and unknown keys', async () => {
  const yaml = (model) =>
    `soloncode:\n  models:\n    - name: a # mine\n      apiUrl: http://127.0.0.1:9/v1\n      apiKey: \${KEY:none}\n      colour: red\n      model: ${model}\n`;
  const box = sandbox({ '~/.soloncode/config.yml': yaml('old') });
  const { ask } = await startWeb(box);
  const [entry] = (await ask('settings')).entries;
  expect(codes(await ask('saveEntry', { ...entry, fields: { ...entry.fields, model: 'new' } }))).toEqual([200]);
  expect(box.read('~/.soloncode/config.yml').replace('"new"', 'new')).toBe(yaml('new'));
  expect(codes(await ask('saveEntry', entry))).toEqual([409, 'conflict']);
  expect(codes(await ask('saveEntry', { ...entry, version: null }))).toEqual([409, 'conflict']);
});

test.each([
  ['mcpServers', { command: 'no-such-program' }],
  ['apiServers', { docUrl: 'missing.json' }],
  ['lspServers', { command: ['no-such-program'], extensions: ['.x'] }],
  ['mountPools', { path: 'missing' }],
])('%s are saved, and their test is real', async (kind, fields) => {
  const box = sandbox();
  const { ask } = await startWeb(box);
  const form = { kind, name: 'one', scope: 'workspace', version: null, fields };
  const tested = await ask('testEntry', form);
  expect([tested.http, JSON.stringify(tested.diagnostics)]).toEqual([
    400,
    expect.stringMatching(/no-such-program|missing/),
  ]);
  await ask('saveEntry', form);
  expect(stored(box, PROJECT)).toEqual({ [kind]: { one: fields } });
});

test("SolonCode's own shapes are shown by name, and switched on and off", async () => {
  const [YAML, SOLON] = ['~/.soloncode/config.yml', '~/.soloncode/settings.json'];
  const box = sandbox({
    [YAML]: 'soloncode:\n  skillPools:\n    "@old": ./skills\n',
    [SOLON]: { models: { m: { visibled: false } }, mountPools: { '@team': { type: 1, path: 'x' } } },
  });
  const { page, dialog, see, button, confirm } = await openPage(box, 'settings/mountPools');
  const row = (name) => page.getByRole('listitem', { name, exact: true });
  await button('Edit', row('@team')).click();
  expect(await dialog.locator('[name=type]').inputValue()).toBe('AGENTS');
  await confirm('Save', { path: 'y' });
  expect(stored(box, SOLON).mountPools['@team']).toEqual({ type: 1, path: 'y' });

  await button('Disable', row('@old')).click();
  await see('Disabled', row('@old'));
  expect(parse(box.read(YAML)).soloncode).toEqual({
    skillPools: { '@old': './skills' },
    mountPools: { '@old': { enabled: false } },
  });
  await page.getByRole('link', { name: 'Models' }).click();
  await button('Enable').click();
  await button('Disable').waitFor();
});

test('a form refuses what is no address, and warns of a key that it puts in the project', async () => {
  const box = sandbox();
  const { dialog, see, button, confirm } = await openPage(box, 'settings/models');
  await button('Add').click();
  await dialog.getByLabel('Name').fill('m');
  await dialog.getByLabel('API address').fill('localhost/v1');
  await button('Save', dialog).click();
  expect(await dialog.locator('input:invalid').getAttribute('name')).toBe('apiUrl');
  await confirm('Save', { apiUrl: 'http://localhost/v1', apiKey: 'typed-key', scope: 'workspace' });
  await see(`"models.m.apiKey" is a secret in a project's file`);
});

test('the test of a working server says what it found', async () => {
  const docUrl = await serve((_, response) => response.end('openapi: 3.0.0\npaths: { /a: { get: {} } }'));
  const { ask } = await startWeb(sandbox());
  const found = async (kind, fields) =>
    (await ask('testEntry', { kind, name: 'one', scope: 'user', version: null, fields })).found;
  expect(await found('mcpServers', NOTES)).toContain('tools: add, find');
  expect(await found('apiServers', { docUrl })).toBe(`1 operation at ${docUrl}`);
  expect(await found('lspServers', TYPESCRIPT)).toContain('started, for .ts');
});

test('a save waits for the lock that `config set` takes in any project', async () => {
  const box = sandbox();
  const { ask } = await startWeb(box);
  const saves = await withUserLock(openWorkspace(box.system), 'config', async () => {
    const waiting = [
      ask('saveEntry', { kind: 'models', name: 'm', scope: 'user', version: null, fields: { model: 'x' } }),
      ask('save', { path: PROJECT, version: null, text: '{}' }),
    ];
    for (const name of ['settings', 'memory']) await ask(name);
    expect([box.exists(USER), box.exists(PROJECT)]).toEqual([false, false]);
    return waiting;
  });
  expect((await Promise.all(saves)).map(({ http }) => http)).toEqual([200, 200]);
});

test("editing a deny list starts from the chosen scope's own items", async () => {
  const denying = (...disallowedTools) => ({ permission: { disallowedTools } });
  const box = sandbox({ [USER]: denying('bash'), [PROJECT]: denying('webfetch') });
  const { page, dialog, button, confirm } = await openPage(box, 'settings');
  await button('Edit', page.getByRole('listitem', { name: 'permission.disallowedTools' })).click();
  await dialog.getByLabel('Scope').selectOption('user');
  await confirm('Save', { text: `${await dialog.getByLabel('Value').inputValue()}\nwrite` });
  expect([stored(box, USER), stored(box, PROJECT)]).toEqual([denying('bash', 'write'), denying('webfetch')]);
});
