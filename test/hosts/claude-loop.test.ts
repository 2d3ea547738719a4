import { expect, test } from 'vitest';
import { until } from '../support/sandbox.ts';
import { claude } from './support/claude.ts';
import { bash, call, failing, inTurn } from './support/model.ts';
import { brokenProject, FIX, mustNot, PROMISE, status } from './support/project.ts';

const START = '/solobot Fix all failing tests --max 30';

test('a false promise is refused with the failing output, and a true one accepted', async () => {
  const box = brokenProject();
  const { code, requests, shown } = await claude(box, START, inTurn(PROMISE, FIX, PROMISE));

  expect(code).toBe(0);
  expect(shown).toContain('npm test');
  expect(requests).toHaveLength(3);
  expect(requests[1].fresh).toContain('add is still wrong');
  expect(await status(box)).toMatchObject({ state: 'done', verified: true, iteration: 2, maxIterations: 30 });
});

test('a promise counts in any text block of the last reply', async () => {
  const box = brokenProject();
  await claude(box, START, inTurn(FIX, [PROMISE, 'Anything else?']));
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 1 });
});

test('the anchor returns within an iteration, counting each call of a batch', async () => {
  const box = brokenProject({
    ...mustNot('Rename the public function.'),
    '~/.solobot/settings.json': { loop: { anchorToolCalls: 4 } },
  });
  const batch = [bash('echo 1'), bash('echo 2')];
  const { requests } = await claude(box, START, inTurn(batch, batch, FIX, PROMISE));
  const anchored = requests.map(({ fresh }) => fresh.includes('Rename the public function.'));
  expect(anchored).toEqual([true, false, true, false]);
});

test('a second session in the folder is told the goal, and is neither held nor counted', async () => {
  const box = brokenProject();
  const during = {};
  async function meanwhile() {
    during.chat = await claude(box, 'What is this?', () => PROMISE);
    during.start = await claude(box, '/solobot Something else');
    during.status = await status(box);
    return FIX;
  }
  await claude(box, START, inTurn('Looking.', meanwhile, PROMISE));

  expect(during.chat.requests).toHaveLength(1);
  expect(during.chat.requests[0].all).toContain('Fix all failing tests');
  expect(during.start.requests).toEqual([]);
  expect(during.start.shown).toContain('/solobot:cancel');
  expect(during.status).toMatchObject({ state: 'running', iteration: 1 });
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
});

test('a cd into a folder that looks like another project changes nothing', async () => {
  const box = brokenProject({ 'vendor/.solobot/SOLOBOT.md': 'Another project.' });
  const fix = bash("pwd && sed -i 's/a - b/a + b/' ../src/add.js");
  const { requests } = await claude(box, START, inTurn(bash('cd vendor'), PROMISE, fix, PROMISE));

  expect(requests[3].fresh).toContain(box.path('vendor'));
  expect(await status(box)).toMatchObject({ state: 'done', verified: true, iteration: 2 });
  expect(box.exists('vendor/.solobot/planmem')).toBe(false);
});

test('a stop while a subagent works ends no iteration', async () => {
  const box = brokenProject();
  const delegate = call('Agent', { description: 'Fix', prompt: 'SUBTASK: fix add', run_in_background: true });
  const hasStopped = 'cat > ~/stopped';
  box.write({
    '~/.claude/settings.json': { hooks: { Stop: [{ hooks: [{ type: 'command', command: hasStopped }] }] } },
  });
  const main = inTurn(delegate, 'Waiting for it.', PROMISE);
  const subagent = inTurn(() => until(() => box.exists('~/stopped'), 'the first stop').then(() => FIX), 'Fixed.');
  const { requests } = await claude(box, START, (request) =>
    (request.all.includes('SUBTASK') ? subagent : main)(request),
  );

  expect(requests.at(-1).fresh).toContain('<task-notification>');
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 1 });
});

test('a background shell holds nothing up', async () => {
  const box = brokenProject();
  const server = bash('sh serve.sh', { run_in_background: true });
  box.write({ 'serve.sh': 'while [ -d "$PWD" ] && [ ! -f ~/finished ]; do sleep 0.1; done\n' });
  const session = claude(box, START, inTurn(server, 'It is up.', FIX, PROMISE));
  await until(async () => (await status(box)).state === 'done', 'the loop to end beside the shell');
  box.write({ '~/finished': '' });
  await session;
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
});

test('a new session resumes the loop of a client that was killed', async () => {
  const box = brokenProject(mustNot('Rename the public function.'));
  const killed = {};
  const die = () => {
    killed.client.kill('SIGKILL');
    return 'ok';
  };
  const first = await claude(box, START, inTurn('<decision>Keep the signature</decision>', die), {
    started: (client) => Object.assign(killed, { client }),
  });
  expect(await status(box)).toMatchObject({ state: 'paused', reason: 'interrupted', iteration: 1 });

  const second = await claude(box, '/solobot:resume', inTurn(FIX, PROMISE));
  expect(second.session).not.toBe(first.session);
  for (const text of ['Fix all failing tests', 'Rename the public function.', 'Keep the signature']) {
    expect(second.requests[0].all).toContain(text);
  }
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
});

test('an API error leaves the loop paused', async () => {
  const box = brokenProject();
  await claude(box, START, inTurn('Looking.', failing(429)));
  expect(await status(box)).toMatchObject({ state: 'paused', iteration: 1 });
});

test('a cancel from another terminal lets the session stop', async () => {
  const box = brokenProject();
  const cancel = () => box.cli(['cancel']).then(() => 'Still looking.');
  const { requests } = await claude(box, START, inTurn('Looking.', cancel));
  expect(requests).toHaveLength(2);
  expect(await status(box)).toMatchObject({ state: 'cancelled' });
});
