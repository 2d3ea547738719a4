import { expect, test } from 'vitest';
import { withUserLock } from '../../src/workspace/lock.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { NOTES, TYPESCRIPT } from '../agent/servers/support.ts';
import { serve } from '../agent/support.ts';
import { sandbox } from '../support/sandbox.ts';
import { codes, startWeb } from './support.ts';

const USER = '~/.solobot/settings.json';
const PROJECT = '.solobot/settings.json';
const stored = (box, file) => JSON.parse(box.read(file));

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
