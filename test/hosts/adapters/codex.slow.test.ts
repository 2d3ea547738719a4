import { stringify } from 'smol-toml';
import { expect, test } from 'vitest';
import { PROMISE } from '../../support/agent.ts';
import { mustNot } from '../../support/plans.ts';
import { sandbox } from '../../support/sandbox.ts';

const PROTECTED = { ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' };

/** Plays the client: it runs the installed hooks through a shell. */
async function client(files = {}, scope = 'user') {
  const box = sandbox(files, { name: "it's my 项目" });
  await box.cli(['install', 'codex', '--scope', scope]);
  const { hooks } = JSON.parse(box.read(`${scope === 'user' ? '~/' : ''}.codex/hooks.json`));
  const fire = async (event, fields = {}) => {
    const input = JSON.stringify({ hook_event_name: event, session_id: 'one', cwd: box.root, ...fields });
    const { stdout } = await box.start('sh', ['-c', hooks[event][0].hooks[0].command], { input }).ended;
    const { hookSpecificOutput, ...output } = JSON.parse(stdout);
    return { ...output, ...hookSpecificOutput };
  };
  return {
    box,
    hooks,
    fire,
    say: (prompt, more) => fire('UserPromptSubmit', { prompt, ...more }),
    patch: (line, more) =>
      fire('PreToolUse', {
        tool_name: 'apply_patch',
        tool_input: { command: `*** Begin Patch\n${line}\n*** End Patch` },
        ...more,
      }),
    stop: (last_assistant_message) => fire('Stop', { last_assistant_message }),
    status: () => box.json(['status']),
  };
}

test('a continuation of over 10,000 bytes arrives whole, before any write and before the iteration can end', async () => {
  const { box, say, patch, stop, status } = await client();
  const task = Array.from({ length: 300 }, (_, n) => `第${n}步：导出的报表必须与屏幕一致。`).join('');
  const steps = (text) => text.match(/导|致/g).length;
  await say(`$solobot ${task}`);
  const { reason } = await stop('One.');
  expect(Buffer.byteLength(reason)).toBeLessThanOrEqual(10_000);
  const write = await patch('*** Add File: a.txt\n+a');
  expect(write.permissionDecision).toBe('deny');
  expect(steps(reason + write.additionalContext)).toBe(steps(task));
  expect(await patch('*** Add File: a.txt\n+a')).toEqual({});

  const cut = await stop('Two.');
  expect(steps(cut.reason + (await stop(PROMISE)).reason)).toBe(steps(task));
  expect(await status()).toMatchObject({ state: 'running', iteration: 2 });
  box.write({ 'guide.md': 'Done.\n' });
  await stop('&lt;promise&gt;TASK_COMPLETE&lt;/promise&gt;');
  expect(await status()).toMatchObject({ state: 'done', iteration: 3 });
});

test("a patch is judged in its call's folder, and a move by both its ends", async () => {
  const { box, say, patch } = await client({ ...PROTECTED, 'a.sql': 'a\n' });
  await say('$solobot Work');
  const refusal = { permissionDecision: 'deny', permissionDecisionReason: expect.stringContaining('Touch migrations') };
  expect(await patch('*** Delete File: 1.sql', { cwd: box.path('db') })).toMatchObject(refusal);
  expect(await patch('*** Update File: a.sql\n*** Move to: db/2.sql')).toMatchObject(refusal);
  expect(await patch('*** Update File: db/1.sql\n*** Move to: b.sql')).toMatchObject(refusal);
  expect(await patch('*** Update File: a.sql\n*** Move to: b.sql')).toEqual({});
});

test('a subagent gets the memory, again after its compaction, and its prompt is no command', async () => {
  const { fire, say, patch, status } = await client({ ...PROTECTED, 'SOLOBOT.md': 'tabs-everywhere' });
  const helper = { agent_id: 'helper' };
  await say('$solobot Work');
  expect((await fire('SubagentStart', helper)).additionalContext).toMatch(/tabs-everywhere[\s\S]*Touch migrations/);
  expect(await say('$solobot:cancel', helper)).toEqual({});
  expect((await patch('*** Delete File: db/1.sql', helper)).permissionDecision).toBe('deny');
  await fire('PostCompact', helper);
  expect(await fire('PostToolUse')).toEqual({});
  expect((await fire('PostToolUse', helper)).additionalContext).toContain('tabs-everywhere');
  expect(await status()).toMatchObject({ state: 'running' });
});

test("the project's hooks stand back while the user's are installed", async () => {
  const { box, say } = await client({}, 'workspace');
  await box.cli(['install', 'codex']);
  expect(await say('$solobot:status')).toEqual({});
  await box.cli(['uninstall', 'codex', '--scope', 'user']);
  expect(await say('￥solobot：status')).toEqual({
    decision: 'block',
    reason: expect.stringContaining('Start a loop'),
  });
});

test("the user's commands are refused in the shell of the agent and of its subagents only", async () => {
  const { box, say } = await client();
  await say('$solobot Work');
  for (const CODEX_THREAD_ID of ['one', 'helper']) {
    expect((await box.json(['cancel'], { env: { CODEX_THREAD_ID } })).diagnostics).toMatchObject([
      { code: 'user-only' },
    ]);
  }
  expect(await box.json(['cancel'])).toMatchObject({ state: 'cancelled' });
});

test('bad input is shown and blocks nothing', async () => {
  const { code, stdout } = await sandbox().cli(['hook', 'codex'], { input: '{}' });
  expect([code, JSON.parse(stdout)]).toEqual([0, { systemMessage: expect.stringContaining('Codex hook') }]);
});

test('doctor reports hooks that are untrusted, never fired or switched off', async () => {
  const others = { Stop: [{ hooks: [{ type: 'command', command: 'true' }] }] };
  const { box, hooks, fire } = await client({ '~/.codex/hooks.json': { hooks: others } });
  const found = async () => (await box.json(['doctor'])).findings.map(({ code, message }) => `${code} ${message}`);
  const trust = (stop) => {
    const key = (event) => `${box.path('~/.codex/hooks.json')}:${event.replace(/(.)([A-Z])/g, '$1_$2').toLowerCase()}`;
    const firsts = Object.keys(hooks).map((event) => [`${key(event)}:0:0`, { trusted_hash: 'sha256:0' }]);
    const state = { ...Object.fromEntries(firsts), [`${key('Stop')}:1:0`]: stop };
    box.write({ '~/.codex/config.toml': stringify({ hooks: { state } }) });
  };
  trust({});
  expect(await found()).toEqual([expect.stringMatching(/^hooks-untrusted .*: Stop\.$/)]);
  trust({ trusted_hash: 'sha256:0', enabled: false });
  expect(await found()).toEqual([expect.stringMatching(/^hooks-disabled .*: Stop\.$/)]);
  trust({ trusted_hash: 'sha256:0' });
  expect(await found()).toEqual([expect.stringMatching(/^hooks-silent .*Codex/)]);
  await fire('SessionStart');
  expect(await found()).toEqual([]);
  box.write({ '.codex/config.toml': '[features]\nhooks = false\n' });
  expect(await found()).toEqual([expect.stringMatching(/^hooks-disabled "hooks = false"/)]);
});
