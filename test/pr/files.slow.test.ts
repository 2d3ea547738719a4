import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { bodyOf } from '../../src/commands/pr-text.ts';
import { PROMISE, runLoop } from '../support/agent.ts';
import { forge } from '../support/forge.ts';
import { sandbox } from '../support/sandbox.ts';
import { finish, numbered, totals, VERIFY } from '../support/totals.ts';

const KEY = `sk-ant-${'a1B2c3D4'.repeat(6)}`;
const usersThings = (box) => [
  readFileSync(box.path('.git/index')),
  ...['rev-parse HEAD main', 'symbolic-ref HEAD', 'stash list', 'diff-index -p HEAD'].map((line) =>
    box.git(...line.split(' ')),
  ),
];

test("the branch holds the agent's change alone, and the user's things stay as they were", async () => {
  const box = totals({ 'total.txt': 'stashed\n' });
  const hub = forge(box);
  box.git('stash');
  box.write({ 'README.md': `Mine alone\n${numbered(12)}`, 'staged.js': 'mine\n', 'TODO.md': 'One\n' });
  box.git('add', 'staged.js');
  await runLoop(box, [finish('echo Theirs >> README.md; echo Two >> TODO.md; echo A=1 > .env')], VERIFY);
  const repository = () => [box.git('for-each-ref'), box.git('count-objects'), hub.branches(), hub.pulls()];
  const [before, untouched] = [usersThings(box), repository()];

  const { stdout } = await box.cli(['pr', '--dry-run']);
  expect(stdout).toMatch(
    /Branch +solobot\/do-the-task-\w+, on origin\nBase +main.*\(new\).*README\.md.*gh pr create .*## /s,
  );
  expect(repository()).toEqual(untouched);

  const { branch, ...opened } = await box.json(['pr']);
  expect(opened).toMatchObject({ exit: 0, draft: false, url: 'https://github.com/acme/shop/pull/1' });
  expect([hub.files(branch), hub.subjects(branch)]).toEqual([['README.md', 'total.txt'], ['Do the task']]);
  expect(hub.git('show', `${branch}:README.md`)).toBe(`${numbered(12)}Theirs`);
  expect(hub.pulls()[0].body).toMatch(
    /not exactly what the checks ran on.*`README\.md`, `staged\.js`.*secrets: `\.env`.*`TODO\.md`/s,
  );
  expect(usersThings(box)).toEqual(before);
});

test("edits that cannot be parted from the agent's are refused, until the user includes them", async () => {
  const box = totals({ 'total.txt': 'half\n', 'other.js': 'mine\n' });
  const hub = forge(box);
  await runLoop(box, [finish()], VERIFY);
  expect(await box.json(['pr'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'mixed-work' }] });
  expect(hub.branches()).toEqual(['main']);
  expect(hub.files((await box.json(['pr', '--include-mine'])).branch)).toEqual(['total.txt']);
});

test('a key stays out, also from commits that the agent made itself, and the rest is a draft', async () => {
  const box = totals({ 'draft.js': 'mine\n' });
  const hub = forge(box);
  await runLoop(
    box,
    [{ ...finish('git add -A; git commit -qm All'), write: { 'config.js': `key = '${KEY}'` } }],
    VERIFY,
  );
  const { branch, draft } = await box.json(['pr']);
  expect([draft, hub.files(branch), hub.subjects('main')]).toEqual([true, ['total.txt'], ['']]);
  expect(hub.git('log', '--all', '-p')).not.toMatch(/a1B2c3D4|draft\.js/);
});

test('filters, line endings, modes, links and deletions are as git would add them, below the root too', async () => {
  const box = sandbox({
    'app/.solobot/keep': '',
    'app/old.js': 'old\n',
    'app/dos.js': 'a\r\nb\r\n',
    'app/run.sh': 'true\n',
    'app/dir/a': 'a',
    'up.sh': 'tr a-z A-Z',
    '.gitattributes': '*.up filter=up\n',
  });
  const hub = forge(box);
  box.git('config', 'core.autocrlf', 'true');
  box.git('config', 'filter.up.clean', 'sh ./up.sh');
  const sh =
    "rm -r old.js dir; echo file > dir; chmod +x run.sh; ln -s run.sh link; printf 'c\\r\\n' | tee -a dos.js > '新 *.js'; echo low > a.up";
  const inApp = { json: (args) => box.json(args, { cwd: 'app' }) };
  await runLoop({ ...box, ...inApp }, [{ sh, say: PROMISE }]);
  const { branch, lacks } = await inApp.json(['pr']);
  box.git('add', '-A', '--', '.', ':!app/.solobot');
  expect([hub.git('rev-parse', `${branch}^{tree}`), lacks]).toEqual([box.git('write-tree'), []]);
  expect(hub.git('show', `${branch}:app/a.up`)).toBe('LOW');
});

test('the commit is signed as the user has set, and the pre-push hook runs where commit hooks do not', async () => {
  const box = totals();
  const hub = forge(box);
  await runLoop(box, [finish()], VERIFY);
  const signer = join(box.base, 'sign');
  const scripts = {
    [signer]: 'cat >/dev/null; printf "\\n[GNUPG:] SIG_CREATED \\n" >&2; echo signed-by-test',
    '.git/hooks/pre-commit': 'exit 1',
    '.git/hooks/pre-push': 'test -e ../allowed || { echo Not today; exit 1; }',
  };
  for (const [file, line] of Object.entries(scripts)) {
    box.write({ [file]: `#!/bin/sh\n${line}\n` });
    chmodSync(box.path(file), 0o755);
  }
  box.git('config', 'commit.gpgSign', 'true');
  box.git('config', 'gpg.program', signer);
  expect(await box.cli(['pr'])).toMatchObject({ code: 2, stderr: expect.stringContaining('Not today') });
  box.write({ '../allowed': '' });
  const { branch, body } = await box.json(['pr']);
  expect([hub.subjects(branch).length, hub.git('cat-file', 'commit', branch)]).toEqual([
    1,
    expect.stringContaining('gpgsig signed-by-test'),
  ]);
  expect(body).not.toMatch(/not exactly|Draft\.|also holds/);
});

test("the agent's and the prompt's text stay text, and fit", async () => {
  const box = totals();
  const hub = forge(box);
  const say = `Ask @octocat. Fixes #7, closes https://github.com/acme/shop/issues/8 and resolves GH-9. ${PROMISE}`;
  box.write({ '../task.md': `--web $(touch ran) @octocat fixes #7 ${'long '.repeat(80)}` });
  await runLoop(box, [{ ...finish(), say }], VERIFY, ['run', '../task.md']);
  expect((await box.json(['pr'])).exit).toBe(0);
  const [{ title, body }] = hub.pulls();
  expect([title, box.exists('ran')]).toEqual([expect.stringMatching(/^--web \$\(touch ran\)/), false]);
  expect(`${title}\n${body}`).not.toMatch(/@octocat|(fixes|closes|resolves) (#\d|GH-\d|https:\/)/i);
  expect(bodyOf('Why.', [], '- `line`\n'.repeat(9000))).toMatch(/^\*\*Draft.{59000,60000}`\n\nThe rest is too long/s);
});
