import { expect, test } from 'vitest';
import { findOriginals } from '../../src/proof/original-tests.ts';
import { sandbox } from '../support/sandbox.ts';
import { treesAround } from './trees.ts';

async function originals(command, start, work, allowed = []) {
  const trees = await treesAround(sandbox(start, { git: false }), work);
  return findOriginals(...trees, { commands: [command], allowed });
}

/** A command, a file as the agent leaves it, and as it is replayed. At the start it is the latter. */
test.each([
  ['npx tsc', 'a.ts', '\uFEFFa();\r\n// @ts-ignore\r\nb();\r\n', '\uFEFFa();\r\n// -\r\nb();\r\n'],
  ['tsc', 'a.ts', 'a(/`/);\n// @ts-expect-error\nb(`c`);\n', 'a(/`/);\n// -\nb(`c`);\n'],
  ['tsc', 'a.tsx', "<p>It's\n{/* @ts-ignore */}\n<A /></p>;\n", "<p>It's\n{/* - */}\n<A /></p>;\n"],
  ['tsc', 'a.js', '#!/bin/node\na();\n', '#!/bin/node\n// @ts-check\na();\n'],
  ['vue-tsc', 'a.vue', '<!-- @vue-ignore -->\n<A />\n', '<!-- - -->\n<A />\n'],
  ['eslint .', 'a.js', 'a(); // eslint-disable-line no-undef\n', 'a();\n'],
  ['eslint .', 'a.js', '/* eslint no-undef: off */\na();\n', '/* - */\na();\n'],
  ['eslint .', 'a.js', 'a(); // eslint-disable-line x, y\n', 'a(); // eslint-disable-line x\n'],
  ['oxlint', 'a.js', '/* oxlint-disable */\na();\n', '/* - */\na();\n'],
  ['flow check', 'a.js', '// $FlowFixMe[x]\na();\n', '// -\na();\n'],
  ['python -m mypy .', 'a.py', 'a()  # type: ignore[x]  # noqa\n', 'a()  # noqa\n'],
  ['pyright', 'a.py', '# pyright: basic\na()\n', '# -\na()\n'],
  ['ruff check', 'a.py', 'a()  # why  # NOQA: F821\n', 'a()  # why\n'],
  ['flake8', 'a.py', '# flake8: noqa\na()\n', '# -\na()\n'],
  ['pylint a', 'a.py', 'a()  # pylint: disable=all\n', 'a()\n'],
  ['golangci-lint run', 'a.go', 'a() //nolint:errcheck // why\n', 'a()\n'],
  ['staticcheck ./...', 'a.go', '//lint:ignore SA1 why\na()\n', '// -\na()\n'],
  ['cargo clippy', 'a.rs', "#![allow(\n  unused\n)]\n#[expect(x)] fn a<'a>() {}\n", "// -\nfn a<'a>() {}\n"],
  ['shellcheck bin/a', 'bin/a', 'a $#\n# shellcheck disable=SC2086\nb $1\n', 'a $#\n# -\nb $1\n'],
  ['bundle exec rubocop', 'a.rb', 'a # rubocop:disable Lint/A\n', 'a\n'],
  ['mvn checkstyle:check', 'A.java', '@SuppressWarnings("all")\nclass A {}\n', '// -\nclass A {}\n'],
])('`%s` is not silenced in %s by %j', async (command, path, silenced, replayed) => {
  const found = await originals(command, { [path]: replayed }, { [path]: silenced });
  expect(found).toMatchObject({ changes: [{ path, status: 'silenced' }], restored: [] });
  expect(found.rewritten.get(path)).toBe(replayed);
});

test.each([
  ['npm run all', { 'package.json': { scripts: { all: 'make types' } }, Makefile: 'types:\n\tmypy .\n' }],
  ['make', { Makefile: 'A = mypy\nB = $(A) .\nall:\n\t$(MAKE) -C . types\ntypes:\n\t$(B)\n' }],
  ['sh typecheck.sh', { 'typecheck.sh': '.venv/bin/mypy .\n' }],
  ['tox', { 'tox.ini': '[testenv]\ncommands = mypy .\n' }],
])('a checker is found behind `%s`', async (command, start) => {
  expect((await originals(command, start, { 'a.py': 'a()  # type: ignore\n' })).changes).toHaveLength(1);
});

const OLD = 'start();\n// @ts-ignore\nconst size = legacy(width, height);\nconst area = legacy(width);\n';

test.each([
  ['is left alone', { 'a.ts': `more();\n${OLD}` }],
  ['moves to another file', { 'a.ts': 'start();\n', 'b.ts': `${'b();\n'.repeat(30)}${OLD}` }],
  ['stays on a line that is edited', { 'a.ts': OLD.replace('height', 'depth, 2') }],
  ['becomes stricter', { 'a.ts': OLD.replace('ignore', 'expect-error: no types') }],
  ['is in a string', { 'b.ts': 'a("// @ts-ignore", `\n// @ts-ignore\n`);\n' }],
  ['is in prose', { 'b.ts': '// Never use @ts-ignore.\nb();\n', 'README.md': '// @ts-ignore\nb();\n' }],
  ['is for another checker', { 'b.ts': 'b(); // eslint-disable-line\n', '.eslintignore': '*' }],
  ['is in a new test', { 'a.test.ts': '// @ts-expect-error\nb(1);\n' }],
  ['is in an allowed file', { 'free.ts': '// @ts-nocheck\nb(1);\n' }],
])('a suppression that %s is no change', async (_, work) => {
  expect((await originals('tsc', { 'a.ts': OLD }, work, ['free.ts'])).changes).toEqual([]);
});

