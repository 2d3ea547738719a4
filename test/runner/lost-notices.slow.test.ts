import { expect, test } from 'vitest';
import { serve } from '../agent/support.ts';
import { resumeLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const ASK = '<blocked>Which?</blocked>';

test('a notice is tried twice, and a lost one is shown until its channel works', async () => {
  const busy = [200, { code: 11232, msg: 'frequency limited' }];
  const replies = {
    late: [busy],
    busy: [busy, busy],
    bad: Array(2).fill([400, { code: 9499, msg: 'Bad Request at SECRETPATH' }]),
    empty: Array(2).fill([200, {}]),
    text: Array(2).fill([200, { errcode: '310000', errmsg: 'keywords not in content' }]),
  };
  const tries = [];
  const url = await serve((request, response) => {
    const name = request.url.split('/')[1];
    tries.push(name);
    const [status, body] = replies[name].shift() ?? [200, { code: 0 }];
    response.writeHead(status).end(JSON.stringify(body));
  });
  const names = Object.keys(replies);
  const channel = (name) => [`~/.solobot/channels/${name}.json`, { type: 'feishu', url: `${url}/${name}/SECRETPATH` }];
  const box = sandbox(Object.fromEntries(names.map(channel)));
  const shown = async (...args) => {
    const { stdout, stderr } = await box.cli(args);
    return stdout + stderr;
  };
  for (const args of [['run', 'Do it', '--agent-cmd', `echo '${ASK}'`], ['status'], ['report'], ['doctor']]) {
    const text = await shown(...args);
    for (const cause of ['11232: frequency limited', '400, code 9499: Bad Request', 'no code', '310000: keywords'])
      expect(text, args[0]).toContain(cause);
    expect(text).not.toMatch(/SECRETPATH|late\.json/);
  }
  expect(tries.sort()).toEqual([...names, ...names].sort());
  await resumeLoop(box, [ASK]);
  expect(tries).toHaveLength(names.length * 3);
  expect(await shown('status')).not.toContain('did not arrive');
});

test('a command that fails in silence is shown with its exit code alone', async () => {
  const box = sandbox({ '~/.solobot/channels/quiet.json': { type: 'command', command: 'exit 3' } });
  const { stderr } = await box.cli(['run', 'Do it', '--agent-cmd', `echo '${ASK}'`]);
  expect(stderr).toMatch(/did not arrive: the command exited 3$/m);
});
