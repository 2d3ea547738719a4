import { chmodSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { findProgram } from '../../src/process/find.ts';
import { runLoop, SOLOBOT } from '../support/agent.ts';
import { forge } from '../support/forge.ts';
import { finish, PAUSE, totals, VERIFY } from '../support/totals.ts';

test('with a fork, the branch goes there and the pull request upstream; a detached head goes by origin', async () => {
  const box = totals();
  const hub = forge(box);
  const fork = hub.addRemote('mine', 'me');
  box.git('config', 'branch.main.pushRemote', 'mine');
  const { branch } = (await runLoop(box, [finish()], [...VERIFY, '--pr'])).pullRequest;
  expect((await box.json(['pr'])).url).toBe('https://github.com/acme/shop/pull/1');
  expect([hub.branches(), fork('show', `${branch}:total.txt`)]).toEqual([['main'], 'right']);
  expect(hub.pulls()).toMatchObject([{ source: 'me/shop' }]);
  box.git('switch', '-q', '--detach');
  const { pullRequest } = await runLoop(box, [finish('echo More >> README.md')], ['--pr']);
  expect(pullRequest).toMatchObject({ remote: 'origin', base: 'main', files: ['README.md'], lacks: ['total.txt'] });
});

test('without a gh that works, it pushes and says where the description is', async () => {
  const box = totals();
  const hub = forge(box);
  await runLoop(box, [finish()], VERIFY);
  const bin = join(box.base, 'only-git');
  mkdirSync(bin);
  for (const name of ['git', 'sleep']) symlinkSync(findProgram(name, box.env, process.platform), join(bin, name));
  const { stdout, code } = await box.cli(['pr'], { env: { PATH: bin } });
  expect([code, hub.branches().length, stdout]).toEqual([0, 2, expect.stringContaining('gh is not installed')]);
  expect(box.read(/description is in (.*)/.exec(stdout)[1])).toContain('done (verified)');
  hub.change((state) => Object.assign(state, { loggedOut: true }));
  expect(await box.cli(['pr'])).toMatchObject({ code: 0, stdout: expect.stringContaining('not logged in') });
  hub.change((state) => Object.assign(state, { loggedOut: false, fails: 'pr create' }));
  expect(await box.json(['pr'])).toMatchObject({ exit: 2, url: null, diagnostics: [{ code: 'gh' }] });
  hub.change((state) => Object.assign(state, { fails: null }));
  expect((await box.json(['pr'])).url).toMatch(/pull\/1$/);
  hub.change(({ pulls }) => Object.assign(pulls[0], { body: 'My own words' }));
  expect([(await box.json(['pr'])).exit, hub.pulls()[0].body]).toEqual([0, 'My own words']);
});

test.each(['git@gitee.com:acme/shop.git', 'https://me:hunter2@git.example.com/acme/shop.git'])(
  '%s gets the branch alone',
  async (url) => {
    const box = totals();
    const hub = forge(box, url);
    const loop = await runLoop(box, [finish()], [...VERIFY, '--pr']);
    expect(loop).toMatchObject({ exit: 0, diagnostics: [{ code: 'pr' }], pullRequest: { pushed: true, url: null } });
    expect([hub.pulls(), JSON.stringify(loop).includes('hunter2')]).toEqual([[], false]);
  },
);

test('--pr starts nothing without a remote, or with one that asks for a password', async () => {
  const box = totals();
  const start = () => runLoop(box, [finish()], [...VERIFY, '--pr']);
  expect(await start()).toMatchObject({ exit: 2, prompts: [], diagnostics: [{ code: 'no-remote' }] });
  const server = createServer((_, response) => response.writeHead(401, { 'www-authenticate': 'Basic' }).end());
  await new Promise((done) => server.listen(0, '127.0.0.1', done));
  onTestFinished(() => void server.close());
  box.git('remote', 'add', 'origin', `http://hunter2@127.0.0.1:${server.address().port}/shop.git`);
  box.write({ '../ask': `#!/bin/sh\ntouch "${box.base}/asked"\n` });
  chmodSync(box.path('../ask'), 0o755);
  box.git('config', 'core.askPass', box.path('../ask'));
  const refused = await start();
  expect(refused).toMatchObject({ exit: 2, prompts: [], diagnostics: [{ code: 'git' }] });
  expect([box.exists('../asked'), JSON.stringify(refused).includes('hunter2')]).toEqual([false, false]);
});

test("a push that fails at the end is shown, and leaves a spec's verdict alone", async () => {
  const box = totals({}, { 'openspec/changes/sum/tasks.md': '- [ ] 1. Mend the total\n' });
  forge(box);
  const sh = "echo '- [x] 1. Mend the total' > openspec/changes/sum/tasks.md; mv ../acme.git ../gone.git";
  const loop = await runLoop(box, [finish(sh)], [...VERIFY, '--pr'], ['openspec', 'sum']);
  expect(loop).toMatchObject({
    exit: 0,
    state: 'done',
    pullRequest: { pushed: false, diagnostics: [{ code: 'git' }] },
  });
  renameSync(box.path('../gone.git'), box.path('../acme.git'));
  expect((await box.json(['pr'])).files).toEqual(['openspec/changes/sum/tasks.md', 'total.txt']);
});

test('there is none for the agent, for a loop that runs, or for no change', async () => {
  const box = totals();
  const hub = forge(box);
  const sh = `${SOLOBOT} pr 2> ../agent; env -u SOLOBOT_RUN ${SOLOBOT} pr 2> ../user; true`;
  await runLoop(box, [{ sh, say: PAUSE }], VERIFY);
  expect(box.read('../agent') + box.read('../user')).toMatch(/Only the user.*still working/s);
  expect(await box.json(['pr'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'no-change' }] });
  expect(hub.branches()).toEqual(['main']);
});

test('a remote at a relative path is found from a worktree too', async () => {
  const box = totals();
  const hub = forge(box);
  box.git('remote', 'set-url', 'origin', '../acme.git');
  const { branch } = await runLoop(box, [finish()], [...VERIFY, '--worktree', '--commit', '--pr']);
  expect([hub.files(branch), hub.subjects(branch).length]).toEqual([['total.txt'], 1]);
});
