// A fixture is never edited: whatever a release stored, every later one must open.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { withAgent } from '../agent/support.ts';
import { PROMISE, resumeLoop } from '../support/agent.ts';
import { FIXTURES, hook, layOut, RECORDS } from './fixture.ts';

describe.each(readdirSync(FIXTURES))('%s', (name) => {
  async function opened() {
    const { box, ...agent } = await withAgent([]);
    const files = layOut(box, JSON.parse(readFileSync(join(FIXTURES, name), 'utf8')));
    /** Marks every record of a kind as a later release's, and gives their files' text. */
    function fromTheFuture(kind) {
      const chosen = files.filter((file) => RECORDS[kind].test(file));
      for (const file of chosen) box.write({ [file]: box.read(file).replace(/"format":\d+/g, '"format":999') });
      expect(chosen).not.toEqual([]);
      return () => chosen.map(box.read);
    }
    return { box, ...agent, fromTheFuture };
  }

  test('its loop is reported, and resumes under the sealed plan and the trust that was given', async () => {
    const { box } = await opened();
    const paused = { state: 'paused', reason: 'blocked', goal: 'Fix the cart', iteration: 1, maxIterations: 7 };
    expect(await box.json(['report'])).toMatchObject({ ...paused, diagnostics: [] });
    expect((await box.json(['report', '--iteration', '1'])).text).toContain('Prices are whole cents.');
    expect((await box.json(['show-log'])).decisions.at(-1).text).toContain('Round once.');
    expect((await box.cli(['recall', 'till'])).stdout).toContain('The till closes at nine.');

    const steps = [{ write: { 'live.key': 'changed\n' } }, { write: { 'live.key': 'not captured\n' }, say: PROMISE }];
    // Its one command has always passed, so it is asked for evidence, and explains that there can be none.
    const resumed = await resumeLoop(box, [...steps, `<decision>No test reads the cart.</decision> ${PROMISE}`]);
    expect(resumed).toMatchObject({ state: 'done', verified: false, iteration: 4, driftWarnings: 1 });
    expect((await box.json(['diff'])).files).toMatchObject([{ path: 'cart.txt', added: 1, removed: 1 }]);
  });

  test('its checkpoints can be gone back to, and what they never held stays', async () => {
    const { box } = await opened();
    expect(await box.json(['rewind', '0'])).toMatchObject({ exit: 0 });
    expect([box.read('cart.txt'), box.read('live.key')]).toEqual(['as it was\n', 'not captured\n']);
  });

  // Later formats record that at the start.
  test.runIf(name === '0.1.0.json')("once resumed, its loop guards the user's uncommitted work", async () => {
    const { box } = await opened();
    const resumed = await resumeLoop(
      box,
      [{ write: { 'live.key': 'not captured\n', '.gitignore': null }, say: PROMISE }],
      ['--max', '2'],
    );
    expect(resumed.findings).toContainEqual(expect.objectContaining({ code: 'user-work', file: '.gitignore' }));
  });

  test('its sessions are read, restored and gone on with', async () => {
    const { box, ask, requests } = await opened();
    expect(await box.json(['sessions', 'show', 'in-claude'])).toMatchObject({
      label: '看看购物车',
      messages: [{ text: '看看购物车' }, { text: 'It is fine.' }],
      tasks: [{ text: 'Add the tax' }],
      diagnostics: [],
    });
    await box.cli(['sessions', 'restore', 'in-claude']);
    expect(box.read('cart.txt')).toBe('as it was\n');
    await ask('And tax?', '--continue');
    expect(requests[0].all).toMatch(/What are prices in\?.*They are cents\..*And tax\?/s);
  });

  test('its receipt takes an installation back', async () => {
    const { box } = await opened();
    await box.cli(['uninstall', 'gemini']);
    expect(box.read('~/.gemini/settings.json')).toBe('// Mine\n{ "theme": "dark" }\n');
  });

  test('its open conversations get what was waiting for them, and nothing twice', async () => {
    const { box } = await opened();
    expect(await hook(box, 'claude', 'PostToolBatch')).toContain('The rule ends here.');
    expect(await hook(box, 'claude', 'UserPromptSubmit', { prompt: 'Go on' })).not.toContain('whole cents');
    expect(await hook(box, 'codex', 'PostToolUse', { agent_id: 'helper' })).toContain('whole cents');
    expect(await hook(box, 'gemini', 'AfterTool')).toContain('whole cents');
  });

  const resume = ['resume', '--agent-cmd', `echo '${PROMISE}'`];
  test.each([
    ['journal', ['status']],
    ['seal', resume],
    ['excused', resume],
    ['trust', ['check']],
    ['store', ['rewind', '0']],
    ['store', ['sessions', 'restore', 'in-claude']],
    ['uncaptured', ['rewind', '0']],
    ['fingerprints', resume],
    ['fingerprintCache', ['check']],
    ['session', ['sessions', 'restore', 'in-claude']],
    ['history', ['cli', '-p', 'Go on', '--continue']],
    ['receipt', ['uninstall', 'gemini']],
  ])('a newer %s is refused by %j, and left as it is', async (kind, args) => {
    const { box, fromTheFuture } = await opened();
    const texts = fromTheFuture(kind);
    const before = texts();
    const { exit, diagnostics } = await box.json(args);
    const refusal = { code: 'newer-format', file: expect.stringMatching(RECORDS[kind]), fix: 'Upgrade SoloBot.' };
    expect({ exit, diagnostics }).toMatchObject({ exit: 2, diagnostics: [refusal] });
    expect([texts(), box.read('cart.txt')]).toEqual([before, 'changed\n']);
  });

  test.each([
    ['session', 'claude', 'Stop', { last_assistant_message: 'More.' }],
    ['outbox', 'claude', 'PostToolBatch', {}],
    ['typedLine', 'claude', 'UserPromptExpansion', { command_name: 'solobot:log', command_args: 'is frozen' }],
    ['held', 'codex', 'PostToolUse', { agent_id: 'helper' }],
  ])('a hook tells the user of a newer %s', async (kind, host, event, fields) => {
    const { box, fromTheFuture } = await opened();
    fromTheFuture(kind);
    expect(await hook(box, host, event, fields)).toContain('A newer SoloBot wrote this file');
  });

  test('a newer note of what a conversation holds is not believed, so the memory is sent again', async () => {
    const { box, fromTheFuture } = await opened();
    for (const kind of ['context', 'conversation', 'hooks']) fromTheFuture(kind);
    const answer = await hook(box, 'gemini', 'BeforeAgent', { prompt: 'Go on' });
    expect(answer.match(/whole cents/g)).toHaveLength(1);
  });
});
