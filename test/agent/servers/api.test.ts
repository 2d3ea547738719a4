import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { call, serve, WIRES, withAgent } from '../support.ts';

const ref = (name) => ({ $ref: `#/components/schemas/${name}` });
const jsonOf = (schema) => ({ content: { 'application/json': { schema } } });
const query = (name, more = {}) => ({ name, in: 'query', schema: { type: 'string' }, ...more });

const SHOP = {
  openapi: '3.1.0',
  servers: [{ url: '/{version}', variables: { version: { default: 'v1' } } }],
  paths: {
    '/orders/{id}': {
      parameters: [{ $ref: '#/components/parameters/Id' }],
      get: {
        operationId: 'getOrder',
        summary: '查询订单详情',
        parameters: [
          query('tag'),
          query('sort', { explode: false }),
          query('filter', { style: 'deepObject' }),
          { name: 'X-Key', in: 'header', required: true },
        ],
        responses: { 200: jsonOf(ref('Order')) },
      },
      delete: { operationId: 'deleteOrder' },
    },
    '/orders': { post: { operationId: 'createOrder', requestBody: { required: true, ...jsonOf(ref('Order')) } } },
    '/broken': { get: 'nonsense' },
    ...Object.fromEntries(
      Array.from({ length: 2000 }, (_, n) => [`/things/t${n}`, { get: { summary: 'Read a thing' } }]),
    ),
  },
  components: {
    parameters: { Id: { name: 'id', in: 'path', description: 'The order number' } },
    schemas: {
      Order: { properties: { parent: ref('Order'), item: ref('Item«Sku»'), lost: ref('Nowhere') } },
      'Item«Sku»': { properties: { sku: { type: 'string' } } },
    },
  },
};

const SWAGGER = `\uFEFFswagger: 2.0\r
basePath: /old\r
paths:\r
  /login:\r
    post:\r
      consumes: [application/x-www-form-urlencoded]\r
      parameters: [{ name: user, in: formData, type: string }]\r
  /upload:\r
    post:\r
      consumes: [multipart/form-data]\r
      parameters: [{ name: title, in: formData, type: string }]\r
  /pets:\r
    put:\r
      operationId: putPet\r
      parameters:\r
        - { name: ids, in: query, type: array, collectionFormat: pipes, items: { type: integer } }\r
        - { name: pet, in: body, schema: { $ref: '#/definitions/Pet' } }\r
definitions:\r
  Pet: { properties: { nickname: { type: string } } }\r
`;

/** Serves the document at /doc. `answers` are given in turn to the other requests, which `seen` records. */
async function service(document, answers = []) {
  const seen = [];
  const url = await serve(async (request, response) => {
    if (request.url === '/doc')
      return void response.end(typeof document === 'string' ? document : JSON.stringify(document));
    seen.push({ line: `${request.method} ${request.url}`, headers: request.headers, body: await text(request) });
    const [status, body, headers] = answers.shift() ?? [200, '{"ok":"好"}'];
    response.writeHead(status, headers).end(body);
  });
  return { url, seen, entry: { docUrl: `${url}/doc`, headers: { 'x-key': 'the-api-key' } } };
}

const withShop = (replies, shop, options = {}) =>
  withAgent(replies, { ...options, settings: { apiServers: { shop } } });
const search = (query, api = 'shop') => call('api_search', { api, query });
const describe = (operation) => call('api_describe', { api: 'shop', operation });
const use = (operation, parameters, body) => call('api_call', { api: 'shop', operation, parameters, body });

test.each(WIRES)('an operation among 2,000 is found, read and called on the %s wire', async (wire) => {
  const { entry, seen } = await service(SHOP);
  const parameters = { id: 'a/b 单', tag: ['x', 'y&z'], sort: ['a', 'b'], filter: { paid: true } };
  const replies = [search('订单'), search('things'), describe('getOrder'), use('getOrder', parameters)];
  const { ask, requests, results } = await withShop(replies, entry, { wire });
  await ask();
  expect(JSON.stringify(requests[0].body)).not.toMatch(/getOrder|things/);
  const [found, many, described, answer] = results();
  expect(found).toBe('getOrder (GET /orders/{id}): 查询订单详情');
  expect(many).toContain('[1985 more.');
  expect(described).toContain('parameter id (path, required) {} The order number');
  expect(described).toContain(
    '{"parent":{"$ref":"Order"},"item":{"properties":{"sku":{"type":"string"}}},"lost":{"$ref":"Nowhere"}}',
  );
  expect(described).not.toContain('X-Key');
  expect(answer).toBe('HTTP 200\n{"ok":"好"}');
  const line = 'GET /v1/orders/a%2Fb%20%E5%8D%95?tag=x&tag=y%26z&sort=a,b&filter%5Bpaid%5D=true';
  expect(seen).toMatchObject([{ line, headers: entry.headers }]);
});

