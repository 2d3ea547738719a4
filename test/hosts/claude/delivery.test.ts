import fc from 'fast-check';
import { expect, test } from 'vitest';
import { intoParts } from '../../../src/hosts/claude/delivery.ts';
import { sandbox } from '../../support/sandbox.ts';
import { connect, hook, notOnceIn, numberedLines, outboxFiles, slash } from './built.ts';

const COPIES = ['1', '2', '3', '4', '5', '6'];
const startSession = (box, source = 'startup') =>
  Promise.all(COPIES.map((copy) => hook(box, 'SessionStart', { source }, { args: [copy] })));
const contextOf = (...answers) => answers.map((answer) => answer.additionalContext ?? '').join('\n');
const read = (box, file) => ({ cwd: box.root, tool_name: 'Read', tool_input: { file_path: box.path(file) } });
const rule = (lines) => ({ '.solobot/rules/api.md': `---\npaths: src/**\n---\n${lines.join('\n')}\n` });

test('parts fit a hook, split no character and join up to the text', () => {
  const run = fc.tuple(fc.constantFrom('a', '😀', '中', ' ', '\n', 'word '), fc.integer({ min: 1, max: 7000 }));
  const texts = fc.array(run, { maxLength: 12 }).map((runs) => runs.map(([unit, n]) => unit.repeat(n)).join(''));
  const lossless = fc.property(texts, (text) => {
    const parts = intoParts(text);
    expect(parts.filter((part) => part.length > 10_000 || !part.isWellFormed())).toEqual([]);
    expect(parts.map((part) => part.replace(/^\[SoloBot, part .*\n/, '')).join('')).toBe(text);
  });
  fc.assert(lossless, { seed: 1, numRuns: 200 });
});

test('the start hooks share the memory, each time that they run', async () => {
  const memory = numberedLines('memory', 29_000);
  const box = sandbox({ 'SOLOBOT.md': memory.join('\n') });
  for (const source of ['startup', 'compact']) {
    expect(notOnceIn(contextOf(...(await startSession(box, source))), memory)).toEqual([]);
    expect(outboxFiles(box)).toEqual([]);
  }
});

test('memory beyond the start hooks follows with the prompt and the first tool call', async () => {
  const memory = numberedLines('memory', 150_000);
  const box = sandbox({ 'SOLOBOT.md': memory.join('\n'), '~/.solobot/settings.json': { memory: { budget: 200_000 } } });
  const started = await startSession(box);
  const server = await connect(box);
  const prompted = await server.hook('UserPromptSubmit', { prompt: 'Hello' });
  const held = await server.hook('PreToolUse', read(box, 'a.txt'));

  expect(held.permissionDecision).toBe('deny');
  expect(notOnceIn(contextOf(...started, prompted) + held.permissionDecisionReason, memory)).toEqual([]);
  expect(await server.hook('PreToolUse', read(box, 'a.txt'))).toEqual({});
  expect(outboxFiles(box)).toEqual([]);
});

test('rules of two parts come with the call and the end of its batch', async () => {
  const lines = numberedLines('rule', 15_000);
  const box = sandbox(rule(lines));
  const server = await connect(box);
  const before = await server.hook('PreToolUse', read(box, 'src/a.ts'));
  const elsewhere = await server.hook('PostToolBatch', { 'tool_calls.length': 1, agent_id: 'subagent' });
  const after = await server.hook('PostToolBatch', { 'tool_calls.length': 1 });

  expect(before.permissionDecision).toBeUndefined();
  expect(elsewhere).toEqual({});
  expect(notOnceIn(contextOf(before, after), lines)).toEqual([]);
});

test('what still waits is removed when the session ends', async () => {
  const box = sandbox(rule(numberedLines('rule', 15_000)));
  await (await connect(box)).hook('PreToolUse', read(box, 'src/a.ts'));
  expect(outboxFiles(box)).toHaveLength(1);
  await hook(box, 'SessionEnd');
  expect(outboxFiles(box)).toEqual([]);
});

test('a stop hands over a long anchor whole, as a block', async () => {
  const lines = numberedLines('invariant', 14_000);
  const box = sandbox({ '.solobot/planmem/invariants.md': `## Must Have\n${lines.join('\n')}\n` });
  const started = await slash(box, 'solobot', 'Tidy up --anchor-interval 1');
  const stopped = await hook(box, 'Stop', { last_assistant_message: 'Working.' });

  expect(started.additionalContext.length).toBeLessThanOrEqual(10_000);
  expect(stopped.decision).toBe('block');
  expect(lines.filter((line) => !stopped.reason.includes(line.slice(2)))).toEqual([]);
  expect(outboxFiles(box)).toEqual([]);
});
