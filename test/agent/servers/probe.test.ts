import { expect, test } from 'vitest';
import { sceneOf } from '../../../src/agent/agent.ts';
import { probe } from '../../../src/agent/probe.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { sandbox } from '../../support/sandbox.ts';
import { serve } from '../support.ts';
import { NOTES, TYPESCRIPT } from './support.ts';

test('the connection test says what each kind of server offers, or why it failed', async () => {
  const url = await serve((_, response) => response.end('openapi: 3.0.0\npaths: { /a: { get: {}, put: {} } }'));
  const box = sandbox({
    '~/.solobot/settings.json': {
      mcpServers: { good: { ...NOTES, allowedTools: ['add', 'draw'] }, bad: { command: 'no-such-program' } },
      apiServers: { good: { docUrl: url }, bad: { docUrl: 'nowhere.json' } },
      lspServers: { good: TYPESCRIPT, bad: { command: ['false'], extensions: ['.ts'] } },
    },
  });
  const scene = sceneOf(openWorkspace(box.system), { show() {} });
  const tried = (name) =>
    Promise.all(
      ['mcpServers', 'apiServers', 'lspServers'].map((kind) =>
        probe(scene, kind, name).catch(({ message }) => message),
      ),
    );
  expect(await tried('good')).toEqual([
    '2 tools: add, draw',
    `2 operations at ${url}`,
    expect.stringMatching(/^typescript.* started, for \.ts$/),
  ]);
  expect(await tried('bad')).toEqual(
    ['cannot be started', 'has no document', 'exited with code 1'].map((said) => expect.stringContaining(said)),
  );
});

test('a provider with no model yet is asked for its list', async () => {
  const apiUrl = await serve(({ headers }, response) =>
    response.writeHead(headers.authorization === 'Bearer right' ? 200 : 401).end('{"data":[{"id":"a"},{"id":"b"}]}'),
  );
  const providers = { good: { apiUrl, apiKey: 'right' }, bad: { apiUrl, apiKey: 'wrong' } };
  const scene = sceneOf(openWorkspace(sandbox({ '~/.solobot/settings.json': { providers } }).system), { show() {} });
  expect(await probe(scene, 'providers', 'good')).toBe('2 models');
  await expect(probe(scene, 'providers', 'bad')).rejects.toThrow(/answered 401.*"apiKey"/s);
});
