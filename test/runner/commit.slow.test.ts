import { chmodSync, existsSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMISE, resumeLoop, runLoop, SOLOBOT } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { FIX, finish, numbered, PAUSE, QUIET, totals, VERIFY } from '../support/totals.ts';

const COMMIT = ['--commit', ...VERIFY];
const KEY = `sk-ant-${'a1B2c3D4'.repeat(6)}`;
const committed = (box, ref = 'HEAD') => box.git('show', '--name-only', '--format=', ref).split('\n');
const commits = (box, ref = '--all') => Number(box.git('rev-list', '--count', ref));
const leftOut = async (box) => (await box.json(['report'])).uncommitted.join('\n');

test('a file that was ignored at the start stays out, though the agent rewrites .gitignore', async () => {
  const box = totals({ '.env': 'PASSWORD=1', 'dump.sql': 'rows\n' }, { '.gitignore': '.env\n*.sql\n' });
  await runLoop(box, [finish('echo dist > .gitignore; echo more >> dump.sql')], COMMIT);
  expect(committed(box)).toEqual(['.gitignore', 'total.txt']);
  expect(await leftOut(box)).toMatch(/ignored it at the start: dump\.sql/);
});

test('a new secret stays out, by its name or its contents, and the subject holds none', async () => {
  const box = totals();
  const write = { '.env': 'A=1', 'certs/dev.pem': 'pem', 'config.js': `key = '${KEY}'`, '.env.example': 'A=' };
  await runLoop(box, [{ ...finish(), write }], COMMIT, ['run', `Use ${KEY} to fix totals`]);
  expect(committed(box)).toEqual(['.env.example', 'total.txt']);
  expect(box.git('log', '-p')).not.toContain('a1B2c3D4');
  expect(await leftOut(box)).toMatch(/holds secrets: \.env, certs\/dev\.pem.*looks like a key: config\.js/s);
});

test('a file of secrets that the user has committed is theirs to commit again', async () => {
  const box = totals({}, { '.env.test': 'A=1\n' });
  expect(await runLoop(box, [finish('echo B=2 >> .env.test')], COMMIT)).toMatchObject(QUIET);
  expect([committed(box), await leftOut(box)]).toEqual([['.env.test', 'total.txt'], '']);
});

test.each(['\n', '\r\n'])("of a file that both edited, only the agent's lines are committed (%j)", async (ending) => {
  const box = totals({}, { '.gitattributes': ending === '\n' ? '' : '*.md text eol=crlf' });
  box.write({ 'README.md': `Mine alone\n${numbered(12)}`.replaceAll('\n', ending) });
  const add = (line) => `printf '${line}${ending}' >> README.md`;
  const loop = await runLoop(box, [{ sh: add('One') }, finish(add('Two'))], COMMIT);
  expect(loop.diagnostics).toMatchObject([{ code: 'uncommitted' }]);
  expect(box.git('show', 'HEAD:README.md')).toBe(`${numbered(12)}One\nTwo`);
  expect([box.git('diff', '-U0').match(/^[+-]\w.*/gm), box.git('diff', '--cached')]).toEqual([['+Mine alone'], '']);
});

test("a file stays out where the user's lines are staged, next to the agent's, or in no commit", async () => {
  const box = totals(
    { 'README.md': `Staged\n${numbered(12)}`, 'a.txt': 'a\nMine alone\n', 'draft.js': 'my draft\n' },
    { 'a.txt': 'a\n' },
  );
  box.git('add', 'README.md');
  await runLoop(box, [finish('for file in README.md a.txt draft.js; do echo more >> $file; done')], COMMIT);
  expect([committed(box), box.git('show', ':README.md')]).toEqual([['total.txt'], `Staged\n${numbered(12)}`.trim()]);
  expect(await leftOut(box)).toMatch(/your own uncommitted work.*README\.md, draft\.js, a\.txt/);
});

test.each(['merge other', 'rebase other', 'cherry-pick other', 'checkout --detach'])(
  'it does not start after git %s',
  async (command) => {
    const box = totals();
    for (const branch of ['other', 'main']) {
      box.git('checkout', '-qB', branch, box.git('rev-list', '--max-parents=0', 'HEAD'));
      box.write({ 'README.md': branch });
      box.commit();
    }
    await box.start('git', command.split(' ')).ended;
    const before = box.git('status', '--short');
    const { exit, diagnostics, prompts } = await runLoop(box, [finish()], COMMIT);
    expect([exit, prompts, box.git('status', '--short')]).toEqual([2, [], before]);
    expect(diagnostics[0].code).toMatch(/git-busy|no-branch/);
    expect(await runLoop(box, [finish()], [...COMMIT, '--worktree'])).toMatchObject(QUIET);
  },
);

test('a conflict that the agent leaves is not committed', async () => {
  const box = totals();
  await runLoop(box, [{ ...finish(), write: { 'a.js': '<<<<<<< HEAD\n1\n=======\n2\n>>>>>>> other\n' } }], COMMIT);
  expect([committed(box), await leftOut(box)]).toEqual([['total.txt'], expect.stringContaining('conflict: a.js')]);
});

