import { join } from 'node:path';
import { expect, test } from 'vitest';
import { resumeLoop, runLoop } from '../support/agent.ts';
import { forge } from '../support/forge.ts';
import { finish, numbered, PAUSE, totals, VERIFY } from '../support/totals.ts';

const MINE = 'A private thought of mine\n';
const [ADD, AGAIN] = ['git commit -qm Add', 'git commit -qm Again'];

function project() {
  const box = totals();
  const hub = forge(box);
  box.write({ '.git/info/exclude': 'local.json\n', 'local.json': `Ignored: ${MINE}`, 'draft.js': `// ${MINE}` });
  box.write({ 'README.md': MINE + numbered(12) });
  return { box, hub };
}

test.each([
  ['an ignored file', `git add -f local.json; ${ADD}`],
  ['an untracked file, and removes it', `git add draft.js; ${ADD}; git rm -q --cached draft.js; ${AGAIN}`],
  ['an edit, and takes it out', `git add README.md; ${ADD}; git reset -q HEAD~ README.md; ${AGAIN}`],
  ['a backup', `cp draft.js draft.bak; git add draft.bak; ${ADD}`],
])("nothing of the user's is pushed when the agent commits %s", async (_, sh) => {
  const { box, hub } = project();
  await runLoop(box, [{ ...finish(sh), say: PAUSE }], VERIFY);
  expect(hub.files((await box.json(['pr'])).branch)).toEqual(['total.txt']);
  expect(hub.git('log', '--all', '-p')).not.toContain('private thought');
});

test.each([[[]], [['--commit']]])("copies of the user's files stay out, and other copies do not: %j", async (flags) => {
  const { box, hub } = project();
  const sh =
    'cp README.md README.bak; echo Theirs >> README.md; cp local.json sample.json; git show HEAD:README.md > old.md';
  await runLoop(box, [finish(sh)], [...VERIFY, ...flags]);
  const { branch, draft, commits } = await box.json(['pr']);
  expect([hub.files(branch), draft]).toEqual([['README.md', 'old.md', 'total.txt'], true]);
  expect(hub.git('log', '--all', '-p') + box.git('log', '--all', '-p')).not.toContain('private thought');
  if (flags.length > 0) expect(commits.map(({ id }) => id)).toEqual([box.git('rev-parse', 'HEAD')]);
});

test.each([[[]], [['--commit']]])("what the setup wrote stays out, and is not called the user's: %j", async (flags) => {
  const box = totals();
  const hub = forge(box);
  const setup = ['--worktree', '--setup', 'echo 1 > deps.lock; echo 1 > local.js; echo Set up >> README.md'];
  const loop = await runLoop(box, [finish('echo 2 >> deps.lock')], [...VERIFY, ...setup, ...flags, '--pr']);
  expect(hub.pulls()).toMatchObject([{ isDraft: false }]);
  expect(hub.files(loop.branch)).toEqual(['total.txt']);
  expect(hub.pulls()[0].body).toMatch(/setup wrote, in `README\.md`, `local\.js`.*the setup wrote it: `deps\.lock`/s);
  expect(hub.pulls()[0].body).not.toContain('uncommitted work');
});

test('where there are no drafts, the title says so for as long as it is one', async () => {
  const box = totals();
  const hub = forge(box);
  hub.change((state) => Object.assign(state, { noDrafts: true }));
  const titleAfterPr = async () => {
    const { exit, diagnostics } = await box.json(['pr']);
    return [exit, diagnostics.map(({ code }) => code), hub.pulls().map(({ title }) => title)];
  };
  const marked = [0, ['no-drafts'], ['[Draft] Do the task']];
  await runLoop(box, [{ write: { 'a.js': 'a\n' }, say: PAUSE }], VERIFY);
  expect([await titleAfterPr(), await titleAfterPr()]).toEqual([marked, marked]);
  await resumeLoop(box, [finish()]);
  expect(await titleAfterPr()).toEqual([0, [], ['Do the task']]);
  box.write({ 'total.txt': 'later\n' });
  expect(await titleAfterPr()).toEqual(marked);
});

test.each([
  ['echo A=1 > .env', 'secret-commit'],
  [`echo sk-ant-${'a1B2c3D4'.repeat(6)} > key.js`, 'secret-commit'],
  ['echo A= > .env.example', undefined],
])('a commit from before the user last committed is checked too: %s', async (sh, code) => {
  const box = totals();
  const hub = forge(box);
  await runLoop(box, [{ sh: `${sh}; git add -A -- . ':!.solobot'; ${ADD}`, say: PAUSE }], VERIFY);
  box.git('commit', '-q', '--allow-empty', '-m', 'Mine');
  await resumeLoop(box, [finish()]);
  expect([(await box.json(['pr'])).diagnostics[0]?.code, hub.branches().length]).toEqual([code, code ? 1 : 2]);
  if (!code) return;
  expect(await runLoop(box, [finish()], ['--pr'])).toMatchObject({ prompts: [], diagnostics: [{ code }] });
  box.git('push', '-q', 'origin', 'HEAD:refs/heads/meant');
  expect((await box.json(['pr'])).exit).toBe(0);
});

test('a later commit makes a draft even if the files are as tested, and secrets hold up no removal', async () => {
  const box = totals();
  const hub = forge(box);
  const flags = [...VERIFY, '--worktree', '--commit', '--pr'];
  const { worktree, branch, pullRequest } = await runLoop(box, [finish('echo A=1 > .env')], flags);
  expect(pullRequest.draft).toBe(false);
  box.write({ [join(worktree, 'total.txt')]: 'broken\n' });
  box.git('-C', worktree, 'commit', '-qm', 'Break', 'total.txt');
  box.write({ [join(worktree, 'total.txt')]: 'right\n' });
  expect((await box.json(['pr', '--worktree', branch])).draftReason).toMatch(/since the checks ran, in `total.txt`/);
  expect(hub.pulls()).toMatchObject([{ isDraft: true }]);
  box.git('-C', worktree, 'commit', '-qm', 'Mend', 'total.txt');
  expect((await box.json(['pr', '--worktree', branch])).draft).toBe(false);
  const { keptIn } = await box.json(['remove-worktree', branch]);
  expect(box.read(join(keptIn, '.env'))).toBe('A=1\n');
});
