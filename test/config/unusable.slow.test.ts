import { expect, test } from 'vitest';
import { findModel } from '../../src/agent/models/catalog.ts';
import { RESOURCES } from '../../src/config/resources.ts';
import { sandbox } from '../support/sandbox.ts';

const URL = 'http://127.0.0.1:9/v1';

async function doctor(settings) {
  const box = sandbox();
  box.write({ [`${box.env.HOME}/.solobot/settings.json`]: JSON.stringify(settings) });
  return (await box.json(['doctor'])).findings.map(({ message }) => message);
}

test('doctor names each entry that can never work', async () => {
  expect(
    await doctor({
      models: { bare: { model: 'x' }, lost: { provider: 'nosuch' }, odd: { apiUrl: URL, standard: 'gemini' } },
      providers: { p: { apiUrl: 'localhost:9' } },
      mcpServers: { local: { type: 'stdio', url: URL }, remote: { type: 'sse', command: 'x' } },
      apiServers: { file: { docUrl: 'api.json' }, ftp: { docUrl: 'ftp://127.0.0.1/api.json' } },
      lspServers: { ts: { command: ['x'] } },
    }),
  ).toEqual(
    [
      /models\.bare.*"apiUrl"\.$/,
      /models\.lost.*no provider "nosuch"/,
      /models\.odd.*"gemini"/,
      /providers\.p.*"apiUrl"/,
      /mcpServers\.local.*"command"/,
      /mcpServers\.remote.*"url"/,
      /apiServers\.file.*"apiBaseUrl"/,
      /apiServers\.ftp.*"docUrl"/,
      /lspServers\.ts.*"extensions"/,
    ].map((pattern) => expect.stringMatching(pattern)),
  );
});

test('their honest twins pass in silence', async () => {
  expect(
    await doctor({
      models: { via: { provider: 'p' }, dialect: { provider: 'ollama', apiUrl: URL }, off: { enabled: false } },
      providers: { p: { apiUrl: URL }, shared: { standard: 'anthropic' } },
      mcpServers: { local: { command: 'x' }, remote: { url: URL } },
      apiServers: { file: { docUrl: 'api.json', apiBaseUrl: URL }, web: { docUrl: URL } },
      lspServers: { ts: { command: ['x'], extensions: ['.ts'] } },
    }),
  ).toEqual([]);
});

test('an entry can be built up one field at a time, and is told what it lacks', async () => {
  const box = sandbox();
  const set = (key, value) => box.json(['config', 'set', key, value]);
  expect(await set('models.m.provider', 'p')).toMatchObject({ exit: 0, diagnostics: [{ code: 'unusable-entry' }] });
  expect(await set('providers.p.apiUrl', URL)).toMatchObject({ exit: 0, diagnostics: [] });
  expect(await set('models.m.model', 'x')).toMatchObject({ exit: 0, diagnostics: [] });
});

test('the default model is the first that can work', () => {
  const models = { bare: RESOURCES.models.parse({}), good: RESOURCES.models.parse({ apiUrl: URL }) };
  const scene = { settings: {}, resources: { models, providers: {} } };
  expect(findModel(scene).name).toBe('good');
  expect(() => findModel(scene, 'bare')).toThrow('no web address');
});
