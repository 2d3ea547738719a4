import { expect, test } from 'vitest';
import { PROMISE } from '../../support/agent.ts';
import { BIN, sandbox } from '../../support/sandbox.ts';
import { BUNDLE, connect, hook, slash } from './built.ts';

async function running(flags = '') {
  const box = sandbox({ 'vendor/a.js': 'a\n' });
  await slash(box, 'solobot', `Tidy the orders table ${flags}`);
  const server = await connect(box);
  return {
    box,
    server,
    batch: async (fields = {}) =>
      (await server.hook('PostToolBatch', { 'tool_calls.length': 1, ...fields })).additionalContext,
    stop: async (message = 'On it.') => JSON.stringify(await hook(box, 'Stop', { last_assistant_message: message })),
  };
}

test("a message comes once, with the main agent's next tool result", async () => {
  const { box, batch, stop } = await running('--anchor-interval 1');
  expect((await box.cli(['say', 'Use tabs'])).stdout).toContain('next tool call');
  expect(await batch({ agent_id: 'helper' })).toBeUndefined();
  expect(await batch()).toContain('Use tabs');
  expect(await batch()).toBeUndefined();
  expect(await stop()).not.toContain('Use tabs');
});

test('with no tool call it comes at the next stop, even if that is a promise', async () => {
  const { box, stop } = await running();
  await slash(box, 'say', 'Use tabs');
  box.write({ 'guide.md': 'Done.\n' });
  expect(await stop(PROMISE)).toContain('Use tabs');
  expect(await stop(PROMISE)).toContain('done (not verified)');
});

test('a paused loop gets it on resume, and not before', async () => {
  const { box, batch } = await running();
  await box.cli(['pause']);
  await box.cli(['say', 'Use tabs']);
  expect(await batch()).toBeUndefined();
  expect((await slash(box, 'resume')).additionalContext).toContain('Use tabs');
  expect(await batch()).toBeUndefined();
});

test("a runner's agent gets it in mid-iteration through its hooks, and not again", async () => {
  const box = sandbox();
  const batch = `echo '{"hook_event_name":"PostToolBatch","session_id":"child"}' | node "${BUNDLE}" hook > ../batch`;
  const first = `env -u SOLOBOT_RUN node "${BIN}" say "Use tabs" >&2; ${batch}`;
  await box.cli(['run', 'Go', '--max', '2', '--agent-cmd', `cat >> ../prompts; [ -e ../batch ] || { ${first}; }`]);
  expect(box.read('../batch')).toContain('Use tabs');
  expect(box.read('../prompts')).toContain('iteration 2 of 2');
  expect(box.read('../prompts')).not.toContain('Use tabs');
});

test('what is typed stays in the anchors as already delivered, and a ban in it is enforced', async () => {
  const { box, server, stop } = await running('--anchor-interval 1');
  const type = (prompt) => server.hook('UserPromptSubmit', { prompt });
  await stop();
  expect((await type('Restart the dev server once now')).additionalContext).toContain('(new) Restart');
  expect((await type("Don't touch vendor/")).systemMessage).toContain('protect: vendor');
  for (const remark of ['a', 'b', 'c', 'd', 'e']) await type(remark);
  box.write({ 'vendor/a.js': 'b\n' });
  expect(await stop()).toContain('(already delivered in iteration 2) Restart the dev server once now');
  expect((await box.json(['status'])).findings).toMatchObject([{ file: 'vendor/a.js' }]);
});

test('resume takes text in a host, and an unquoted command is still no text', async () => {
  const { box, stop } = await running();
  await stop('<blocked>Which colour?</blocked>');
  expect((await slash(box, 'resume', '--verify echo one two')).additionalContext).toContain('`echo one two`');
  await stop('<blocked>Which colour?</blocked>');
  expect(JSON.stringify(await slash(box, 'resume', '--other 3'))).toContain('There is no flag --other');
  expect((await slash(box, 'resume', 'Blue, please --max 9')).additionalContext).toMatch(/of 9[\s\S]*\nBlue, please\n/);
});
