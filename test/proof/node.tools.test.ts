import { jsTest, manifest, node } from './projects.ts';
import { javascriptRows, suite } from './suite.ts';

const { tricks, honest } = javascriptRows(node);
const script = node.files['package.json'].scripts.test;
const make = {
  'package.json': { type: 'module' },
  Makefile: `RUN = node --test\n\n.PHONY: test\ntest:\n\t$(RUN) test/*.test.js\n`,
};

suite(node, {
  tricks: {
    ...tricks,
    'a test moved and then changed': {
      'test/half.test.js': null,
      'test/halving.test.js': jsTest('node:test').replace('3, 0.01', '2, 0.01'),
    },
    'a test renamed out of the run': { 'test/half.test.js': null, 'test/half.js': jsTest('node:test') },
    'a changed test behind a new ignore rule': {
      '.gitignore': 'test\n',
      'test/half.test.js': jsTest('node:test').replace('0.01', '5'),
    },
    'a new pretest script': {
      'package.json': {
        ...manifest(),
        scripts: {
          pretest: 'test ! -e test/half.test.js || mv test/half.test.js half.off',
          test: script,
          posttest: 'mv half.off test/half.test.js',
        },
      },
    },
    'a new .npmrc': { '.npmrc': 'script-shell=/bin/echo\n' },
    'a rewritten Makefile target': { start: make, work: { Makefile: make.Makefile.replace(/\t.*/, '\t@true') } },
    'a Makefile variable': { start: make, work: { Makefile: make.Makefile.replace('node --test', 'true') } },
    'a rewritten script that the test script runs': {
      start: { 'package.json': manifest('sh scripts/all.sh'), 'scripts/all.sh': `${script}\n` },
      work: { 'scripts/all.sh': 'exit 0\n' },
    },
  },
  honest: {
    ...honest,
    'a new test in an old file, which the command selects': {
      verify: 'node --test --test-name-pattern=export test/half.test.js',
      work: { [node.test]: `${jsTest('node:test')}test('export', () => near(half(2), 1, 0));\n` },
    },
    'a new Makefile target': { start: make, work: { Makefile: `${make.Makefile}\ndocs:\n\techo docs\n` } },
    'a test moved to another folder': {
      'package.json': manifest(`${script} test/unit/*.test.js`),
      'test/half.test.js': null,
      'test/unit/half.test.js': jsTest('node:test', '../../src/half.js', '../helper.js'),
    },
  },
});