test('nothing is committed on a branch that the agent switched to, even when that is accepted', async () => {
  const box = totals();
  box.git('checkout', '-qb', 'feature');
  expect((await runLoop(box, [finish('git checkout -q main')], COMMIT)).reason).toBe('user-work');
  await box.cli(['accept']);
  expect([commits(box), await leftOut(box)]).toEqual([1, expect.stringContaining('began on the branch feature')]);
});

test('nor on one that the user switched to in a pause', async () => {
  const box = totals();
  await runLoop(box, [PAUSE], COMMIT);
  box.git('checkout', '-qb', 'other');
  expect(await resumeLoop(box, [finish()])).toMatchObject({ state: 'done', diagnostics: [{ code: 'not-committed' }] });
  expect([commits(box), await leftOut(box)]).toEqual([1, expect.stringContaining('git is on the branch other')]);
});

test('a commit that fails is in the report, and stages nothing', async () => {
  const box = totals({
    '.git/hooks/pre-commit': '#!/bin/sh\ngit diff --cached --name-only; echo lint-says-no; exit 1',
  });
  chmodSync(box.path('.git/hooks/pre-commit'), 0o755);
  await runLoop(box, [finish('touch new.js')], COMMIT);
  for (const flags of [[], ['--markdown']]) {
    expect((await box.cli(['report', ...flags])).stdout).toMatch(
      /Not committed\n+.*uncommitted.*new\.js total\.txt lint-says-no/,
    );
  }
  expect(box.git('diff', '--cached')).toBe('');
});

test('a change that is taken back, a removal and a first commit all reach git', async () => {
  const box = totals();
  await runLoop(box, [{ sh: 'touch a; rm README.md' }, finish('rm a')], COMMIT);
  expect([box.git('ls-files'), box.git('status', '--short', '-uno')]).toEqual(['total.txt', '']);

  const empty = totals();
  empty.git('checkout', '-q', '--orphan', 'fresh');
  empty.git('rm', '-rfq', '.');
  await runLoop(empty, [finish()], COMMIT);
  expect(committed(empty)).toEqual(['total.txt']);
});

test.each([false, true])(
  'a finished worktree can be removed, and its decisions and notes merge (plan committed: %s)',
  async (tracked) => {
    const box = totals();
    await box.cli(['init']);
    if (tracked) box.commit();
    const steps = [
      {
        sh: `${FIX}; ${SOLOBOT} remember "The till closes at nine"`,
        say: `<decision>Round once.</decision> ${PROMISE}`,
      },
    ];
    const { worktree, branch } = await runLoop(box, steps, [...COMMIT, '--worktree']);
    box.git('worktree', 'remove', worktree);
    box.git('merge', '-q', branch);
    expect([existsSync(worktree), box.read('total.txt'), (await box.json(['recall', 'till'])).total]).toEqual([
      false,
      'right\n',
      1,
    ]);
    for (const words of ['Round once.', 'Do the task'])
      expect(box.git('grep', '-l', words)).toContain('.solobot/planmem/');
  },
);

test("a change that the user has allowed is committed as the agent's work", async () => {
  const box = totals({}, mustNot('Touch it. `protect: README.md`'));
  await runLoop(box, [{ sh: 'echo more >> README.md', say: PAUSE }], COMMIT);
  await box.cli(['amend', '--path', 'README.md']);
  await resumeLoop(box, [finish()]);
  expect(committed(box)).toEqual(['README.md', 'total.txt']);
});

test.each(['', 'rewind'])(
  'what was committed before a pause, and then taken back, leaves the branch (%s)',
  async (how) => {
    const box = totals();
    await runLoop(box, [{ sh: 'touch debug.js; echo Debug >> README.md', say: PAUSE }], COMMIT);
    if (how) await box.cli(['rewind', '0']);
    box.write({ 'README.md': `Mine alone\n${box.read('README.md')}` });
    await resumeLoop(box, [finish("rm -f debug.js; sed -i '/Debug/d' README.md")]);
    expect([box.git('diff', '--name-only', 'HEAD~2', 'HEAD'), await leftOut(box)]).toEqual(['total.txt', '']);
  },
);

test("the user's lines stay out when the agent moves them, and so does an ignored file that it moves", async () => {
  const box = totals(
    { 'README.md': `A paragraph of mine alone\n${numbered(12)}`, 'people.db': 'rows' },
    { '.gitignore': '*.db' },
  );
  const loop = await runLoop(
    box,
    [finish('head -1 README.md > a.md; sed -i 1d README.md; mv people.db people.dat')],
    COMMIT,
  );
  expect([loop.state, committed(box), await leftOut(box)]).toEqual([
    'done',
    ['total.txt'],
    expect.stringContaining('a.md'),
  ]);
});

test("a hook may add files to the commit, but not the user's", async () => {
  for (const [mine, made] of [
    [{}, 2],
    [{ 'README.md': 'Mine alone' }, 1],
  ]) {
    const box = totals(
      { ...mine, '.git/hooks/pre-commit': '#!/bin/sh\necho 2 > version; git add -u' },
      { version: '1' },
    );
    chmodSync(box.path('.git/hooks/pre-commit'), 0o755);
    await runLoop(box, [finish()], COMMIT);
    expect([commits(box, 'HEAD'), box.git('diff', '--cached'), (await leftOut(box)).includes('taken back')]).toEqual([
      made,
      '',
      made === 1,
    ]);
  }
});
