import { readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { mustNot } from '../../support/plans.ts';
import { sandbox } from '../../support/sandbox.ts';
import { hook, numberedLines } from '../claude/built.ts';

const PROTECTED = { ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' };
/** Too long for one hook, so that the rest waits in a record. */
const LONG_TASK = numberedLines('step', 15_000).join('\n');

/** Finds the one record whose name fits, and gives a function that overwrites it. */
function damager(box, name, text) {
  const state = box.path('~/.solobot/state');
  const files = readdirSync(state, { recursive: true }).filter((file) => name.test(file));
  expect(files).toHaveLength(1);
  return () => writeFileSync(join(state, files[0]), text);
}

const hookOf = (box, host) => async (hook_event_name, fields) => {
  const input = JSON.stringify({ hook_event_name, session_id: 'one', cwd: box.root, ...fields });
  const { hookSpecificOutput, ...common } = JSON.parse((await box.cli(['hook', host], { input })).stdout);
  return { ...common, ...hookSpecificOutput };
};

describe.each([
  ['cut short', '{"format":1,"parts":["a'],
  ['of another shape', '{"format":1,"parts":7,"text":7,"waiting":7,"args":7}'],
  ['from a later release', '{"format":99}'],
])('with a record that is %s', (_, text) => {
  // A damaged record just starts afresh. A newer one means that the user should upgrade.
  const shown = text.includes('99') ? { systemMessage: expect.stringContaining('A newer SoloBot') } : {};

  test('Claude Code still refuses a protected edit, continues at Stop and runs a command', async () => {
    const box = sandbox(PROTECTED);
    const type = (name, command_args) => hook(box, 'UserPromptExpansion', { command_name: name, command_args });
    const write = (file) =>
      hook(box, 'PreToolUse', { tool_name: 'Write', tool_input: { file_path: box.path(file), content: 'x' } });
    await type('solobot', LONG_TASK);
    const damage = damager(box, /contexts.outbox-.*\.json$/, text);

    damage();
    expect(await write('db/1.sql')).toMatchObject({
      permissionDecision: 'deny',
      permissionDecisionReason: expect.stringContaining('Touch migrations'),
    });
    damage();
    expect(await write('a.txt')).toEqual(shown);
    damage();
    const stopped = await hook(box, 'Stop', { last_assistant_message: 'One.' });
    expect(stopped.reason ?? stopped.additionalContext).toContain('TASK_COMPLETE');

    await hook(box, 'UserPromptSubmit', { prompt: '/solobot:status /review' });
    damager(box, /typed\.json$/, text)();
    expect((await type('solobot:status', '')).stopReason).toMatch(text.includes('99') ? /A newer SoloBot/ : /running/i);
  });

  test('Codex still refuses a protected edit, and continues at Stop', async () => {
    const box = sandbox(PROTECTED);
    const fire = hookOf(box, 'codex');
    const patch = (line) =>
      fire('PreToolUse', {
        tool_name: 'apply_patch',
        tool_input: { command: `*** Begin Patch\n${line}\n*** End Patch` },
      });
    await fire('UserPromptSubmit', { prompt: `$solobot ${LONG_TASK}` });
    await fire('Stop', { last_assistant_message: 'One.' });
    const damage = damager(box, /contexts.held-.*\.json$/, text);

    damage();
    expect((await patch('*** Delete File: db/1.sql')).permissionDecisionReason).toContain('Touch migrations');
    damage();
    expect(await patch('*** Add File: a.txt\n+a')).toEqual(shown);
    damage();
    expect((await fire('Stop', { last_assistant_message: 'Two.' })).decision).toBe('block');
    expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration: 2 });
  });

  test('Gemini CLI still refuses a protected edit, and continues at the end of a turn', async () => {
    const box = sandbox(PROTECTED);
    const fire = hookOf(box, 'gemini');
    const write = (file_path) =>
      fire('BeforeTool', { tool_name: 'write_file', tool_input: { file_path, content: 'x' } });
    await fire('BeforeAgent', { prompt: '/solobot Work' });
    expect(await write('a.txt')).toEqual({});
    const damage = damager(box, /contexts.gemini-.*\.json$/, text);

    damage();
    expect(await write('db/1.sql')).toMatchObject({
      decision: 'deny',
      reason: expect.stringContaining('Touch migrations'),
    });
    damage();
    expect(await write('a.txt')).toEqual(shown);
    damage();
    expect(await fire('AfterAgent', { prompt_response: 'One.' })).toMatchObject({
      decision: 'deny',
      reason: expect.stringContaining('TASK_COMPLETE'),
    });
  });
});

test('a receipt of another shape stops `uninstall` before it changes anything', async () => {
  const box = sandbox();
  await box.cli(['install', 'gemini']);
  const settings = box.read('~/.gemini/settings.json');
  damager(box, /installed.gemini-user\.json$/, '{"format":1,"files":{"a":{"parts":7}}}')();
  expect(await box.json(['uninstall', 'gemini'])).toMatchObject({
    exit: 2,
    diagnostics: [{ code: 'damaged-state', file: expect.stringContaining('gemini-user.json') }],
  });
  expect(box.read('~/.gemini/settings.json')).toBe(settings);
});
