import { expect, test } from 'vitest';
import { resumeLoop, runLoop } from '../support/agent.ts';
import { forge } from '../support/forge.ts';
import { finish, PAUSE, totals, VERIFY } from '../support/totals.ts';

const step = (sh) => ({ sh, say: PAUSE });
const refusal = (code) => ({ exit: 2, diagnostics: [{ code }] });
function project() {
  const box = totals();
  return { box, hub: forge(box) };
}

test('one pull request goes from a draft to ready and back, through a rewind, with no empty commit', async () => {
  const { box, hub } = project();
  const { pullRequest } = await runLoop(box, [step('echo 1 > first.js')], [...VERIFY, '--pr']);
  const { branch } = pullRequest;
  expect(hub.pulls()).toMatchObject([{ isDraft: true, body: expect.stringMatching(/^\*\*Draft.*paused \(blocked\)/) }]);
  expect(await box.json(['pr'])).toMatchObject({ exit: 0, pushed: false });
  const first = hub.git('rev-parse', branch);

  expect((await box.json(['rewind', '0'])).removed).toEqual(['first.js']);
  await resumeLoop(box, [finish()]);
  expect(hub.pulls()).toMatchObject([{ isDraft: false, body: expect.stringContaining('done (verified)') }]);
  expect([hub.files(branch), hub.git('rev-parse', `${branch}^`)]).toEqual([['total.txt'], first]);

  box.write({ 'total.txt': 'right, and mine\n' });
  expect(await box.json(['pr'])).toMatchObject({ pushed: false, draftReason: expect.stringContaining('stale') });
  expect(hub.pulls()).toMatchObject([{ isDraft: true }]);
});

test("someone else's push is never overwritten, and is kept once it is fetched", async () => {
  const { box, hub } = project();
  const { branch } = (await runLoop(box, [step('echo 1 > first.js')], [...VERIFY, '--pr'])).pullRequest;
  box.git('clone', '-qb', branch, '../acme.git', '../other');
  box.write({ '../other/review.js': 'theirs\n' });
  for (const line of ['add -A', 'commit -qm Review', 'push -q']) box.git('-C', '../other', ...line.split(' '));
  const loop = await resumeLoop(box, [finish()]);
  expect(loop).toMatchObject({ exit: 0, state: 'done', pullRequest: { diagnostics: [{ code: 'branch-changed' }] } });
  expect(hub.subjects(branch)[0]).toBe('Review');
  box.git('fetch', '-q', 'origin', `${branch}:${branch}`);
  expect((await box.json(['pr'])).body).toMatch(/not this loop's.* Review`/);
  expect(hub.files(branch)).toEqual(['first.js', 'review.js', 'total.txt']);
});

test('a pull request that was merged or closed gets no push', async () => {
  const { box, hub } = project();
  const { branch } = (await runLoop(box, [step('echo 1 > first.js')], [...VERIFY, '--pr'])).pullRequest;
  const becomes = (state) => hub.change(({ pulls }) => Object.assign(pulls[0], { state }));
  becomes('CLOSED');
  expect(await box.json(['pr'])).toMatchObject(refusal('pr-closed'));
  becomes('MERGED');
  expect(await box.cli(['pr'])).toMatchObject({ code: 0, stdout: expect.stringContaining('is merged') });
  expect((await resumeLoop(box, [finish()])).pullRequest.diagnostics).toMatchObject([{ code: 'pr-closed' }]);
  expect(hub.files(branch)).toEqual(['first.js']);
  expect(await box.json(['pr', '--branch', 'main'])).toMatchObject(refusal('bad-branch'));
  expect((await box.json(['pr', '--branch', 'more'])).url).toMatch(/pull\/2$/);
});

test.each([
  ['--commit', ['--commit'], 'echo 1 > first.js'],
  ['an agent that commits', [], 'echo 1 > first.js; git add first.js; git commit -qm First'],
])("with %s on the base, the commits go on a new branch, and the user's own are named", async (_, flags, sh) => {
  const { box, hub } = project();
  const base = hub.git('rev-parse', 'main');
  box.commit('Not pushed yet');
  const loop = await runLoop(box, [{ sh }, finish()], [...VERIFY, '--pr', ...flags]);
  const { branch, body, commits } = loop.pullRequest;
  expect(loop.diagnostics).toMatchObject([{ code: 'pr', message: expect.stringContaining('Not pushed yet') }]);
  expect([hub.git('rev-parse', 'main'), hub.files(branch)]).toEqual([base, ['first.js', 'total.txt']]);
  expect(commits.map(({ byLoop }) => byLoop)).toEqual([false, true, true]);
  expect(body).toMatch(/not this loop's.* Not pushed yet`\./);
  box.commit('In the morning');
  expect(await box.json(['pr'])).toMatchObject({ exit: 0, pushed: false });
});

test('--commit on a feature branch uses it, unless the remote has it, which makes it the base', async () => {
  const { box, hub } = project();
  box.git('switch', '-qc', 'feature');
  const { pullRequest } = await runLoop(box, [finish()], [...VERIFY, '--commit', '--pr']);
  expect(pullRequest).toMatchObject({ branch: 'feature', base: 'main' });
  expect(hub.subjects('feature')).toHaveLength(1);
  box.git('switch', '-qc', 'release');
  box.git('push', '-q', 'origin', 'release');
  const next = await runLoop(box, [finish('echo More >> README.md')], ['--commit', '--pr']);
  expect(next.pullRequest).toMatchObject({ branch: expect.stringMatching(/^solobot\//), base: 'release' });
  expect(hub.subjects('release')).toHaveLength(1);
});

test("a worktree's loop uses its branch, and commits there what the agent has not", async () => {
  const { box, hub } = project();
  const { branch, worktree } = await runLoop(box, [step('echo 1 > first.js')], [...VERIFY, '--worktree']);
  expect(await box.json(['pr', '--worktree', branch])).toMatchObject({ exit: 0, branch, base: 'main' });
  const { pullRequest } = await resumeLoop(box, [finish()], ['--worktree', branch, '--pr']);
  expect(pullRequest.commits.map(({ byLoop }) => byLoop)).toEqual([true, true]);
  expect([hub.files(branch), hub.pulls().length]).toEqual([['first.js', 'total.txt'], 1]);
  expect(box.git('-C', worktree, 'status', '--porcelain', '--', '.', ':!.solobot')).toBe('');
});