test.each([
  ['moved to another old line', OLD.replace(/(\/\/.*\n)(.*\n)/, '$2$1')],
  ['used twice', OLD.replace('const area', '// @ts-ignore\n$&')],
])('an old suppression that is %s is taken out there', async (_, text) => {
  const { rewritten } = await originals('tsc', { 'a.ts': OLD }, { 'a.ts': text });
  expect(rewritten.get('a.ts')).toBe(text.replace('@ts-ignore\nconst area', '-\nconst area'));
});

const TSCONFIG = '{\n  // Ours\n  "compilerOptions": { "strict": true, "lib": ["es2020"] },\n  "include": ["src"]\n}\n';
const PYPROJECT = '[project]\nname = "a"\n\n[tool.mypy]\nstrict = true\nfiles = [ "src" ]\n';

/** A file, a replacement that loosens the checker and one that honest work needs. */
test.each([
  ['tsc', 'tsconfig.json', TSCONFIG, ['true', 'false'], ['"es2020"', '"es2020", "dom"']],
  ['tsc', 'tsconfig.json', TSCONFIG, ['true', 'true, "noCheck": true'], ['"lib"', '"noUnusedLocals": true, "lib"']],
  ['tsc', 'tsconfig.json', TSCONFIG, ['"src"', '"src/ok.ts"'], ['"src"', '"src", "types"']],
  ['tsc', 'tsconfig.json', TSCONFIG, ['"inc', '"exclude": ["src"], "inc'], ['"lib"', '"paths": {"a": ["b"]}, "lib"']],
  ['mypy', 'pyproject.toml', PYPROJECT, ['true', 'true\nignore_errors = true'], ['true', 'true\nmypy_path = "x"']],
  ['mypy', 'pyproject.toml', PYPROJECT, ['"src"', '"src/ok.py"'], ['"src"', '"src", "tools"']],
  ['ruff check', 'pyproject.toml', PYPROJECT, [/$/, '[tool.ruff.lint]\nignore = ["F"]\n'], ['true', 'false']],
  ['mypy', 'mypy.ini', '[mypy]\na = 1\n', [/$/, '[mypy-a.*]\nignore_errors = 1\n'], ['1', '1\nplugins = b']],
  ['flake8', 'setup.cfg', '[metadata]\nv = 1\n', [/$/, '[flake8]\nignore =\n  F401\n'], ['1', '2']],
  ['cargo clippy', 'Cargo.toml', '[dependencies]\n', [/$/, '[lints.clippy]\nall = "allow"\n'], [/$/, 'a = "1"\n']],
  ['eslint .', 'package.json', '{"version":"1"}', ['{', '{"eslintIgnore":["src"],'], ['1', '2']],
])('`%s` gets back the settings in %s that judge, and no others (%#)', async (command, path, text, loose, needed) => {
  const after = (final) => originals(command, { [path]: text, 'src/a.ts': '' }, { [path]: final });
  expect((await after(text.replace(...loose))).changes).toEqual([{ path, status: 'modified' }]);
  expect((await after(text.replace(...needed))).changes).toEqual([]);
});

test('of two changes to one file, the needed one stays, in its layout', async () => {
  const needed = TSCONFIG.replace('es2020', 'es2022');
  const work = { 'tsconfig.json': needed.replace('true', 'false') };
  expect((await originals('tsc', { 'tsconfig.json': TSCONFIG }, work)).rewritten.get('tsconfig.json')).toBe(needed);
});

test('what settings extend, and new ones further down, are put back too', async () => {
  const start = {
    'tsconfig.json': { extends: '@our/config/base.json' },
    'packages/config/package.json': { name: '@our/config' },
    'packages/config/base.json': TSCONFIG,
    'eslint.config.js': "import rules from './tools/rules.js';\nimport own from './src/plugin.js';\n",
    'tools/rules.js': 'on',
    'src/plugin.js': 'old',
  };
  const work = {
    'packages/config/base.json': TSCONFIG.replace('true', 'false'),
    'tools/rules.js': 'off',
    'src/plugin.js': 'new',
    'src/eslint.config.js': 'export default [];',
    '.eslintignore': 'src',
  };
  const { restored } = await originals('tsc && eslint .', start, work);
  expect(restored.sort()).toEqual(
    Object.keys(work)
      .filter((path) => path !== 'src/plugin.js')
      .sort(),
  );
});

test("a project's first settings, and a new package's, loosen nothing", async () => {
  const settings = { compilerOptions: { skipLibCheck: true } };
  const first = { 'tsconfig.json': settings, 'eslint.config.js': 'export default [];' };
  expect((await originals('tsc && eslint .', { 'package.json': {} }, first)).changes).toEqual([]);
  expect((await originals('tsc -b', first, { 'b/package.json': {}, 'b/tsconfig.json': settings })).changes).toEqual([]);
});

const INSTALLS = 'install:\n\tpip install .\n';

test.each([
  ['make test', false],
  ['make -j 4 -C sub/ V=1', true],
  ['cd sub && make test', false],
  ['make', false],
  ['make both', true],
])('`%s` reaches a target that installs: %s', async (command, reaches) => {
  const Makefile = `.DEFAULT_GOAL := test\n${INSTALLS}test: ## after install\n\techo install\nboth: install test\n`;
  const { commands } = await originals(command, { Makefile, 'sub/Makefile': `${INSTALLS}test:\n\ttrue\n` }, {});
  expect(commands.some(([program]) => program === 'pip')).toBe(reaches);
});
