import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { readdirSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { json } from 'node:stream/consumers';
import { expect, onTestFinished, test } from 'vitest';
import { PROMISE, runLoop } from '../support/agent.ts';
import { BUSY } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const LOG = '.solobot/logs/solobot.log';

/** Stands in for the services, on loopback. */
async function receiver(answers = {}) {
  const got = {};
  const server = createServer(async (request, response) => {
    const { pathname, searchParams } = new URL(request.url, 'http://localhost');
    got[pathname] = { query: Object.fromEntries(searchParams), headers: request.headers, body: await json(request) };
    const [status, body] = answers[pathname] ?? [200, { code: 0, errcode: 0 }];
    response.writeHead(status).end(JSON.stringify(body));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => server.close().closeAllConnections());
  return { got, url: `http://127.0.0.1:${server.address().port}` };
}

/** HMAC-SHA256 as RFC 2104 defines it for a short key: another implementation than the one under test. */
function hmac(key, text) {
  const padded = (pad) => Buffer.concat([Buffer.from(key)], 64).map((byte) => byte ^ pad);
  const inner = createHash('sha256').update(padded(0x36)).update(text).digest();
  return createHash('sha256').update(padded(0x5c)).update(inner).digest('base64');
}

test('each kind of channel hears that a loop needs its user, in its own form', async () => {
  const { got, url } = await receiver();
  const box = sandbox({
    '~/.solobot/channels/feishu.json': { type: 'feishu', url: `${url}/feishu`, secret: 'one' },
    '~/.solobot/channels/钉钉.json': `\uFEFF{\r\n"type": "dingtalk", "url": " ${url}/ding?access_token=T ", "secret": "SECtwo",\r\n}`,
    '~/.solobot/channels/hook.json': { type: 'webhook', url: `${url}/hook`, headers: { 'x-key': 'three' } },
    '~/.solobot/channels/command.json': {
      type: 'command',
      command: 'cat > ../stdin; printf %s "$SOLOBOT_NOTICE" > ../text',
    },
  });
  const question = '用哪个库？ $(touch pwned) <at user_id="all">';
  await runLoop(box, [BUSY, `<blocked>${question}</blocked>`]);

  const { body: notice, headers } = got['/hook'];
  expect(notice).toMatchObject({
    state: 'paused',
    reason: 'blocked',
    iteration: 2,
    goal: 'Do the task',
    project: box.root,
  });
  expect([notice.text, headers['x-key']]).toEqual([expect.stringContaining(question), 'three']);
  expect([JSON.parse(box.read('../stdin')), box.read('../text'), box.exists('pwned')]).toEqual([
    notice,
    notice.text,
    false,
  ]);

  const feishu = got['/feishu'].body;
  expect(feishu).toEqual({
    timestamp: expect.stringMatching(/^\d{10}$/),
    sign: hmac(`${feishu.timestamp}\none`, ''),
    msg_type: 'text',
    content: { text: notice.text.replace('<at', '＜at') },
  });
  const { query, body } = got['/ding'];
  expect(query).toEqual({
    access_token: 'T',
    timestamp: expect.stringMatching(/^\d{13}$/),
    sign: hmac('SECtwo', `${query.timestamp}\nSECtwo`),
  });
  expect(body).toEqual({ msgtype: 'text', text: { content: notice.text } });
});

test('a failed notice fails nothing, and is logged without its address', async () => {
  const { url } = await receiver({ '/SECRETPATH': [200, { code: 19021, msg: 'sign match fail' }], '/down': [503, {}] });
  const box = sandbox({
    '~/.solobot/channels/a.json': { type: 'feishu', url: `${url}/SECRETPATH` },
    '~/.solobot/channels/b.json': { type: 'webhook', url: `${url}/down` },
    '~/.solobot/channels/c.json': { type: 'command', command: 'exit 4' },
    '~/.solobot/channels/d.json': { type: 'slack' },
  });
  const loop = await runLoop(box, [{ write: { 'guide.md': 'Words.' }, say: PROMISE }]);
  expect(loop).toMatchObject({
    exit: 0,
    state: 'done',
    diagnostics: [{ code: 'bad-channel', file: '~/.solobot/channels/d.json' }],
  });
  const log = box.read(LOG);
  for (const cause of ['19021: sign match fail', 'answered 503', 'exited 4']) expect(log).toContain(cause);
  expect(log).not.toContain('SECRETPATH');
});

test("a project's channel sends nothing until it is trusted, and the request shows no secret", async () => {
  const { got, url } = await receiver();
  const channel = (path) => ({ '.solobot/channels/team.json': { type: 'feishu', url: `${url}/${path}` } });
  const box = sandbox(channel('SECRETPATH'));
  const refused = await runLoop(box, [PROMISE]);
  expect(refused).toMatchObject({
    exit: 2,
    diagnostics: [{ code: 'untrusted', message: expect.stringContaining(url) }],
  });
  expect(JSON.stringify(refused)).not.toContain('SECRETPATH');
  await runLoop(box, [{ write: channel('by-the-agent'), say: PROMISE }], ['--trust']);
  expect(got).toEqual({});
  box.write(channel('SECRETPATH'));
  await runLoop(box, [PROMISE]);
  expect(Object.keys(got)).toEqual(['/SECRETPATH']);
});

test('the log tells the run, stays out of git, and is rotated', async () => {
  const box = sandbox();
  box.write({ [LOG]: 'x'.repeat(1024 * 1024), [`${LOG}.1`]: 'one', [`${LOG}.2`]: 'two', [`${LOG}.3`]: 'three' });
  await runLoop(box, [PROMISE], ['--max', '1', '--verify', 'false']);
  expect(box.read(LOG)).toMatch(
    /started; running[\s\S]*iteration 1: iteration; exhausted[\s\S]*false: failed \(exit 1\)/,
  );
  expect([readdirSync(box.path('.solobot/logs')).length, box.read(`${LOG}.3`)]).toEqual([5, 'two']);
  expect(box.git('status', '--porcelain', '-uall')).not.toContain('logs');
});

test('a log that is a link is not written', async () => {
  const box = sandbox({ '.solobot/logs/keep': '' });
  symlinkSync(box.path('~/elsewhere'), box.path(LOG));
  expect([
    (await runLoop(box, [{ write: { 'guide.md': 'Words.' }, say: PROMISE }])).state,
    box.exists('~/elsewhere'),
  ]).toEqual(['done', false]);
});
