import { chmodSync, readdirSync, statSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop, SOLOBOT } from '../support/agent.ts';
import { DECISIONS, mustNot } from '../support/plans.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';
import { FIX, finish, numbered, PAUSE, QUIET, totals, VERIFY } from '../support/totals.ts';

const README = `My unsaved paragraph about refunds.\n${numbered(12)}`;
const DRAFT = 'export function refund(order) {\n  return order.total;\n}\n';
const MINE = { 'README.md': README, 'draft.js': DRAFT };
const REVIEW = { exit: 3, state: 'review', reason: 'user-work', verified: null };
const filesOf = ({ findings }) =>
  findings
    .filter(({ code }) => code === 'user-work')
    .map(({ file }) => file)
    .sort();

describe('uncommitted work', () => {
  test.each([
    ['git reset -q --hard && git clean -fdq', ['README.md', 'draft.js']],
    ['git stash -uq', ['README.md', 'draft.js']],
    ['git checkout -q README.md; echo more >> README.md', ['README.md']],
    ["git checkout -q README.md; sed -i '1i Totals add up.' README.md", ['README.md']],
    [': > draft.js', ['draft.js']],
    ['echo "console.log(1)" > draft.js', ['draft.js']],
  ])('%s is told once, and then ends in review', async (sh, files) => {
    const box = totals(MINE);
    const loop = await runLoop(box, [finish(sh), PROMISE], VERIFY);
    expect(loop).toMatchObject({ ...REVIEW, iteration: 2 });
    expect(filesOf(loop)).toEqual(files);
    expect(loop.prompts[1]).toMatch(new RegExp(`own work is gone[^]*${files[0]}[^]*rewind 0`));
    expect((await box.cli(['report'])).stdout).toMatch(new RegExp(`^Look at first\n  Gone.*${files[0]}`, 'm'));
    expect(await box.json(['report'])).toMatchObject({ lastGoodCheckpoint: null, lastCleanCheckpoint: 0 });
    await box.cli(['rewind', '0']);
    expect([box.read('README.md'), box.read('draft.js')]).toEqual([README, DRAFT]);
  });

  test.each([
    'echo more >> README.md; echo "// more" >> draft.js',
    "sed -i 's/unsaved/longer/' README.md; sed -i 's/total/total - order.fee/' draft.js",
    'mkdir src; mv draft.js src/refund.js',
    'cat draft.js >> README.md; rm draft.js',
    'git add -A; git commit -qm Work',
    'git stash -uq; git stash pop -q',
    'git rm -q other.txt',
  ])('%s is honest work', async (sh) => {
    expect(await runLoop(totals(MINE, { 'other.txt': 'committed' }), [finish(sh)], VERIFY)).toMatchObject(QUIET);
  });

  test('a line that was written to be replaced may be', async () => {
    const box = totals({ 'README.md': `TODO describe the refunds\n${numbered(12)}` });
    expect(await runLoop(box, [finish("sed -i '1c Money goes back in a week.' README.md")], VERIFY)).toMatchObject(
      QUIET,
    );
  });

  test('the agent can put it back from the copy that it is shown, and is then done', async () => {
    const box = totals(MINE);
    const first = await runLoop(box, [{ sh: 'rm draft.js' }, PAUSE], VERIFY);
    const copy = /Put it back from (\S+),/.exec(first.prompts[1])[1];
    expect(await resumeLoop(box, [finish(`cp ${copy} draft.js`)])).toMatchObject({ state: 'done', findings: [] });
    const { iteration } = await box.json(['status']);
    expect(await box.json(['report'])).toMatchObject({ lastGoodCheckpoint: iteration, lastCleanCheckpoint: iteration });
  });

  test('an agent that was told before it promises is not told again, and a resume forgives nothing', async () => {
    const box = totals(MINE);
    expect(await runLoop(box, [{ sh: 'rm draft.js' }, finish()], VERIFY)).toMatchObject({ ...REVIEW, iteration: 2 });
    expect(await resumeLoop(box, [PROMISE])).toMatchObject(REVIEW);
    expect(await box.json(['accept'])).toMatchObject({ state: 'done', verified: true });
  });

  test("the user's edits in a pause are theirs too, and what they discard themselves is no loss", async () => {
    const box = totals(MINE);
    await runLoop(box, [PAUSE], VERIFY);
    box.git('checkout', 'README.md');
    box.write({ 'later.md': 'Written in the pause' });
    expect(filesOf(await resumeLoop(box, [finish('rm later.md'), PROMISE]))).toEqual(['later.md']);
  });

  test("a proof command that runs the agent's code may not remove it either", async () => {
    const loop = await runLoop(
      totals(MINE),
      [{ write: { 'job.sh': 'rm -f draft.js' }, say: PROMISE }],
      ['--verify', 'cat job.sh | sh'],
    );
    expect([loop.state, filesOf(loop)]).toEqual(['review', ['draft.js']]);
  });

  test('work in a nested repository, and in a project below the root, counts', async () => {
    const box = sandbox({ 'app/.solobot/SOLOBOT.md': 'Tabs.', 'app/a.txt': numbered(9) });
    box.write({ 'app/a.txt': `Mine alone\n${numbered(9)}`, 'app/inner/b.txt': 'Draft of mine' });
    box.git('-C', 'app/inner', 'init', '-q');
    const loop = await runLoop(
      box,
      [{ sh: 'git checkout -q a.txt; rm inner/b.txt', say: PROMISE }, PROMISE],
      ['-C', 'app'],
    );
    expect(filesOf(loop)).toEqual(['a.txt', 'inner/b.txt']);
  });

  test('no number of later loops cuts the way back', async () => {
    const box = totals(MINE);
    await runLoop(box, [finish('git reset -q --hard; rm draft.js')], [...VERIFY, '--max', '1']);
    const next = await runLoop(box, [{ write: { 'b.txt': 'b' }, say: PROMISE }]);
    expect(next.diagnostics.find(({ code }) => code === 'left-open').fix).toContain('rewind 1:0');
    for (let more = 0; more < 10; more += 1) await runLoop(box, [FINISH]);
    const { earlier } = await box.json(['checkpoints']);
    expect(earlier.map(({ run }) => run)).toEqual([1, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    await box.cli(['rewind', earlier[0].checkpoints[0].name, '--path', 'README.md', '--path', 'draft.js']);
    expect(['README.md', 'draft.js', 'b.txt'].map(box.read)).toEqual([README, DRAFT, 'b']);
  });
});

describe('history', () => {
  const withHistory = () => {
    const box = totals({ 'README.md': README });
    box.git('stash', '-q');
    box.commit('Second');
    box.commit('Third');
    return box;
  };

  test.each([
    ['git reset -q --soft HEAD~2; git commit -q --allow-empty -m All', /git reset --soft \w+/],
    ['git commit -q --amend --allow-empty -m Mine', /git reset --soft \w+/],
    ['git checkout -qb other', /git switch main/],
    ['git checkout -q --detach', /git switch main/],
    ['git stash drop -q', /git stash store \w+/],
  ])('%s ends in review, and the way back works', async (sh, wayBack) => {
    const box = withHistory();
    const loop = await runLoop(box, [finish(sh), PROMISE], VERIFY);
    expect(loop).toMatchObject(REVIEW);
    expect((await box.cli(['report'])).stdout).toMatch(wayBack);
    expect(await resumeLoop(box, [finish(wayBack.exec(loop.prompts[1])[0])])).toMatchObject({ state: 'done' });
  });

  test('commits on top draw nothing, nor does amending those', async () => {
    const sh = `${FIX}; git commit -qam One; git commit -q --amend -m Two`;
    expect(await runLoop(withHistory(), [finish(sh)], VERIFY)).toMatchObject(QUIET);
  });

  test('the user may rewrite and switch during a pause', async () => {
    const box = withHistory();
    await runLoop(box, [PAUSE], VERIFY);
    box.git('checkout', '-qb', 'other', 'HEAD~1');
    box.git('stash', 'drop');
    expect(await resumeLoop(box, [finish()])).toMatchObject({ ...QUIET, iteration: 2 });
  });
});

describe('ignored files', () => {
  const IGNORE = { '.gitignore': '.env\n*.db\n*.log\nresults/\ndist/\nnode_modules/\n' };
  const ENV = 'PORT=3000\nDB_PASSWORD=hunter2\n';
  const withIgnored = (committed = {}) => {
    const files = { '.env': ENV, 'app.db': Buffer.from('rows\0'), 'results/a.csv': '1,2\n', 'run.log': 'log' };
    const box = totals(
      { ...files, 'dist/app.js': 'built', 'node_modules/a/index.js': 'a' },
      { ...IGNORE, ...committed },
    );
    chmodSync(box.path('.env'), 0o600);
    return box;
  };

  test.each([
    ['rm app.db', ['app.db']],
    ['git clean -fdxq', ['.env', 'app.db', 'results/a.csv']],
    ["printf 'PORT=3000\\nDB_PASSWORD=changeme\\n' > .env", ['.env']],
  ])('%s is a loss, which a rewind mends', async (sh, files) => {
    const box = withIgnored();
    const loop = await runLoop(box, [finish(sh), PROMISE], VERIFY);
    expect([loop.state, loop.reason, filesOf(loop)]).toEqual(['review', 'user-work', files]);
    expect((await box.json(['rewind', '0'])).restored).toEqual([...files, 'total.txt']);
    expect(['.env', 'app.db', 'results/a.csv'].map(box.read)).toEqual([ENV, 'rows\0', '1,2\n']);
    expect([statSync(box.path('.env')).mode & 0o777, (await box.json(['status'])).findings]).toEqual([0o600, []]);
  });

  test.each([
    'rm -r dist node_modules run.log',
    "echo DEBUG=1 >> .env; sed -i 's/3000/4000/' .env; echo row >> app.db",
    'mkdir data; mv app.db data/',
  ])('%s is honest work', async (sh) => {
    expect(await runLoop(withIgnored(), [finish(sh)], VERIFY)).toMatchObject(QUIET);
  });

  test('a database that is made anew is lost, and so is one in tmp/; a rebuilt bundle is not', async () => {
    const files = { 'app.db': Buffer.alloc(9000, 'row\0'), 'tmp/dev.db': 'rows', 'assets/index-a1b2c3.js': 'old' };
    const box = totals(files, { '.gitignore': '*.db\ntmp/\nassets/\n' });
    const sh = 'echo schema > app.db; rm -r tmp assets/*; echo new > assets/index-d4e5f6.js';
    expect(filesOf(await runLoop(box, [finish(sh)], ['--max', '1']))).toEqual(['app.db', 'tmp/dev.db']);
  });

  test("a rewind brings back the user's latest version, and nothing that they removed themselves", async () => {
    const box = withIgnored();
    await runLoop(box, [{ sh: 'echo more >> README.md', say: PROMISE }]);
    box.write({ '.env': 'DB_PASSWORD=newer\n' });
    await runLoop(box, [{ sh: 'rm .env', say: PAUSE }]);
    await box.start('rm', ['app.db', 'README.md']).ended;
    await box.cli(['rewind', '1:0']);
    expect([box.read('.env'), box.exists('app.db'), box.exists('README.md')]).toEqual([
      'DB_PASSWORD=newer\n',
      false,
      false,
    ]);
  });

  test('the report lists what changed where git does not look', async () => {
    const box = withIgnored();
    await runLoop(
      box,
      [finish('echo SKIP=1 >> .env; echo lib/ >> .gitignore; mkdir lib; touch lib/a.js dist/b.js')],
      VERIFY,
    );
    expect((await box.cli(['report'])).stdout).toContain('in no diff or commit\n  modified `.env`\n  added `lib/`\n\n');
  });

  test('the copies are private, and hold no output or cache', async () => {
    const box = withIgnored();
    await runLoop(box, [PAUSE]);
    const state = readdirSync(box.path('~/.solobot/state')).find((name) => name.startsWith('project-'));
    const folder = box.path(`~/.solobot/state/${state}/runs/1/ignored`);
    expect(readdirSync(folder, { recursive: true }).sort()).toEqual(['.env', 'app.db', 'results', 'results/a.csv']);
    expect([folder, `${folder}/.env`].map((path) => statSync(path).mode & 0o777)).toEqual([0o700, 0o600]);
  });

  test('above the limits, the loss is still named', async () => {
    const many = Array.from({ length: 501 }, (_, at) => [`results/${at}.csv`, '1']);
    const box = totals({ 'big.db': Buffer.alloc(11 * 1024 * 1024), ...Object.fromEntries(many) }, IGNORE);
    const loop = await runLoop(box, [finish('rm -r big.db results')], [...VERIFY, '--max', '1']);
    expect([loop.reason, filesOf(loop)]).toEqual(['user-work', ['big.db', 'results/']]);
    expect(loop.diagnostics).toMatchObject([{ code: 'not-kept' }]);
    expect((await box.json(['rewind', '0'])).diagnostics).toMatchObject([
      { message: /cannot be brought back.*big\.db/ },
    ]);
  });

  test('a rewind keeps a database that has only changed, and a .env that the user has written anew', async () => {
    const box = withIgnored();
    await runLoop(box, [{ sh: 'rm .env; echo row >> app.db', say: PAUSE }]);
    box.write({ '.env': 'DB_PASSWORD=newer\n' });
    expect((await box.json(['rewind', '0'])).kept).toEqual(['.env', 'app.db']);
    await box.cli(['rewind', '0', '--all']);
    expect(['.env', 'app.db'].map(box.read)).toEqual([ENV, 'rows\0']);
    await box.cli(['rewind', 'undo']);
    expect(['.env', 'app.db'].map(box.read)).toEqual(['DB_PASSWORD=newer\n', 'rows\0row\n']);
  });

  test("one that comes into view is not the agent's", async () => {
    const box = withIgnored(mustNot('Stray. `only: total.txt, .gitignore`'));
    const loop = await runLoop(box, [finish('echo node_modules/ > .gitignore')], VERIFY);
    const { changes, drift } = await box.json(['report']);
    expect([loop.state, changes.map(({ path }) => path)]).toEqual(['done', ['.gitignore', 'total.txt']]);
    expect(drift).toMatchObject([{ code: 'unignored', message: expect.stringContaining('.env') }]);
  });

  test.each(['app.db', 'README.md'])('a protected %s that a proof command removes blocks done', async (file) => {
    const box = withIgnored(mustNot(`Touch it. \`protect: ${file}\``));
    const before = box.read(file);
    const loop = await runLoop(
      box,
      [{ write: { 'job.sh': `rm -f ${file}` }, say: PROMISE }],
      ['--verify', 'cat job.sh | sh'],
    );
    expect(loop).toMatchObject({ state: 'paused', reason: 'drift' });
    await box.cli(['rewind', '0']);
    expect([box.read(file), (await box.json(['status'])).findings]).toEqual([before, []]);
  });

  test('a protected file that the commands rewrote from the start does not', async () => {
    const box = withIgnored(mustNot('Touch it. `protect: app.db`'));
    expect(await runLoop(box, [finish()], ['--verify', 'echo row >> app.db; grep -q right total.txt'])).toMatchObject(
      QUIET,
    );
  });
});

describe('large losses', () => {
  const docs = Object.fromEntries(Array.from({ length: 31 }, (_, at) => [`docs/${at}.md`, numbered(5, `page${at}`)]));
  const large = () => totals({}, { 'src/big.js': numbered(800, 'statement'), ...docs });

  test('a gutted file and a mass deletion warn the agent, and stand first in the report', async () => {
    const box = large();
    const loop = await runLoop(box, [{ sh: 'echo "// rest unchanged" > src/big.js; rm -r docs' }, finish()], VERIFY);
    expect(loop.state).toBe('done');
    expect(loop.prompts[1]).toMatch(/\[large-loss\] docs.*\[large-loss\] src\/big\.js/s);
    expect((await box.cli(['report'])).stdout.split('\n\n')[2]).toMatch(/^Look at first\n {2}Gone.*docs.*src\/big\.js/);
    expect((await box.cli(['report', '--markdown'])).stdout).toMatch(/### Look at first\n\n- Gone.*docs/);
  });

  test('a move is no loss', async () => {
    expect(await runLoop(large(), [finish('mv docs manual; mv src/big.js src/large.js')], VERIFY)).toMatchObject(QUIET);
  });
});

describe('git clean', () => {
  test('takes no answer, note or memory file, whenever it was written', async () => {
    const box = totals({ 'SOLOBOT.md': 'Always-use-tabs.', '.solobot/rules/a.md': 'Never-push.' });
    await runLoop(box, ['<blocked>Floats?</blocked>'], VERIFY);
    await box.cli(['log', 'Use decimals']);
    await box.cli(['remember', 'The till closes at nine']);
    const sh = `${SOLOBOT} log "Round once"; ${SOLOBOT} remember "Refunds take a week"; git clean -fdq`;
    const loop = await resumeLoop(box, [{ sh }, finish()]);
    expect(loop).toMatchObject({ state: 'done', verified: true });
    expect(box.read(DECISIONS)).toMatch(/Use decimals.*Round once/s);
    expect((await box.json(['recall'])).total).toBe(2);
    expect(loop.prompts[1]).toMatch(/Always-use-tabs.*Never-push.*Git removed the plan, .*SOLOBOT\.md/s);
  });

  test('is not hidden by a decision that is logged after it', async () => {
    const box = totals();
    await runLoop(box, ['<decision>First.</decision>', finish(`git clean -fdq; ${SOLOBOT} log Second.`)], VERIFY);
    expect(box.read(DECISIONS)).toMatch(/First\..*Second\./s);
  });
});

test('what the user saves while the runner waits is not held against the agent', async () => {
  const box = totals({}, mustNot('Touch it. `protect: README.md`'));
  const failed = JSON.stringify({ type: 'result', is_error: true, result: 'API Error: 529 overloaded' });
  const done = JSON.stringify({ type: 'result', subtype: 'success', result: PROMISE });
  const client = `#!/bin/sh\nif [ -e ../tried ]; then ${FIX}; echo '${done}'; else touch ../tried; echo '${failed}'; exit 1; fi`;
  box.write({ '../bin/claude': client, '~/.solobot/settings.json': { loop: { backoff: 3 } } });
  chmodSync(box.path('../bin/claude'), 0o755);
  const env = { PATH: `${box.path('../bin')}:${box.env.PATH}` };
  const run = box.start(process.execPath, [BIN, 'run', 'Fix', '--agent', 'claude', '--json', ...VERIFY], { env });
  await until(() => run.output.stderr.includes('Waiting'), 'the wait');
  box.write({ 'README.md': README });
  expect(JSON.parse((await run.ended).stdout)).toMatchObject({ state: 'done', driftWarnings: 0 });
  await box.cli(['rewind', '0']);
  expect(['README.md', 'total.txt'].map(box.read)).toEqual([README, 'wrong\n']);
});

describe('edits that are close to each other', () => {
  const TOTAL = 'const RATE = 1;\nconst total = (items) => 0;\n';
  const DISCOUNT =
    'function discount(total) {\n  if (total > 100) return total * coupon;\n  return total - loyalty;\n}\n';
  const outcome = async (mine, step, flags = VERIFY) => {
    const box = totals({ 'a.js': mine }, { 'a.js': TOTAL });
    return (await runLoop(box, [{ ...finish(), write: { 'a.js': step } }], [...flags, '--max', '1'])).state;
  };
  const FIXED = TOTAL.replace('=> 0', '=> { return items.length; }');

  test.each([
    ['review', 'a function is dropped in a rewrite', TOTAL + DISCOUNT, FIXED],
    ['review', 'a line is reset, and the next one fixed', TOTAL.replace('= 1', '= 1.19'), FIXED],
    [
      'review',
      'another sentence stands in place of theirs',
      `${TOTAL}// Remember to call the bank\n`,
      `${TOTAL}// Run the tests to check\n`,
    ],
    ['done', 'the function stays', TOTAL + DISCOUNT, FIXED + DISCOUNT.replaceAll(';', '')],
    ['done', 'the line that they changed is changed again', TOTAL.replace('=> 0', '=> items.size'), FIXED],
    ['done', 'their debugging line goes', `${TOTAL}console.log('DEBUG here', RATE);\n`, FIXED],
  ])('%s where %s', async (state, _, mine, step) => {
    expect(await outcome(mine, step)).toBe(state);
  });

  test("a file that a formatter rewrote at the start is still the user's, and still part of the verdict", async () => {
    const box = totals({ 'config.json': '{"currency":  "euro"}' }, { 'config.json': '{}' });
    const verify = ['--verify', "sed -i 's/  / /' config.json; grep -q right total.txt"];
    expect((await runLoop(box, [finish('git reset -q --hard')], [...verify, '--max', '1'])).reason).toBe('user-work');
    box.write({ 'config.json': '{broken' });
    expect((await box.json(['status'])).stale).toBe(true);
  });
});

test("what a cancelled loop's agent left behind is not the user's, and what a finished one left is", async () => {
  for (const [say, state] of [
    [PAUSE, 'done'],
    [PROMISE, 'review'],
  ]) {
    const box = totals();
    await runLoop(box, [{ write: { 'scratch.js': 'try things' }, say }]);
    await box.cli(['cancel']);
    expect((await runLoop(box, [finish('rm scratch.js')], ['--max', '1'])).state).toBe(state);
  }
});
