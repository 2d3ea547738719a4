import { text } from 'node:stream/consumers';
import { expect, test } from 'vitest';
import { call, serve, useTools } from '../support.ts';

async function listen(document = {}) {
  const seen = [];
  const url = await serve(async (request, response) => {
    if (request.url === '/doc') return void response.end(JSON.stringify({ openapi: '3.0.4', ...document }));
    seen.push({ url: request.url, headers: request.headers, body: await text(request) });
    response.end('{}');
  });
  return { url, seen };
}

/** Each call is an operation, its parameters and its body. */
async function use(document, calls, entry = () => ({})) {
  const { url, seen } = await listen(document);
  const settings = { apiServers: { shop: { docUrl: `${url}/doc`, ...entry(url) } } };
  const steps = calls.map(([operation, parameters, body]) =>
    call('api_call', { api: 'shop', operation, parameters, body }),
  );
  const { told } = await useTools(steps, { settings, flags: ['--allow', 'openapi'] });
  return { seen, told, urls: seen.map((each) => each.url) };
}

const VALUES = ['a', ['a', 'b,c'], { R: 1, G: 2 }];
const STYLES = [
  ['path', 'simple', false, 'a', 'a,b%2Cc', 'R,1,G,2'],
  ['path', 'simple', true, 'a', 'a,b%2Cc', 'R=1,G=2'],
  ['path', 'label', false, '.a', '.a,b%2Cc', '.R,1,G,2'],
  ['path', 'label', true, '.a', '.a.b%2Cc', '.R=1.G=2'],
  ['path', 'matrix', false, ';v=a', ';v=a,b%2Cc', ';v=R,1,G,2'],
  ['path', 'matrix', true, ';v=a', ';v=a;v=b%2Cc', ';R=1;G=2'],
  ['query', 'form', false, '?v=a', '?v=a,b%2Cc', '?v=R,1,G,2'],
  ['query', 'form', true, '?v=a', '?v=a&v=b%2Cc', '?R=1&G=2'],
  ['query', 'spaceDelimited', false, '?v=a', '?v=a%20b%2Cc', '?v=R%201%20G%202'],
  ['query', 'pipeDelimited', false, '?v=a', '?v=a%7Cb%2Cc', '?v=R%7C1%7CG%7C2'],
  ['query', 'deepObject', true, '?v=a', '?v%5B0%5D=a&v%5B1%5D=b%2Cc', '?v%5BR%5D=1&v%5BG%5D=2'],
];

test('each style writes a text, a list and an object as the specification does', async () => {
  const paths = Object.fromEntries(
    STYLES.map(([place, style, explode], n) => [
      `/${n}/${place === 'path' ? '{v}' : ''}`,
      { get: { operationId: `s${n}`, parameters: [{ name: 'v', in: place, style, explode }] } },
    ]),
  );
  const { urls } = await use(
    { paths },
    STYLES.flatMap((_, n) => VALUES.map((v) => [`s${n}`, { v }])),
  );
  expect(urls).toEqual(STYLES.flatMap((row, n) => row.slice(3).map((end) => `/${n}/${end}`)));
});

test("a key's query, reserved characters, headers, cookies and a form's encoding are kept", async () => {
  const parameters = [
    { name: 'file', in: 'query', allowReserved: true },
    { name: 'x-color', in: 'header', explode: true },
    ...['lang', 'prefs', 'session'].map((name) => ({ name, in: 'cookie' })),
  ];
  const encoding = { meta: { style: 'deepObject' }, ids: { explode: false } };
  const form = (type) => ({ content: { [type]: { encoding } } });
  const paths = {
    '/m?beta=true': {
      post: { operationId: 'send', parameters, requestBody: form('application/x-www-form-urlencoded') },
    },
    '/parts#two': { post: { operationId: 'parts', requestBody: form('multipart/form-data') } },
  };
  const given = { file: 'a/b:c&d#', 'x-color': { R: 1, G: 2 }, lang: 'zh; a', prefs: { session: 'other', dark: 1 } };
  const body = { meta: { a: { b: 1 } }, ids: [1, 2], plain: { c: 1 } };
  const { seen } = await use(
    { paths },
    [
      ['send', given, body],
      ['parts', {}, body],
    ],
    () => ({ headers: { Cookie: 'session=mine' } }),
  );
  expect(seen).toMatchObject([
    {
      url: '/m?beta=true&file=a/b:c%26d%23',
      headers: { 'x-color': 'R=1,G=2', cookie: 'session=mine; lang=zh%3B%20a; dark=1' },
      body: 'meta%5Ba%5D%5Bb%5D=1&ids=1,2&plain=%7B%22c%22%3A1%7D',
    },
    { url: '/parts' },
  ]);
  const parts = await new Response(seen[1].body, { headers: seen[1].headers }).formData();
  expect(Object.fromEntries(parts)).toEqual({ 'meta[a][b]': '1', ids: '1,2', plain: '{"c":1}' });
});

test.each([
  ['', undefined, ''],
  ['https://shop.example', '/gateway/v1', '/gateway'],
])('the servers of a path and of an operation count, but never on another host (%#)', async (host, base, prefix) => {
  const other = await listen();
  const on = (url) => ({ servers: [{ url }] });
  const paths = {
    '/a': { get: {} },
    '/b': { ...on(`${host}/v2`), get: {}, put: on(`${host}/v3`), post: on(other.url) },
  };
  const { urls, seen, told } = await use(
    { ...on(`${host}/v1`), paths },
    [['GET /a'], ['GET /b'], ['PUT /b'], ['POST /b']],
    (url) => ({ apiBaseUrl: base && url + base, headers: { 'x-key': 'the-key' } }),
  );
  expect(urls).toEqual(['/v1/a', '/v2/b', '/v3/b'].map((path) => prefix + path));
  expect([seen[2].headers['x-key'], told[3], other.seen]).toEqual([
    'the-key',
    expect.stringContaining('another host'),
    [],
  ]);
});