test('a Swagger 2 file works as people save it, with forms and bodies', async () => {
  const { url, seen } = await service('');
  const replies = [
    describe('putPet'),
    use('putPet', { ids: [1, 2] }, '{"nickname":"旺财"}'),
    use('POST /login', {}, { user: 'a b' }),
    use('POST /upload', {}, { title: '标题' }),
  ];
  const entry = { docUrl: 'api.yaml', apiBaseUrl: `${url}/base/` };
  const { ask, results } = await withShop(replies, entry, { files: { 'api.yaml': SWAGGER } });
  await ask('Work', '--allow', 'openapi');
  expect(results()[0]).toContain('nickname');
  expect(seen).toMatchObject([
    { line: 'PUT /base/pets?ids=1%7C2', body: '{"nickname":"旺财"}', headers: { 'content-type': 'application/json' } },
    { line: 'POST /base/login', body: 'user=a+b' },
    { line: 'POST /base/upload' },
  ]);
  const { body, headers } = seen[2];
  expect((await new Response(body, { headers }).formData()).get('title')).toBe('标题');
});

test('a call that is wrong, withheld or not allowed sends nothing', async () => {
  const { entry, seen } = await service(SHOP);
  const cases = [
    [use('getOrder', {}), 'getOrder needs id'],
    [use('getOrder', { id: 1, 'X-Key': 'mine' }), 'no parameter "X-Key". It takes id, tag, sort, filter.'],
    [use('getOrder', { id: '..' }), 'cannot be ".."'],
    [use('createOrder'), 'needs a body'],
    [use('createOrder', {}, {}), "needs the user's leave"],
    [use('DELETE /orders/{id}', { id: 1 }), 'offers no operation'],
    [search('x', 'shoe'), 'Use shop'],
  ];
  const { ask, results } = await withShop(
    cases.map(([made]) => made),
    { ...entry, disallowedTools: ['deleteOrder'] },
  );
  await ask('Work', '--allow', 'openapi(shop/deleteOrder)');
  expect(results()).toEqual(cases.map(([, said]) => expect.stringContaining(said)));
  expect(seen).toEqual([]);
});

test('only reads are retried, answers are bounded, and a redirect never takes the key to another host', async () => {
  const other = await service('');
  const moved = [
    [302, '', { location: '/moved' }],
    [302, '', { location: `${other.url}/x` }],
  ];
  const { entry, seen } = await service(SHOP, [[503, ''], [200, 'x'.repeat(1e6)], [503, 'Busy'], ...moved]);
  const read = use('getOrder', { id: 1 });
  const { ask, results } = await withShop([read, use('createOrder', {}, {}), read], entry);
  await ask('Work', '--allow', 'openapi(shop/createOrder)');
  expect(results()).toEqual([
    expect.stringMatching(/^HTTP 200\nx{30000}\n\[Cut/),
    'error: HTTP 503\nBusy',
    `HTTP 302\nlocation: ${other.url}/x`,
  ]);
  const get = 'GET /v1/orders/1';
  expect(seen.map(({ line }) => line)).toEqual([get, get, 'POST /v1/orders', get, 'GET /moved']);
  expect(other.seen).toEqual([]);
});

test('each API that fails is reported with its cause, and the rest work', async () => {
  const shop = await service(SHOP);
  const apiServers = {
    page: (await service('<!DOCTYPE html><title>Swagger UI</title>')).entry,
    elsewhere: (await service({ ...SHOP, servers: [{ url: shop.url }] })).entry,
    locked: { docUrl: await serve((_, response) => response.writeHead(401).end()) },
    silent: { docUrl: await serve(() => {}), timeout: '1s' },
    lost: { docUrl: 'nowhere.json' },
    shop: shop.entry,
  };
  const { ask, results } = await withAgent(
    Object.keys(apiServers).map((api) => search('getOrder', api)),
    { settings: { apiServers } },
  );
  const { stderr } = await ask();
  expect(stderr).toMatch(/warning: The API "page" has no OpenAPI document.*\n.*not at its web page/);
  expect(stderr).toMatch(/warning: The API "elsewhere" has a document that names another host.*\n.*apiBaseUrl/);
  expect(stderr).toMatch(/warning: The API "locked" answered 401.*\n.*"headers"/);
  expect(stderr).toContain('warning: The API "silent" did not answer in 1s');
  expect(stderr).toContain('warning: The API "lost" has no document: nowhere.json');
  expect(results().at(-1)).toMatch(/^getOrder/);
});
