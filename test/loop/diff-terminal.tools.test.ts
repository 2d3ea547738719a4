import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { inTmux } from '../support/tmux.ts';

const GREEN = '\x1b[32m+new';

async function project(write) {
  const box = sandbox({ 'a.txt': 'old\n' });
  await runLoop(box, [{ write, say: '<blocked>Which one?</blocked>' }]);
  return box;
}

const open = (box, env = {}, ...args) => inTmux(box, [process.execPath, BIN, 'diff', ...args], { env, rows: 30 });

test('a long diff opens in less, which Ctrl+C does not leave and q does', async () => {
  const box = await project({ 'a.txt': `new\n${'line\n'.repeat(50_000)}last\n` });
  const terminal = open(box);
  await terminal.shows('+new');
  expect(terminal.bytes()).toContain(GREEN);
  expect(terminal.screen()).not.toContain('+last');
  terminal.press('C-c');
  terminal.press('Space');
  await terminal.hides('+new');
  terminal.press('q');
  expect(await terminal.exitCode()).toBe(0);
  expect(terminal.screen()).not.toMatch(/error|fatal|EPIPE/i);
});

test("the pager and the colours are the user's git's, and the agent's escapes do not act", async () => {
  const box = await project({ 'a.txt': `new\n\x1b]0;title\x07\x1b[8mhidden\rover ghp_${'a1B2c3D4e5F6'.repeat(3)}\n` });
  const shown = async (settings, env, ...args) => {
    box.write({ '~/.gitconfig': settings });
    const terminal = open(box, env, ...args);
    expect(await terminal.exitCode()).toBe(0);
    await terminal.shows(args.length > 0 ? '1 file changed' : 'holds a secret');
    return terminal.bytes();
  };
  const marks = (name) => `sed s/^/${name}:/`;
  const [core, own] = [`[core]\npager = ${marks('core')}\n`, `[pager]\ndiff = ${marks('own')}\n`];

  const plain = await shown('', { PAGER: marks('env') });
  expect(plain).toContain(`env:${GREEN}`);
  expect(plain).toContain('+^[]0;title^G^[[8mhidden^Mover ****');
  expect(await shown(core, { PAGER: marks('env'), NO_COLOR: '1' })).toContain('core:+new');
  expect(await shown(`${core}${own}[color]\nui = false\n`)).toContain('own:+new');
  expect(await shown(`${own}[color "diff"]\nnew = blue\n`, { GIT_PAGER: marks('git') })).toContain('git:\x1b[34m+new');
  expect(await shown(`${core}[pager]\ndiff = off\n[color]\nui = false\ndiff = auto\n`)).toContain(`\n${GREEN}`);
  expect(await shown(core, {}, '--stat')).toContain('core: a.txt | 3 \x1b[32m++\x1b[m\x1b[31m-');
});
