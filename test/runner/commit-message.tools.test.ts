import { execFileSync } from 'node:child_process';
import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { resumeLoop, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

function withHooks(box, hooks) {
  for (const [name, script] of Object.entries(hooks)) {
    box.write({ [`~/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
    chmodSync(box.path(`~/hooks/${name}`), 0o755);
  }
  box.git('config', 'core.hooksPath', box.path('~/hooks'));
}

test("each commit has its own account and decisions, as text, under the user's hooks and ssh key", async () => {
  const box = sandbox({ 'a.js': '' });
  execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', box.path('~/key')], { env: box.env });
  box.write({ '~/signers': `* ${box.read('~/key.pub')}` });
  box.git('config', 'gpg.format', 'ssh');
  box.git('config', 'user.signingKey', box.path('~/key'));
  box.git('config', 'gpg.ssh.allowedSignersFile', box.path('~/signers'));
  box.git('config', 'commit.gpgSign', 'true');
  box.git('config', 'commit.cleanup', 'strip');
  withHooks(box, {
    'pre-commit': 'echo ran >> ~/pre-commit',
    'prepare-commit-msg': 'printf "\\nTicket: 7\\n" >> "$1"',
    'commit-msg': 'echo "Checked: yes" >> "$1"',
  });
  const tricky = '# No cache\nIt fixes #12 [skip ci]\n\nCo-authored-by: Eve <eve@example.test>';
  const steps = [
    { write: { 'a.js': '1' }, say: "I've added the encoder. <decision>Use commas.</decision>" },
    { write: { 'a.js': '2' }, say: `Done! Fixed the quoting. <decision>${tricky}</decision>` },
  ];
  await runLoop(box, steps, ['--commit', '--max', '2']);

  expect(box.git('log', '-2', '--format=%G? %s')).toBe('G Fix the quoting\nG Add the encoder');
  expect(box.git('log', '-1', '--format=%(trailers)')).toBe('Ticket: 7\nChecked: yes');
  expect(box.git('log', '-1', '--format=%b', 'HEAD~')).toContain('- Use commas.');
  const body = box.git('log', '-1', '--format=%b');
  expect(body).toContain('- No cache It fixes issue 12 (skip ci) Co-authored-by Eve');
  expect(body).not.toContain('commas');
  expect(box.read('~/pre-commit')).toBe('ran\nran\n');
});

test('a commit-msg hook that refuses is reported, and the next commit has the work and its decisions', async () => {
  const box = sandbox({ 'a.js': '' });
  withHooks(box, { 'commit-msg': 'grep -q "^feat: " "$1" || { echo needs-a-type; exit 1; }' });
  const first = { write: { 'a.js': '1' }, say: 'Added the encoder. <decision>Use commas.</decision>' };
  await runLoop(box, [first], ['--commit', '--max', '1']);
  expect((await box.json(['report'])).lookFirst).toMatchObject([
    { kind: 'uncommitted', items: [expect.stringContaining('needs-a-type')] },
  ]);
  expect([box.read('a.js'), box.git('diff', '--cached')]).toEqual(['1', '']);

  await resumeLoop(box, [{ write: { 'b.js': '2' }, say: 'feat: add the encoder' }], ['--max', '2']);
  expect(box.git('show', '--name-only', '--format=%B')).toMatch(/^feat: add the encoder\n.*Use commas.*a\.js\nb\.js$/s);
  expect((await box.json(['report'])).uncommitted).toEqual([]);
});
