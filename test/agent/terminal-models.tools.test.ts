import { statSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { openChat, READY, withChat } from './chat.ts';
import { failing, scriptedModel, serve } from './support.ts';

const SETTINGS = '~/.solobot/settings.json';

/** A preset's own address is replaced before anything is sent. */
async function giveAddress(chat, url) {
  await chat.shows('The address of the API');
  chat.press('C-u');
  await chat.hides('> http');
  await chat.type(url);
}

test('with no model, it asks until one answers, and saves only that', async () => {
  const { url, requests } = await scriptedModel([failing(401), 'OK', 'Hello.']);
  const box = sandbox();
  const chat = openChat(box);
  await chat.choose('Where does it run?', 'DeepSeek');
  await chat.shows('> https://api.deepseek.com/v1');
  await giveAddress(chat, 'my server');
  await chat.shows('is no web address');
  for (const key of ['sk-wrong', 'sk-right']) {
    await giveAddress(chat, url);
    await chat.shows('The API key');
    expect(box.exists(SETTINGS)).toBe(false);
    chat.press('C-u', key, 'Enter');
    await chat.choose('Which model?', 'm-2');
  }
  await chat.shows(READY);
  await chat.say('Hi', 'Hello.');

  const entry = { standard: 'openai', apiUrl: url, apiKey: 'sk-right', model: 'm-2' };
  expect(JSON.parse(box.read(SETTINGS))).toEqual({ models: { 'm-2': entry } });
  expect(statSync(box.path(SETTINGS)).mode & 0o777).toBe(0o600);
  expect(requests.map(({ headers }) => headers.authorization.slice(10))).toEqual(['wrong', 'right', 'right']);
  expect(chat.bytes()).not.toMatch(/sk-(wrong|right)/);
});

test('for Ollama it asks for the context length, by which it summarises', async () => {
  const { url } = await scriptedModel([]);
  const box = sandbox();
  const chat = openChat(box);
  await chat.choose('Where does it run?', 'Ollama');
  await giveAddress(chat, url);
  await chat.choose('Which model?', 'm-1');
  await chat.shows('> 64000');
  chat.press('C-u', '32768', 'Enter');
  await chat.shows('0/33K tokens');
  expect(JSON.parse(box.read(SETTINGS)).models['m-1'].contextLength).toBe(32768);
});

test('Esc at the first question leaves, and saves nothing', async () => {
  const box = sandbox();
  const chat = openChat(box);
  await chat.shows('Where does it run?');
  chat.press('Escape');
  expect([await chat.exitCode(), box.exists(SETTINGS)]).toEqual([1, false]);
});

test('/model adds a model that its service does not list, and goes on with it', async () => {
  const other = await scriptedModel(['OK', 'From the other.']);
  const url = await serve((request, response) =>
    response.writeHead(request.method === 'GET' ? 404 : 307, { location: other.url + request.url }).end(),
  );
  const { chat } = await withChat(['One.']);
  await chat.say('first-prompt', 'One.');
  await chat.type('/model');
  await chat.choose('Use which model?', 'Add a model');
  await chat.choose('Where does it run?', 'Other, Anthropic');
  await giveAddress(chat, url);
  await chat.shows('The API key');
  chat.press('Enter');
  await chat.shows("The model's name");
  await chat.say('mine-1', 'Using mine-1');
  await chat.say('Go on', 'From the other.');
  expect(other.requests[1]).toMatchObject({ path: '/v1/messages', body: { model: 'mine-1' } });
  expect(other.requests[1].all).toContain('first-prompt');
});
