import { expect, test } from 'vitest';
import { slash } from '../../hosts/claude/built.ts';
import { sandbox } from '../../support/sandbox.ts';
import { examine } from './support.ts';

const OPENCODE = { '~/.config/opencode/plugins/solobot.js': '' };
const NOT_UTF8 = Buffer.from([0x7b, 0xe9, 0x7d]);

test("doctor examines the other hosts from Claude Code's plugin and from a hook too", async () => {
  const box = sandbox(OPENCODE);
  const silent = 'installed in OpenCode, but its hooks have never fired';
  expect((await slash(box, 'doctor')).stopReason).toContain(silent);
  const input = JSON.stringify({ hook_event_name: 'UserPromptSubmit', session_id: 'one', prompt: '$solobot:doctor' });
  expect((await box.cli(['hook', 'codex'], { input })).stdout).toContain(silent);
});

test("a host's file that cannot be read is named, and the other hosts are still examined", async () => {
  const box = sandbox({ ...OPENCODE, '~/.gemini/settings.json': NOT_UTF8 });
  const silent = 'warning hooks-silent ~/.config/opencode/plugins/solobot.js';
  expect((await examine(box)).found).toEqual(['warning encoding ~/.gemini/settings.json', silent]);
  box.write({ '~/.gemini/settings.json': {} });
  expect((await examine(box)).found).toEqual([silent]);
});

test.each(['goal.md', 'decisions-log.md'])('an unreadable %s is reported, once', async (name) => {
  const file = `.solobot/planmem/${name}`;
  expect((await examine(sandbox({ [file]: NOT_UTF8 }))).found).toEqual([`error encoding ${file}`]);
});
