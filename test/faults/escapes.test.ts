import { expect, test } from 'vitest';
import { connect } from '../hosts/claude/built.ts';
import { runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

/** A colour, a window title, the 8-bit form of a cursor move, and characters that rub out text. */
const NOISY = 'be\x1b[31m\x1b]0;title\x07\x9b2A\b\x7ffore';
const CONTROL = /[^\P{Cc}\n\t]/u;

const stringsIn = (value) =>
  value && typeof value === 'object' ? Object.values(value).flatMap(stringsIn) : [`${value}`];

function expectClean(text) {
  expect(text).toContain('before');
  expect(text).not.toMatch(CONTROL);
}

test("no escape from a run reaches the terminal, a notice or the log, and --json keeps the text's value", async () => {
  const box = sandbox({ '~/.solobot/channels/file.json': { type: 'command', command: 'cat > ~/notice.json' } });
  const say = `<decision>${NOISY}</decision><blocked>${NOISY}</blocked>`;
  await runLoop(box, [{ say, write: { [`${NOISY}.txt`]: '' } }], [], ['run', NOISY]);
  expectClean(stringsIn(JSON.parse(box.read('~/notice.json'))).join());
  expectClean(box.read('.solobot/logs/solobot.log'));

  for (const args of [['status'], ['report'], ['show-log'], ['forget', NOISY]]) {
    const { stdout, stderr } = await box.cli(args);
    expectClean(stdout + stderr);
  }
  const { stdout } = await box.cli(['show-log', '--json']);
  expect(stdout).not.toMatch(CONTROL);
  expect(JSON.parse(stdout).decisions.at(-1).text).toBe(NOISY);
});

const event = (hook_event_name, fields) => ({ hook_event_name, session_id: 'one', ...fields });
const write = { file_path: 'db/a.sql', content: NOISY };

test.each([
  [
    'claude',
    event('PreToolUse', { tool_name: 'Write', tool_input: write }),
    event('UserPromptExpansion', { command_name: 'solobot:solobot', command_args: NOISY }),
  ],
  ['codex', event('Stop'), event('UserPromptSubmit', { prompt: `$solobot ${NOISY}` })],
  ['gemini', event('AfterAgent', { prompt_response: 'Hello.' }), event('BeforeAgent', { prompt: `/solobot ${NOISY}` })],
  [
    'opencode',
    {
      event: 'idle',
      session: 'one',
      last: { info: { finish: 'stop' }, parts: [{ type: 'text', text: `<blocked>${NOISY}</blocked>` }] },
    },
    { event: 'command', session: 'one', command: 'solobot', args: NOISY },
  ],
])('none reaches what %s shows of a hook', async (host, later, start) => {
  const box = sandbox(mustNot(`Touch ${NOISY}. \`protect: db/**\``));
  for (const input of [start, later]) {
    const { stdout } = await box.cli(['hook', host], { input: JSON.stringify(input) });
    expectClean(stringsIn(JSON.parse(stdout)).join());
  }
});

test("none reaches an MCP tool's result", async () => {
  const { call } = await connect(sandbox({ '.solobot/memory/noisy.md': NOISY }, { git: false }));
  expectClean((await call('recall')).text);
});
