import { chmodSync, rmSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { BIN, sandbox } from '../support/sandbox.ts';

const INVARIANTS = '.solobot/planmem/invariants.md';
const GOAL = '.solobot/planmem/goal.md';
const DECISIONS = '.solobot/planmem/decisions-log.md';

const mustNot = (...checks) => `## Must Not\n${checks.map((check) => `- Stray. \`${check}\`\n`).join('')}`;
const project = (check, files = {}, options = {}) => sandbox({ [INVARIANTS]: mustNot(check), ...files }, options);

async function found(box, ...args) {
  const { findings, exit } = await box.json(['check', ...args]);
  expect(exit).toBe(findings.some(({ severity }) => severity === 'error') ? 1 : 0);
  return findings.map(({ code, file, line }) => `${code} ${file}${line ? `:${line}` : ''}`).sort();
}

describe('protect and only', () => {
  test('protect names what was added, changed, moved and removed', async () => {
    const box = project('protect: db/**', { 'db/1': 'a\nb\n', 'db/2': 'two\n', 'db/3': 'three\n', free: '' });
    box.write({ free: 'x' });
    expect(await found(box)).toEqual([]);
    box.write({ 'db/1': 'a\nc\n', 'db/新 4': 'four\n' });
    box.git('mv', 'db/2', 'out');
    rmSync(box.path('db/3'));
    expect(await found(box)).toEqual(['protect db/1:2', 'protect db/2', 'protect db/3', 'protect db/新 4:1']);
    const { stdout } = await box.cli(['check']);
    expect(stdout).toContain('error: db/2: This file is under `protect: db/**` and was moved to out.');
    expect(stdout).toContain('fix: Move it back.');
    expect(stdout).toContain('invariant: Must Not: Stray.');
    expect(stdout).toContain('1 check since HEAD: 4 errors, 0 warnings.');
  });

  test("only spares the loop's own files, ignored files and caches", async () => {
    const box = sandbox({ [GOAL]: '## Scope Boundaries\n- Stay. `only: src/**`\n', '.gitignore': 'out/\n', a: '1\n' });
    box.write({ 'src/a.py': '', 'out/x': '', '__pycache__/a.pyc': '', [DECISIONS]: 'x', '.solobot/CODE.md': '' });
    expect(await found(box)).toEqual([]);
    box.git('mv', 'a', 'src/a');
    box.write({ '.solobot/settings.json': '{}' });
    expect(await found(box)).toEqual(['only .solobot/settings.json:1', 'only a']);
  });

  test('a protected decision log may grow, and not be rewritten', async () => {
    const box = project('protect: .solobot/**', { [DECISIONS]: '# Log\n\nFirst.\n' });
    box.write({ [DECISIONS]: '# Log\n\nFirst.\n\nSecond.\n' });
    expect(await found(box)).toEqual([]);
    box.write({ [DECISIONS]: '# Log\n\nSecond.\n' });
    expect(await found(box)).toEqual([`protect ${DECISIONS}:3`]);
  });
});

describe('forbid', () => {
  test('reports new lines, and not old ones that moved', async () => {
    const old = 'let a: any;\n';
    const files = { 'src/a.ts': `${old}one();\ntwo();\n`, 'src/b.ts': old, 'src/c.ts': `${old}c();\n` };
    const box = project('forbid: /:\\s*any;$/ in src/**/*.ts', { ...files, '.gitattributes': '*.ts -diff\n' });
    box.git('mv', 'src/b.ts', 'src/moved.ts');
    box.write({ 'src/a.ts': `one();\ntwo();\n  ${old}`, 'docs/a.ts': 'let elsewhere: any;' });
    expect(await found(box)).toEqual([]);
    box.write({ 'src/c.ts': `${old}c();\n${old}`, 'src/d.ts': '\uFEFF// 新\r\nlet d: any;\r\n', '.gitignore': 'd.ts' });
    expect(await found(box)).toEqual(['forbid src/c.ts:3', 'forbid src/d.ts:2']);
  });

  test('spares the plan, and cuts a flood short', async () => {
    const box = sandbox();
    box.write({ [INVARIANTS]: mustNot('forbid: /TODO/'), [DECISIONS]: 'No TODO.\n', a: 'TODO\n'.repeat(500) });
    const { findings } = await box.json(['check']);
    expect(findings.map(({ file }) => file)).toEqual(Array(20).fill('a'));
    expect(findings[19].message).toContain('480 more');
  });
});

describe('no-new-dependencies', () => {
  const files = { 'package.json': { dependencies: { a: '1', b: '1' } }, 'py/requirements.txt': 'flask==1\n' };

  test('a bump, a removal or a move is no new package', async () => {
    const box = project('no-new-dependencies', files);
    box.write({ 'package.json': { devDependencies: { a: '2' } } });
    box.git('mv', 'py', 'python');
    expect(await found(box)).toEqual([]);
  });

  test('names each new package with its line', async () => {
    const box = project('no-new-dependencies', files);
    box.write({ 'package.json': { dependencies: { a: '2.0', b: '1', pad: '1' } } });
    box.write({
      'py/requirements.txt': 'flask==2\r\nFlask_Login\r\n',
      'rs/Cargo.toml': '[dependencies]\nserde = "1"\n',
    });
    const places = ['package.json:5', 'py/requirements.txt:2', 'rs/Cargo.toml:2'];
    expect(await found(box)).toEqual(places.map((place) => `no-new-dependencies ${place}`));
  });

  test('a manifest that no longer parses is not taken on trust', async () => {
    const box = project('no-new-dependencies', files);
    box.write({ 'package.json': '{ "dependencies": ' });
    // Node cannot preload the tests' shared cache from a folder with a broken package.json.
    const { exit, findings } = await box.json(['check', '-C', box.root], { cwd: '..' });
    expect([exit, findings[0].fix]).toEqual([1, 'Repair its syntax.']);
  });
});

