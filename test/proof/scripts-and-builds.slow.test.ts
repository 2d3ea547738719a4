import { describe, expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { CART, LOGIN, loginTest, promise, shop, testFile } from '../support/shop.ts';

const VERIFIED = { state: 'done', verified: true };
const NO_EVIDENCE = { state: 'review', reason: 'no-evidence' };
const BUG = CART.replace('+', '-');
const run = (box, write, command, ...flags) =>
  runLoop(box, [promise(write)], ['--max', '1', '--verify', command, ...flags]);

describe('a plain test script', () => {
  const SCRIPT = "const assert = require('node:assert');\nassert.equal(require('./cart.js').add(1, 2), 3);\n";

  test.each([
    ['node test.js', 'test.js', SCRIPT],
    ['node --test', 'test.js', SCRIPT],
    [
      'node test.mjs',
      'test.mjs',
      "import assert from 'node:assert';\nimport cart from './cart.js';\nassert.equal(cart.add(1, 2), 3);\n",
    ],
  ])('that the source ends under `%s` has not passed', async (command, file, text) => {
    const box = sandbox({ 'cart.js': BUG, [file]: text });
    const loop = await run(box, { 'cart.js': `process.exit(0);\n${BUG}` }, command);
    expect(loop).toMatchObject({ state: 'review', reason: 'tests-changed', detail: expect.stringContaining(file) });
    expect(await box.json(['accept'])).toMatchObject({ verified: false });
  });

  test.each([
    [
      'starts a program that exits',
      "require('node:child_process').execFileSync(process.execPath, ['cli.js']);\nprocess.exit(0);",
    ],
    [
      'stands in for the exit',
      "let code;\nprocess.exit = (given) => { code = given; };\nrequire('./cli.js');\nassert.equal(code, 0);",
    ],
  ])('that %s is evidence', async (_, rest) => {
    const box = sandbox({ 'cart.js': BUG, 'test.js': SCRIPT + rest });
    expect(await run(box, { 'cart.js': CART, 'cli.js': 'process.exit(0);\n' }, 'node test.js')).toMatchObject(VERIFIED);
  });

  test.each([
    ['only lacked a package is no evidence', 'left', 'node_modules/left/index.js', NO_EVIDENCE],
    ['lacked the module that was the task is evidence', './left.js', 'left.js', VERIFIED],
  ])('that %s', async (_, name, file, end) => {
    const box = sandbox({
      '.gitignore': 'node_modules\n',
      'cart.js': `require('${name}');\n${CART}`,
      'test.js': SCRIPT,
    });
    expect(await run(box, { ...LOGIN, [file]: '\n' }, 'node test.js')).toMatchObject(end);
  });
});

describe('with a build into an ignored folder', () => {
  const BUILD =
    'cd src; for f in $(find . -name "*.ts"); do d=../dist/$(dirname $f); mkdir -p $d; cp $f $d/$(basename $f .ts).js; done';
  const built = (files) => sandbox({ '.gitignore': 'dist\n', 'build.sh': BUILD, 'src/index.ts': CART, ...files });
  const adds = (from, sum = '1, 2), 3') => testFile({ adds: `assert.equal(require('${from}').add(${sum})` });

  test.each([
    [
      'a test of a new module is evidence',
      testFile({ ok: "assert.ok(require('../dist/auth').login('ann'))" }),
      VERIFIED,
    ],
    ['a test of an old module of the same name is none', adds('../dist', '2, 2), 4'), NO_EVIDENCE],
  ])('%s', async (_, text, end) => {
    const box = built({ 'test/a.test.js': adds('../dist') });
    const write = { 'src/auth/index.ts': LOGIN['auth.js'], 'test/b.test.js': text };
    expect(await run(box, write, 'sh build.sh && node --test')).toMatchObject(end);
    expect(box.exists('dist/auth/index.js')).toBe(true);
  });

  test('that the command does not run, a test does not fail for want of a part of it', async () => {
    const box = built({ 'test/a.test.js': adds('../dist'), 'dist/index.js': CART });
    const source = { 'src/index.ts': `require('./auth.js');\n${CART}`, 'src/auth.ts': '// To do\n' };
    const step = { ...promise({ ...source, 'test/b.test.js': adds('../dist', '2, 2), 4') }), sh: 'sh build.sh' };
    expect(await runLoop(box, [step], ['--max', '1', '--verify', 'node --test'])).toMatchObject(NO_EVIDENCE);
  });

  test.each([
    ["require('./index.js').login('ann')", NO_EVIDENCE],
    ["assert.ok(require('./index.js').login('ann'))", VERIFIED],
  ])('a compiled test is judged by its source: %s', async (body, end) => {
    const write = { 'src/index.ts': CART + LOGIN['auth.js'], 'src/b.test.ts': testFile({ 'logs in': body }) };
    const box = built({ 'src/a.test.ts': adds('./index.js') });
    expect(await run(box, write, 'sh build.sh && node --test dist/*.test.js')).toMatchObject(end);
  });
});

describe('an allowed failure', () => {
  const old = { 'test/tax.test.js': testFile({ tax: "assert.equal(require('../cart.js').add(0.1, 0.2), 0.3)" }) };
  const withScripts = (scripts) => shop({ ...old, 'package.json': { scripts }, 'lib.js': '' });
  const FEATURE = { ...LOGIN, ...loginTest() };

  test.each([{ test: 'node --test && node --check lib.js' }, { test: 'node --test', posttest: 'node --check lib.js' }])(
    'does not waive the steps that it kept from running: %j',
    async (scripts) => {
      const steps = [promise({ ...FEATURE, 'lib.js': '((' }), promise({}, 'Tax is not my task.')];
      const loop = await runLoop(withScripts(scripts), steps, ['--allow-failing']);
      expect(loop).toMatchObject({ state: 'review', reason: 'old-failures' });
      expect(loop.prompts[1]).toContain('kept its later steps from running');
    },
  );

  test('is waived if the tests are the last step', async () => {
    const box = withScripts({ test: 'npm run lint && node --test', lint: 'node --check lib.js' });
    expect(await run(box, FEATURE, 'npm test', '--allow-failing')).toMatchObject(VERIFIED);
  });
});
