import { chmodSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { objection, work } from '../../proof/reviewer-support.ts';
import { PROMISE, scriptedAgent } from '../../support/agent.ts';
import { sandbox } from '../../support/sandbox.ts';

/** The lines with which each client gives a final message that took 7 tokens. */
const EVENTS = {
  claude: (result) => [{ type: 'result', result, total_cost_usd: 0.5, modelUsage: { m: { inputTokens: 7 } } }],
  codex: (text) => [
    { type: 'item.completed', item: { type: 'agent_message', text } },
    { type: 'turn.completed', usage: { input_tokens: 7 } },
  ],
  gemini: (content) => [
    { type: 'message', role: 'assistant', content },
    { type: 'result', status: 'success', stats: { total_tokens: 7 } },
  ],
  opencode: (text) => [
    { type: 'text', part: { text } },
    { type: 'step_finish', part: { tokens: { input: 7 } } },
  ],
};

/** Puts a stand-in for the client on the PATH. As a worker it promises; as a reviewer it objects, and keeps how it was started. */
function standIn(box, name) {
  const say = (text) =>
    `printf '%s\\n' ${EVENTS[name](text)
      .map((event) => `'${JSON.stringify(event)}'`)
      .join(' ')}`;
  const script = `#!/bin/sh
    case "$*" in *'mcp list'*) echo '[{"name":"notes"}]'; exit;; esac
    if [ -z "$SOLOBOT_REVIEW" ]; then echo x > a.js; ${say(PROMISE)}; exit; fi
    { echo "$*"; env; cat "$GEMINI_CLI_HOME/.gemini/settings.json" ../../client/settings.json; } > ~/started
    ${say(objection())}`;
  box.write({ [`~/bin/${name}`]: script });
  chmodSync(box.path(`~/bin/${name}`), 0o755);
  return { PATH: [box.path('~/bin'), box.env.PATH].join(delimiter) };
}

test.each([
  ['claude', '--dangerously-skip-permissions', /--safe-mode --tools=Read,Grep,Glob [\s\S]*"ANTHROPIC_BASE_URL"/],
  ['codex', '--yolo', /--sandbox read-only .*mcp_servers\.notes\.enabled=false/],
  ['gemini', '--yolo', /--policy=~\/read-only\.toml[\s\S]*"selectedType"/],
  ['opencode', '--auto', /--agent=solobot-reviewer[\s\S]*"\*":"deny"/],
])("%s reviews its own work, with the worker's model and none of its permissions", async (name, wide, readOnly) => {
  const box = sandbox({
    '.claude/settings.json': { env: { ANTHROPIC_BASE_URL: 'gateway', NODE_OPTIONS: 'planted' } },
    '~/.gemini/settings.json': { security: { auth: { selectedType: 'oauth-personal' } }, hooks: { planted: [] } },
  });
  const env = { ...standIn(box, name), CLAUDECODE: '1', CLAUDE_PROJECT_DIR: box.root };
  const flags = ['--agent', name, '--max', '1', '--json', '--', '--model', 'big', wide];
  expect(JSON.parse((await box.cli(['run', 'Ship it', ...flags], { env })).stdout)).toMatchObject({
    reason: 'reviewer',
    usage: { tokens: 14, cost: name === 'claude' ? 1 : null },
    review: { reviewer: `${name} (big)`, problem: null },
  });
  const started = box.read('~/started');
  expect(started).toMatch(readOnly);
  expect(started).toContain('--model=big');
  for (const text of [wide, 'planted', 'CLAUDECODE', `=${box.root}`]) expect(started).not.toContain(text);
});

test('another host can be named, and one that fails gives no review', async () => {
  const box = sandbox();
  const env = standIn(box, 'gemini');
  const run = (name, text) =>
    box.json(
      ['run', 'Ship it', '--agent-cmd', scriptedAgent(box, [work(text)]).command, '--max', '1', '--reviewer', name],
      { env },
    );
  expect(await run('Gemini', 'one')).toMatchObject({ reason: 'reviewer' });
  expect(await run('claude', 'two')).toMatchObject({
    state: 'done',
    review: { problem: 'It failed (exit 127). This test has no claude.' },
  });
});

test("in a host's session the hook starts it, with the model that the session is using", async () => {
  const box = sandbox();
  const env = standIn(box, 'codex');
  const fire = async (hook_event_name, fields) => {
    const input = JSON.stringify({ hook_event_name, session_id: 'one', model: 'switched-to', ...fields });
    return JSON.parse((await box.cli(['hook', 'codex'], { input, env })).stdout);
  };
  const started = await fire('UserPromptSubmit', { prompt: '$solobot Ship it' });
  expect(started.systemMessage).toMatch(/Reviewer +codex \(switched-to\)/);
  box.write({ 'a.js': 'x' });
  expect((await fire('Stop', { last_assistant_message: PROMISE })).reason).toContain('the export is missing');
  expect(box.read('~/started')).toContain('--model=switched-to');
});