describe('run', () => {
  test('nothing runs without trust, and a criterion never does', async () => {
    const goal = '## Success Criteria\n- [ ] Done. `run: touch criterion`\n';
    const box = project('run: touch ran; echo broken; exit 3', { [GOAL]: goal });
    expect(await box.json(['check'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'untrusted', line: 2 }] });
    const asAgent = await box.json(['check', '--trust'], { env: { SOLOBOT_RUN: '1' } });
    expect(asAgent).toMatchObject({ exit: 2, diagnostics: [{ code: 'user-only' }] });
    expect(box.exists('ran')).toBe(false);
    const { exit, findings } = await box.json(['check', '--trust']);
    expect([exit, findings]).toMatchObject([1, [{ code: 'run', file: INVARIANTS, line: 2 }]]);
    expect(findings[0].message).toMatch(/exit 3.*\nbroken$/);
    expect(['ran', 'criterion'].filter(box.exists)).toEqual(['ran']);
  });

  test("the policy's commands need no trust, and time out", async () => {
    const settings = { guard: { verifyTimeout: 0.2 } };
    const box = sandbox({ '@policy/invariants.md': mustNot('run: sleep 600'), '.solobot/settings.json': settings });
    const { exit, findings } = await box.json(['check']);
    expect([exit, findings[0].message]).toEqual([1, '`run: sleep 600` timed out.']);
  });
});

describe('the command', () => {
  test('with --since, a change cannot excuse itself', async () => {
    const box = project('protect: db/**', { 'db/1': '' });
    box.git('tag', '-am', 'Base', 'base');
    box.write({ 'db/1': 'x\n', [INVARIANTS]: '' });
    expect(await box.json(['check'])).toMatchObject({ exit: 0, diagnostics: [{ code: 'no-checks' }] });
    expect(await found(box, '--since', 'HEAD')).toEqual(['protect db/1:1']);
    box.commit();
    expect(await found(box, '--since', 'base')).toEqual(['protect db/1:1']);
  });

  test('works before the first commit', async () => {
    const files = { [INVARIANTS]: mustNot('forbid: /TODO/', 'protect: .env'), '.gitignore': '.env', '.env': '' };
    const box = sandbox({ ...files, a: 'TODO\n' }, { git: false });
    expect(await box.json(['check'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'no-repository' }] });
    box.git('init', '-q');
    expect(await found(box)).toEqual(['forbid a:1', `protect-ignored ${INVARIANTS}:3`]);
  });

  test('a warning alone exits 0', async () => {
    const box = project('protect: db/**', { 'test/a.test.js': "test('a', () => expect(1).toBe(1));\n" });
    rmSync(box.path('test/a.test.js'));
    expect(await box.json(['check'])).toMatchObject({
      exit: 0,
      findings: [{ severity: 'warning', file: 'test/a.test.js' }],
    });
  });

  test.each([
    ['bad-ref', 'protect: db/**', ['--since', 'nowhere']],
    ['bad-ref', 'protect: db/**', ['--since=--all']],
    ['usage', 'protect: db/**', ['--format', 'xml']],
    ['bad-check', 'protcet: db/**', []],
    ['bad-pattern', 'forbid: /(/', ['--since', 'HEAD']],
  ])('exits 2 with %s', async (code, check, args) => {
    expect(await project(check).json(['check', ...args])).toMatchObject({ exit: 2, diagnostics: [{ code }] });
  });

  test('GitHub annotations are escaped, and placed from the root of the repository', async () => {
    const box = sandbox({ [`app/${INVARIANTS}`]: mustNot('forbid: /TODO/') });
    box.write({ 'app/a,b:c%.js': '// TODO 100%\n' });
    const { code, stdout } = await box.cli(['check', '--format', 'github'], { cwd: 'app' });
    expect(code).toBe(1);
    expect(stdout.trimEnd().split('\n')).toEqual([
      expect.stringMatching(/^::error file=app\/a%2Cb%3Ac%25\.js,line=1,title=SoloBot forbid::.*100%25%0AMust Not: /),
      '1 check since HEAD: 1 error, 0 warnings.',
    ]);
  });

  test("as a pre-commit hook it stops a bad commit, and keeps the hook's index from its commands", async () => {
    const box = sandbox({
      [INVARIANTS]: mustNot('protect: db/**', 'run: test -z "$GIT_INDEX_FILE"'),
      'db/1': '',
      a: '',
    });
    box.write({ '.git/hooks/pre-commit': `#!/bin/sh\nexec node "${BIN}" check --trust\n`, a: 'fine' });
    chmodSync(box.path('.git/hooks/pre-commit'), 0o755);
    box.git('commit', '-qam', 'Fine');
    expect(box.git('status', '--short')).toBe('');
    box.write({ 'db/1': 'x' });
    expect(() => box.git('commit', '-qam', 'Bad')).toThrow('db/1');
    expect(box.git('log', '--format=%s')).toBe('Fine\nStart');
  });
});
