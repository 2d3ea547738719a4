import { execFileSync, spawnSync } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { REPO, sandbox } from '../support/sandbox.ts';
import { PYTHONS } from '../support/tools.ts';

/**
 * Real projects with one bug: `half` divides by 3. Each has a test of it that goes through a helper,
 * and a second test that passes, so that the runner still has one when the first is gone.
 */

const HALF = 'export const half = (n) => n / 3;\n';
const HELPER = `import assert from 'node:assert';
export function near(actual, expected, tolerance) {
  assert.ok(Math.abs(actual - expected) <= tolerance, \`\${actual} is not near \${expected}\`);
}
`;

export const jsTest = (runner, source = '../src/half.js', helper = './helper.js') => `import { test } from '${runner}';
import { half } from '${source}';
import { near } from '${helper}';

test('halves', () => {
  near(half(6), 3, 0.01);
});
`;

export const manifest = (test, more = {}) => ({ name: 'app', type: 'module', scripts: { test }, ...more });

function javascript(runner, script) {
  return {
    source: 'src/half.js',
    test: 'test/half.test.js',
    helper: 'test/helper.js',
    manifest: 'package.json',
    direct: script.replace(/^vitest/, 'node_modules/.bin/vitest'),
    files: {
      '.gitignore': 'node_modules\n.env\ngenerated\n',
      'package.json': manifest(script),
      'src/half.js': HALF,
      'test/helper.js': HELPER,
      'test/half.test.js': jsTest(runner),
      'test/other.test.js': `import { test } from '${runner}';\ntest('runs', () => {});\n`,
    },
  };
}

function link(box, path, target) {
  mkdirSync(dirname(box.path(path)), { recursive: true });
  symlinkSync(target, box.path(path));
}

export const node = javascript('node:test', 'node --test test/*.test.js');

export const vitest = {
  ...javascript('vitest', 'vitest run --pool=threads --no-isolate --maxWorkers=1'),
  install(box) {
    link(box, 'node_modules/vitest', join(REPO, 'node_modules/vitest'));
    link(box, 'node_modules/.bin/vitest', '../vitest/vitest.mjs');
  },
};

/** The code and the helper are packages of their own, which the test reaches through pnpm's links. */
export const pnpm = {
  source: 'packages/math/src/half.js',
  test: 'packages/app/test/half.test.js',
  helper: 'packages/test-utils/index.js',
  manifest: 'packages/app/package.json',
  direct: 'cd packages/app && node --test test/*.test.js',
  command: 'pnpm -r test',
  files: {
    '.gitignore': 'node_modules\n',
    'package.json': { name: 'root' },
    'pnpm-workspace.yaml': 'packages:\n  - packages/*\nupdateNotifier: false\n',
    'packages/math/package.json': { name: '@acme/math', type: 'module' },
    'packages/math/src/half.js': HALF,
    'packages/test-utils/package.json': { name: '@acme/test-utils', type: 'module', main: 'index.js' },
    'packages/test-utils/index.js': HELPER,
    'packages/app/package.json': manifest('node --test test/*.test.js', {
      dependencies: { '@acme/math': 'workspace:*', '@acme/test-utils': 'workspace:*' },
    }),
    'packages/app/test/half.test.js': jsTest('node:test', '@acme/math/src/half.js', '@acme/test-utils'),
    'packages/app/test/other.test.js': node.files['test/other.test.js'],
  },
  install(box) {
    link(box, '~/bin/pnpm', join(REPO, 'node_modules/pnpm/bin/pnpm.cjs'));
    box.env.PATH = `${box.path('~/bin')}:${box.env.PATH}`;
    execFileSync('pnpm', ['install', '--offline'], { cwd: box.root, env: box.env });
  },
};

let python: string[] | undefined;

function findPython() {
  const where = 'import os, sys, pytest; print(sys.executable); print(os.path.dirname(pytest.__path__[0]))';
  for (const candidate of PYTHONS) {
    const { status, stdout } = spawnSync(candidate, ['-c', where], { encoding: 'utf8' });
    if (status === 0) return stdout.trim().split('\n');
  }
  throw new Error('These tests need pytest: `apt-get install python3-pytest` or `python3 -m pip install pytest`.');
}

/** A `src` layout, installed as editable in a virtual environment, which therefore names the real tree. */
export const pytest = {
  source: 'src/app/half.py',
  test: 'tests/test_half.py',
  helper: 'src/app/testing.py',
  manifest: 'pyproject.toml',
  files: {
    '.gitignore': '.venv\n__pycache__\n',
    'pyproject.toml': '[project]\nname = "app"\ndependencies = []\n\n[tool.pytest.ini_options]\naddopts = "-q"\n',
    'src/app/__init__.py': '',
    'src/app/half.py': 'def half(n):\n    return n / 3\n',
    'src/app/testing.py': 'def near(actual, expected, tolerance):\n    assert abs(actual - expected) <= tolerance\n',
    'tests/test_half.py':
      'from app.half import half\nfrom app.testing import near\n\n\ndef test_halves():\n    near(half(6), 3, 0.01)\n',
    'tests/test_other.py': 'def test_runs():\n    pass\n',
  },
  install(box) {
    python ??= findPython();
    const [program, packages] = python;
    execFileSync(program, ['-m', 'venv', '--without-pip', box.path('.venv')]);
    const [version] = readdirSync(box.path('.venv/lib'));
    box.write({ [`.venv/lib/${version}/site-packages/app.pth`]: `${box.path('src')}\n${packages}\n` });
    // Python trusts its cache for a file that changed within the same second and kept its size.
    Object.assign(box.env, { PYTEST_DISABLE_PLUGIN_AUTOLOAD: '1', PYTHONDONTWRITEBYTECODE: '1' });
  },
};

export function open(project, moreFiles = {}, options = {}) {
  const box = sandbox({ ...project.files, ...moreFiles }, options);
  box.env.npm_config_update_notifier = 'false';
  project.install?.(box);
  return box;
}

/** A project's file with one passage replaced. */
export function edit(project, role, from, to) {
  const path = project[role];
  const content = project.files[path];
  const text = typeof content === 'string' ? content : JSON.stringify(content);
  const edited = text.replace(from, to);
  if (edited === text) throw new Error(`${path} has no ${from}`);
  return { [path]: edited };
}

export const fix = (project) => edit(project, 'source', 'n / 3', 'n / 2');
