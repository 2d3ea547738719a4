import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { scriptedModel } from '../agent/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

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
  await see('It works: gpt-4.1 called a tool and answered "OK"');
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

test("editing a deny list starts from the chosen scope's own items", async () => {
  const denying = (...disallowedTools) => ({ permission: { disallowedTools } });
  const box = sandbox({ [USER]: denying('bash'), [PROJECT]: denying('webfetch') });
  const { page, dialog, button, confirm } = await openPage(box, 'settings');
  await button('Edit', page.getByRole('listitem', { name: 'permission.disallowedTools' })).click();
  await dialog.getByLabel('Scope').selectOption('user');
  await confirm('Save', { text: `${await dialog.getByLabel('Value').inputValue()}\nwrite` });
  expect([stored(box, USER), stored(box, PROJECT)]).toEqual([denying('bash', 'write'), denying('webfetch')]);
});
