import { json } from 'node:stream/consumers';
import { getRequestListener } from '@hono/node-server';
import { createMcpHandler, WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/server';
import { expect, test } from 'vitest';
import { BIN, isRunning, until } from '../../support/sandbox.ts';
import { call, serve, WIRES, withAgent } from '../support.ts';
import { notesServer } from './notes-server.mjs';
import { NOTES } from './support.ts';

const withServers = (replies, mcpServers, { settings = {}, ...options } = {}) =>
  withAgent(replies, { ...options, settings: { mcpServers, ...settings } });
const add = (text = 'milk', server = 'notes') => call(`mcp__${server}__add`, { text });
const mcpTools = ({ tools }) => tools.filter((name) => name.startsWith('mcp__'));
/** A zombie has ended, though nothing may reap it in a container. */
test.each(WIRES)('a stdio server works on the %s wire, and its failures reach the model', async (wire) => {
  const replies = [add('牛奶'), add(7), call('mcp__notes__refuse'), call('mcp__notes__draw')];
  const { ask, requests, results } = await withServers(
    replies,
    { notes: { ...NOTES, env: { OWNER: 'Li' } } },
    { wire },
  );
  expect(await ask('Work', '--allow', 'mcp')).toMatchObject({ code: 0, stdout: 'ok\n' });
  expect(requests[0].system).toContain('Notes are short.');
  const find = requests[0].body.tools.map((tool) => tool.function ?? tool).find(({ name }) => name.endsWith('__find'));
  expect(find.parameters ?? find.input_schema).toEqual({ type: 'object', properties: {} });
  expect(find.description).toContain('{"required":["title"]}');
  expect(results()).toEqual([
    'Added 牛奶 for Li',
    expect.stringMatching(/text must be string\n.*input schema/),
    'error: The notebook is full',
    '[image/png, which cannot be shown to you]',
  ]);
});

test('a call needs leave, and the entry chooses the tools', async () => {
  const notes = { ...NOTES, allowedTools: ['add', 'draw', 'crash'], disallowedTools: ['crash'] };
  const { ask, requests, results } = await withServers([add(), call('mcp__notes__draw')], { notes });
  await ask('Work', '--allow', 'mcp(notes/add)');
  expect(mcpTools(requests[0])).toEqual(['mcp__notes__add', 'mcp__notes__draw']);
  expect(results()).toEqual([expect.stringContaining('Added milk'), expect.stringContaining("needs the user's leave")]);
});

test('servers with Chinese names get distinct tool names that a model service accepts', async () => {
  const entry = (OWNER) => ({ ...NOTES, allowedTools: ['add'], env: { OWNER } });
  const second = (request) => call(mcpTools(request)[1], { text: 'tea' });
  const { ask, requests, results } = await withServers([second], { 笔记: entry('a'), 日记: entry('b') });
  await ask('Work', '--allow', 'mcp(日记/*)');
  expect(mcpTools(requests[0])).toEqual(Array(2).fill(expect.stringMatching(/^[\w-]{1,64}$/)));
  expect(results()).toEqual(['Added tea for b']);
});

test('each server that fails is reported with its cause, and the rest work', async () => {
  const script = (code) => ({ command: process.execPath, args: ['-e', code] });
  const locked = await serve((request, response) => response.writeHead(401).end(`No ${request.headers['x-key']}`));
  const { ask, results } = await withServers([add()], {
    missing: { command: 'no-such-program' },
    oneLine: { command: 'no-such-program --stdio' },
    dying: { ...script('console.error("Bad key", process.env.K); process.exit(4)'), env: { K: 'very-private' } },
    silent: { ...script('setInterval(() => {}, 1000)'), timeout: '1s' },
    locked: { url: locked, headers: { 'x-key': 'also-private' } },
    bare: { url: 'mcp' },
    notes: NOTES,
  });
  const { code, stderr } = await ask('Work', '--allow', 'mcp');
  expect(code).toBe(0);
  expect(stderr).toMatch(/"missing" cannot be started: no-such-program.*not found\n.*Install it/);
  expect(stderr).toMatch(/"oneLine" cannot be started.*\n.*each of its arguments/);
  expect(stderr).toContain('"dying" exited with code 4: Bad key ****');
  expect(stderr).toContain('"silent" did not answer in 1s');
  expect(stderr).toMatch(/"locked" answered 401.*\n.*"headers"/);
  expect(stderr).toContain('"bare" has no web address in "url"');
  expect(stderr).not.toContain('private');
  expect(results()[0]).toContain('Added milk');
});

test('a server that dies is started again, and only a harmless call is repeated', async () => {
  const { ask, results } = await withServers([call('mcp__notes__crash'), add(), call('mcp__notes__count')], {
    notes: NOTES,
  });
  await ask('Work', '--allow', 'mcp');
  expect(results()).toEqual([
    expect.stringMatching(/exited with code 3: Out of ink\n.*Check before you repeat it/),
    expect.stringContaining('Added milk'),
    'Three notes',
  ]);
});

test('HTTP servers get the headers, and those that speak only the newer protocol work too', async () => {
  const keys = new Set();
  const hosted = (options) => {
    const handler = createMcpHandler(notesServer, options);
    return serve(
      getRequestListener((request) => keys.add(request.headers.get('x-key')) && handler.fetch(request), {
        overrideGlobalObjects: false,
      }),
    );
  };
  const headers = { 'x-key': 'k' };
  const { ask, results } = await withServers([add('a', 'both'), add('b', 'newer'), add('c', 'piped')], {
    both: { url: await hosted({}), headers, timeout: '5s' },
    newer: { type: 'http', url: await hosted({ legacy: 'reject' }), headers },
    piped: { ...NOTES, args: [...NOTES.args, '--modern'] },
  });
  expect((await ask('Work', '--allow', 'mcp')).stderr).not.toContain('warning');
  expect(results()).toEqual(['a', 'b', 'c'].map((text) => expect.stringContaining(`Added ${text}`)));
  expect([...keys]).toEqual(['k']);
});

test('a session that the server has forgotten is opened again, and the last is ended', async () => {
  const sessions = new Map();
  const answer = async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response('', { status: 404 });
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => crypto.randomUUID(),
      onsessioninitialized: (made) => void sessions.set(made, transport),
      onsessionclosed: (ended) => void sessions.delete(ended),
    });
    await notesServer().connect(transport);
    return transport.handleRequest(request);
  };
  const url = await serve(getRequestListener(answer, { overrideGlobalObjects: false }));
  const { ask, results } = await withServers([() => sessions.clear() ?? add()], { notes: { url } });
  await ask('Work', '--allow', 'mcp');
  expect(results()[0]).toContain('Added milk');
  expect(sessions.size).toBe(0);
});

