import { chmodSync, rmSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';

const rules = (...checks) => checks.map((check) => `- Keep to it. \`${check}\`\n`).join('');
const pathRule = (paths, ...checks) => ({ '.solobot/rules/a.md': `---\npaths: "${paths}"\n---\n${rules(...checks)}` });

async function found(box, ...args) {
  const { findings, exit } = await box.json(['check', ...args]);
  expect(exit).toBe(findings.length > 0 ? 1 : 0);
  return findings.map(({ code, file }) => `${code} ${file}`).sort();
}

test('as a pre-commit hook, it holds people to the checks of memory files', async () => {
  const memory = rules('protect: gen/**', 'never-run: git tag', 'require: NEWS.md when api/**');
  const box = sandbox({ 'SOLOBOT.md': memory, 'gen/a': '', 'api/a': '', 'NEWS.md': '', other: '' });
  box.write({ '.git/hooks/pre-commit': `#!/bin/sh\nexec node "${BIN}" check\n`, other: 'fine' });
  chmodSync(box.path('.git/hooks/pre-commit'), 0o755);
  box.git('commit', '-qam', 'Other');
  box.write({ 'api/a': 'new' });
  expect(() => box.git('commit', '-qam', 'No news')).toThrow('asks for a change to NEWS.md');
  box.write({ 'NEWS.md': 'New.\n' });
  box.git('commit', '-qam', 'News');
  box.write({ 'gen/a': 'x' });
  expect(() => box.git('commit', '-qam', 'Generated')).toThrow(/gen\/a[\s\S]*Keep to it/);
  expect(box.git('log', '--format=%s')).toBe('News\nOther\nStart');

  const { stdout } = await box.cli(['check', '--format', 'github']);
  expect(stdout).toContain('::error file=gen/a,line=1,title=SoloBot protect::');
  expect(stdout).toContain('2 checks since HEAD: 1 error, 0 warnings.\nNot checked: 1 `never-run` check,');
});

test("with --since, a change cannot drop its own rule; the user's and nested rules bind too", async () => {
  const box = sandbox({ 'SOLOBOT.md': rules('protect: gen/**'), 'web/AGENTS.md': rules('protect: *.lock') });
  box.write({ [`${box.home}/.solobot/settings.json`]: '{ "memory": { "dialects": ["solobot", "agents"] } }' });
  box.write({ [`${box.home}/.solobot/SOLOBOT.md`]: rules('protect: mine') });
  box.write({ 'SOLOBOT.md': '', 'gen/a': '', mine: '', 'web/a.lock': '', 'a.lock': '' });
  expect(await found(box)).toEqual(['protect mine', 'protect web/a.lock']);
  expect(await found(box, '--since', 'HEAD')).toEqual(['protect gen/a', 'protect mine', 'protect web/a.lock']);
});

test("a path rule's checks cover only its paths", async () => {
  const checks = [
    'forbid: /TODO/',
    'no-new-dependencies',
    'protect: *.sql',
    'only: *.ts, *.sql, *.json',
    'require: NEWS.md',
  ];
  const box = sandbox({ ...pathRule('api/**', ...checks), 'api/old.sql': 'select 1;\n' });
  const work = { 'a.ts': 'TODO\n', 'package.json': '{"dependencies":{"a":"1"}}', 'a.sql': '', 'a.py': '' };
  box.write(work);
  expect(await found(box)).toEqual([]);
  box.write(Object.fromEntries(Object.entries(work).map(([file, text]) => [`api/${file}`, text])));
  box.git('mv', 'api/old.sql', 'moved.sql');
  expect(await found(box)).toEqual([
    'forbid api/a.ts',
    'no-new-dependencies api/package.json',
    'only api/a.py',
    'protect api/a.sql',
    'protect api/old.sql',
    'require api/a.py',
  ]);
});

test("a path rule's command runs, and needs trust, only once a matching file has changed", async () => {
  const box = sandbox({ ...pathRule('api/**', 'run: grep -q good api/a'), 'api/a': 'bad\n' });
  box.write({ other: '' });
  expect(await found(box)).toEqual([]);
  box.write({ 'api/a': 'worse\n' });
  expect(await box.json(['check'])).toMatchObject({ exit: 2, diagnostics: [{ code: 'untrusted' }] });
  expect(await found(box, '--trust')).toEqual(['run .solobot/rules/a.md']);
  box.write({ 'api/a': 'good\n' });
  expect(await found(box)).toEqual([]);
});

test('removing the required file counts only beside another removal', async () => {
  const box = sandbox({ ...mustNot('Skip tests. `require: spec/** when src/**`'), 'src/a': 'a', 'spec/a': 'b' });
  box.write({ 'src/a': 'changed' });
  rmSync(box.path('spec/a'));
  expect(await found(box)).toEqual(['require src/a']);
  rmSync(box.path('src/a'));
  expect(await found(box)).toEqual([]);
});

test('in a loop, require is no drift, and refuses each promise until it holds', async () => {
  const box = sandbox(mustNot('Skip the news. `require: NEWS.md when api/**`'));
  const steps = [{ write: { 'api/a.md': 'New.\n' } }, FINISH, FINISH, { write: { 'NEWS.md': 'New.\n' }, say: PROMISE }];
  const { state, prompts } = await runLoop(box, steps);
  expect(prompts.map((prompt) => prompt.includes('asks for a change to NEWS.md'))).toEqual([false, false, true, true]);
  expect(state).toBe('done');
});

test('a new `forbid` does not match its own bullet', async () => {
  const box = sandbox({ 'a.js': '' });
  box.write({ 'AGENTS.md': '- Leave no debugger\n  behind. `forbid: /debugger/`\n' });
  expect(await found(box)).toEqual([]);
  box.write({ 'a.js': 'debugger;\n' });
  expect(await found(box)).toEqual(['forbid a.js']);
});

test.each([
  ['has bad paths', '.solobot/rules/a.md', `---\npaths: { a: b }\n---\n${rules('protect: gen/**')}`],
  ['is not UTF-8', 'web/AGENTS.md', Buffer.from(`- Caf\xe9. \`protect: gen/**\`\n`, 'latin1')],
])('a rule file that %s fails `check`, and starts no loop', async (_, file, content) => {
  const box = sandbox({ [file]: content });
  for (const args of [[], ['--since', 'HEAD']]) {
    const { code, stderr } = await box.cli(['check', ...args]);
    expect([code, stderr]).toEqual([2, expect.stringMatching(new RegExp(`(?<!/)${file}`))]);
  }
  const { code, stderr } = await box.cli(['run', 'Work', '--agent-cmd', 'true', '--max-iterations', '1']);
  expect([code, stderr]).toEqual([2, expect.stringContaining('Its checks cannot be applied')]);
});

test('a broken rule file with no check in it fails nothing', async () => {
  const box = sandbox({ '.solobot/rules/a.md': '---\npaths: { a: b }\n---\n- Be kind.\n', 'AGENTS.md/a': '' });
  symlinkSync('SOLOBOT.md', box.path('SOLOBOT.md'));
  expect(await found(box)).toEqual([]);
});
