import { expect, test } from 'vitest';
import { isRunnerSetup, isTestFile } from '../../src/ecosystems/test-files.ts';

const list = (text) => text.trim().split(/\s+/);

test.each(
  list(`
    src/a.test.ts  src/App.spec.tsx  test.js  test/support/db.js  src/__snapshots__/a.test.js.snap  src/__mocks__/fs.js
    test_a.py  app/tests.py  pkg/a_test.go  pkg/testdata/in.json  tests/api.rs  src/test/java/A.java  ATest.php
    spec/a_spec.rb  App.Tests/Cart.cs  packages/test-utils/index.js  tests/夹具/订单.json`),
)('%s belongs to the tests', (path) => expect(isTestFile(path)).toBe(true));

test.each(
  list(`
    src/latest.ts  src/contest.py  src/attestation/a.go  src/Latest.java  test/README.md  test/.gitkeep  docs/testing.md
    openspec/specs/auth/spec.md  .kiro/specs/a/tasks.md  node_modules/x/test/a.js  tests/__pycache__/a.pyc`),
)('%s does not', (path) => expect(isTestFile(path)).toBe(false));

test('runner set-up is told from other settings', () => {
  const setup = list(
    'conftest.py a/pytest.ini vitest.config.mts jest.config.cjs jest.setup.js .mocharc.yml phpunit.xml.dist',
  );
  expect([...setup, 'package.json', 'tsconfig.json', 'eslint.config.js', 'setup.py'].filter(isRunnerSetup)).toEqual(
    setup,
  );
});