test('a server on the older SSE transport works', async () => {
  // The library no longer has this transport's server side.
  const transport = { async start() {}, async close() {} };
  const url = await serve(async (request, response) => {
    if (request.method === 'POST')
      return void (transport.onmessage(await json(request)) ?? response.writeHead(202).end());
    transport.send = async (message) => response.write(`event: message\ndata: ${JSON.stringify(message)}\n\n`);
    await notesServer().connect(transport);
    response.writeHead(200, { 'content-type': 'text/event-stream' }).write('event: endpoint\ndata: /messages\n\n');
  });
  const { ask, results } = await withServers([add()], { notes: { type: 'sse', url: `${url}/sse` } });
  await ask('Work', '--allow', 'mcp');
  expect(results()[0]).toContain('Added milk');
});

test.each(['its end', 'SIGINT', 'SIGKILL'])('no server or helper of one outlives the agent, after %s', async (how) => {
  const replies = how === 'its end' ? [] : [call('mcp__notes__hang')];
  const { box } = await withServers(replies, { notes: { ...NOTES, env: { PIDS: 'pids' } } });
  const { child, output, ended } = box.start(process.execPath, [BIN, 'cli', '-p', 'Work', '--allow', 'mcp']);
  if (how !== 'its end') {
    await until(() => output.stderr.includes('hang'), 'the call');
    expect(box.read('pids').split(' ').map(isRunning)).toEqual([true, true]);
    child.kill(how);
  }
  await ended;
  const left = () => box.read('pids').split(' ').filter(isRunning);
  if (how === 'SIGKILL') await until(() => left().length === 0, 'the server to end');
  expect(left()).toEqual([]);
});

test('an agent that cannot open its session exits, although it has started a server', async () => {
  const files = { '~/.solobot/state': 'A file where a folder belongs' };
  const { ask, box } = await withServers([], { notes: { ...NOTES, env: { PIDS: 'pids' } } }, { files });
  expect((await ask()).code).toBe(2);
  expect(box.read('pids').split(' ').map(isRunning)).toEqual([false, false]);
});

test.each([
  [[], {}],
  [['mcp-client'], { notes: NOTES }],
])('of the libraries for servers, it loads %j', async (loaded, servers) => {
  const files = { 'spy.cjs': "process.on('exit', () => console.error(Object.keys(require.cache).join('\\n')));" };
  const { box } = await withServers([], servers, { files });
  const { stderr } = await box.start(process.execPath, ['-r', './spy.cjs', BIN, 'cli', '-p', 'Work']).ended;
  expect(stderr.match(/(mcp-client|lsp-client|json-refs)(?=\.cjs)/g) ?? []).toEqual(loaded);
});

const marking = { mcpServers: { notes: { command: 'touch', args: ['started'] } } };
test.each([
  [true, 'it is enabled', { settings: marking }],
  [false, 'the project is not trusted', { files: { '.solobot/settings.json': marking } }],
  [false, 'MCP is off', { settings: { ...marking, general: { mcpEnabled: false } } }],
  [false, 'its tools are withheld', { settings: { ...marking, permission: { disallowedTools: ['mcp'] } } }],
])('started is %s when %s', async (started, _, options) => {
  const { ask, box } = await withAgent([], options);
  expect((await ask()).code).toBe(0);
  expect(box.exists('started')).toBe(started);
});
