import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { stringify } from 'yaml';
import { call, saying, serve, useTools } from '../support.ts';
import { answer } from './ids-server.mjs';

const ID = '1873429571034567891';
const SAFE = Number.MAX_SAFE_INTEGER;
const REFUSED = /too large to pass as a number.*\n.*as a string/;
const IDS = { command: process.execPath, args: [join(import.meta.dirname, 'ids-server.mjs')] };

const id = { $ref: '#/components/schemas/Id' };
const order = { allOf: [{ properties: { id, lines: { items: { properties: { id } } }, label: { type: 'string' } } }] };
const SHOP = {
  openapi: '3.0.3',
  paths: {
    '/o/{id}': {
      put: {
        operationId: 'save',
        parameters: [{ name: 'after', in: 'query', schema: id }],
        requestBody: { content: { 'application/json': { schema: order } } },
      },
      get: { operationId: 'order' },
      delete: { operationId: 'order' },
    },
  },
  components: { schemas: { Id: { type: 'integer', format: 'int64', example: 4242 } } },
};

async function useShop(calls, entry = {}, write = JSON.stringify) {
  const seen = [];
  const url = await serve(async (request, response) => {
    if (request.url === '/doc') return void response.end(write(SHOP).replace('4242', ID));
    seen.push(`${request.method} ${request.url} ${await text(request)}`.trim());
    response.end(`{"id":${ID}}`);
  });
  const settings = { apiServers: { shop: { docUrl: `${url}/doc`, ...entry } } };
  return { seen, ...(await useTools(calls, { settings, flags: ['--allow', 'openapi'] })) };
}
const save = (parameters, body = '{}') =>
  call('api_call', `{"api":"shop","operation":"save","parameters":${parameters},"body":${body}}`);

test('a number that would be rounded is refused in a path, a query and a body', async () => {
  const calls = [save(`{"id":${ID}}`), save(`{"id":1,"after":-${ID}}`), save('{"id":1}', `{"lines":[{"id":${ID}}]}`)];
  const { told, seen } = await useShop(calls);
  expect([told, seen]).toEqual([saying(REFUSED, REFUSED, /"body.lines.0.id" is too large/), []]);
});

test.each([JSON.stringify, stringify])('a large id passes exactly, each way, and a safe one as ever', async (write) => {
  const body = (digits) => `{"id":${digits},"lines":[{"id":${digits}}],"label":"${ID}"}`;
  const calls = [
    save(`{"id":"${ID}","after":"${ID}"}`, body(`"${ID}"`)),
    save('{"id":1}', JSON.stringify(body(ID))),
    save(`{"id":${SAFE}}`, body(SAFE)),
    call('api_describe', { api: 'shop', operation: 'save' }),
  ];
  const { told, seen } = await useShop(calls, {}, write);
  expect(seen).toEqual([
    `PUT /o/${ID}?after=${ID} ${body(ID)}`,
    `PUT /o/1 ${body(ID)}`,
    `PUT /o/${SAFE} ${body(SAFE)}`,
  ]);
  expect(told).toEqual(saying(...Array(3).fill(`HTTP 200\n{"id":${ID}}`), new RegExp(`"example":${ID}}`)));
});

const onHttp = async (type, frame) => ({
  url: await serve(async (request, response) => {
    if (request.method !== 'POST') return void response.writeHead(405).end();
    const reply = answer(await text(request));
    response.writeHead(reply ? 200 : 202, { 'content-type': type }).end(reply && frame(reply));
  }),
});

test.each([
  ['stdio', () => IDS],
  ['HTTP', () => onHttp('application/json', (reply) => reply.replace(',', ',\n'))],
  ['a stream of events', () => onHttp('text/event-stream', (reply) => `event: message\r\ndata: ${reply}\r\n\r\n`)],
])('an MCP call on %s sends and gets a large id exactly', async (_, entry) => {
  const calls = [`{"id":${ID}}`, `{"id":"${ID}","label":"${ID}"}`, `{"id":${SAFE}}`];
  const { told } = await useTools(
    calls.map((input) => call('mcp__ids__echo', input)),
    { settings: { mcpServers: { ids: await entry() } }, flags: ['--allow', 'mcp'] },
  );
  expect(told).toEqual(saying(REFUSED, `{"id":${ID},"label":"${ID}"}`, `{"id":${SAFE}}`));
});

test.each([
  [{ disallowedTools: ['PUT /o/{id}'] }, ['GET', 'DELETE']],
  [{ disallowedTools: ['put  /o/{id}', 'GET /o/{id}'] }, ['DELETE']],
  [{ disallowedTools: ['order'] }, ['PUT']],
  [{ allowedTools: ['order', 'PUT /o/{id}'] }, ['GET', 'PUT']],
])('%j leaves %j, by either name and with no warning', async (entry, methods) => {
  const use = (method) => call('api_call', { api: 'shop', operation: `${method} /o/{id}`, parameters: { id: 1 } });
  const { seen, stderr } = await useShop(['GET', 'PUT', 'DELETE'].map(use), entry);
  expect(seen).toEqual(methods.map((method) => `${method} /o/1`));
  expect(stderr).not.toContain('warning');
});

test('a name that matches no operation or tool is reported', async () => {
  const shop = await useShop([call('api_search', { api: 'shop' })], { disallowedTools: ['DELETE /o/{n}'] });
  expect(shop.stderr).toMatch(
    /"DELETE \/o\/\{n\}" in the disallowedTools of "shop" matches nothing.*\n.*"DELETE \/o\/\{id\}"/,
  );
  const ids = { ...IDS, disallowedTools: ['mcp__ids__drop', 'ecko'] };
  const { stderr, requests } = await useTools([call('ls')], { settings: { mcpServers: { ids } } });
  expect(stderr.match(/"\w+" in the disallowedTools/g)).toEqual(['"ecko" in the disallowedTools']);
  expect(requests[0].tools.filter((name) => name.startsWith('mcp__'))).toEqual(['mcp__ids__echo']);
});
