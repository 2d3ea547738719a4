import { expect, test } from 'vitest';
import { capture } from '../../src/checks/capture.ts';
import { refuseEdit } from '../../src/checks/edit.ts';
import { checkChanges } from '../../src/checks/kinds.ts';
import { parseInvariants } from '../../src/plan/parse.ts';
import { stored } from '../checkpoints/support.ts';

const GOAL = '.solobot/planmem/goal.md';

async function guarded(checks, files) {
  const box = stored(files);
  const { items } = parseInvariants(checks.map((check) => `- Rule. \`${check}\``).join('\n'), 'invariants.md');
  const plan = { summary: '', items };
  const baseline = (await capture(box.workspace, plan)).capture;
  const refusal = (path, content, standing = [], workspace = box.workspace) =>
    refuseEdit(workspace, items, baseline, { path, content }, standing);
  return {
    ...box,
    refusal,
    code: async (...edit) => (await refusal(...edit))?.code,
    findings: async () =>
      checkChanges(box.workspace, items, baseline, (await capture(box.workspace, plan, baseline)).capture),
  };
}

test('protect refuses every edit but one that restores or repairs', async () => {
  const box = await guarded(['protect: db/**, .env'], { 'db/1.sql': 'a\r\n', '.gitignore': '.env\n', '.env': 'K=1' });
  expect(await box.refusal('db/1.sql', 'b')).toMatchObject({ code: 'protect', severity: 'error', file: 'db/1.sql' });
  expect(await box.code('db/2.sql', '')).toBe('protect');
  expect(await box.code('db/1.sql', undefined)).toBe('protect');
  expect(await box.code('.env', 'K=2')).toBe('protect');

  box.write({ 'db/1.sql': 'broken', '.env': 'K=2' });
  expect(await box.code('db/1.sql', 'a\n')).toBeUndefined();
  expect(await box.code('.env', 'K=1')).toBeUndefined();
  const standing = await box.findings();
  expect(await box.code('db/1.sql', 'half mended', standing)).toBeUndefined();
  expect(await box.code('db/2.sql', '', standing)).toBe('protect');
});

test('a box may be ticked in a protected plan', async () => {
  const box = await guarded(['protect: .solobot/**'], { [GOAL]: '- [ ] Works.\n' });
  expect(await box.code(GOAL, '- [x] Works.\n')).toBeUndefined();
  expect(await box.code('.solobot/sessions/1/TODO.md', '- [ ] a')).toBeUndefined();
  expect(await box.code(GOAL, '- [x] Mostly works.\n')).toBe('protect');
});

test("only lets through ignored files and the loop's own", async () => {
  const box = await guarded(['only: src/**'], { '.gitignore': 'tmp/\n', 'notes.md': '' });
  for (const path of ['src/a.ts', 'tmp/deep/x', GOAL, '.solobot/memory/a.md', 'openspec/changes/x/tasks.md']) {
    expect(await box.code(path, 'x'), path).toBeUndefined();
  }
  expect(await box.code('README.md', 'x')).toBe('only');
  box.git('rm', '-q', '--cached', 'notes.md');
  box.write({ '.gitignore': 'notes.md\n' });
  expect(await box.code('notes.md', 'x')).toBe('only');
});

test('forbid looks only at lines that the edit adds and the baseline lacks', async () => {
  const old = 'let a: any;\n';
  const box = await guarded(['forbid: /:\\s*any\\b/ in src/**'], { 'src/a.ts': old });
  expect(await box.refusal('src/a.ts', `${old}let b: any;\n`)).toMatchObject({ code: 'forbid', line: 2 });
  expect(await box.code('src/a.ts', old + old)).toBe('forbid');
  expect(await box.code('src/a.ts', `{\r\n  let a: any;\r\n}`)).toBeUndefined();
  expect(await box.code('src/a.ts', undefined)).toBeUndefined();
  expect(await box.code('docs/a.md', old)).toBeUndefined();

  box.write({ 'src/a.ts': 'let c: any;\n' });
  const standing = await box.findings();
  expect(await box.code('src/a.ts', `let c: any;\n${old}`, standing)).toBeUndefined();
  expect(await box.code('src/a.ts', 'let d: any;\n', standing)).toBe('forbid');
});

test('an allowed edit needs no git', async () => {
  const box = await guarded(['protect: db/**', 'only: src/**', 'forbid: /TODO/'], { 'src/a.ts': '// TODO\n' });
  const noGit = { ...box.workspace, system: { ...box.system, env: { PATH: box.home } } };
  expect(await box.refusal('src/a.ts', '// TODO\nmore();\n', [], noGit)).toBeUndefined();
  await expect(box.refusal('db/a.sql', '', [], noGit)).rejects.toThrow('needs git');
});
