// Stored state that is damaged, or that another release wrote, through the built CLI. The agent is scripted.
import { appendFileSync, readdirSync, utimesSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { stateFile } from '../../src/workspace/paths.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../support/agent.ts';
import { DECISIONS, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';
import { KIRO, KIRO_TASKS } from '../support/specs.ts';
import { hook } from './fixture.ts';

const BLOCKED = '<decision>Round once.</decision> <blocked>Which currency?</blocked>';

/** A loop that paused after one iteration, and ways to edit what it stored. */
async function pausedLoop(flags = []) {
  const box = sandbox({ 'keys.txt': 'mine\n', ...mustNot('Touch the keys. `protect: keys.txt`') });
  const loop = await runLoop(box, [BLOCKED], flags);
  expect(loop).toMatchObject({ state: 'paused', reason: 'blocked' });
  const [seal, journal] = ['seal-1.json', 'journal.ndjson'].map((name) =>
    stateFile(openWorkspace(box.system), 'runs', '1', name),
  );
  const lastLine = (file) => JSON.parse(box.read(file).trimEnd().split('\n').at(-1));
  return {
    box,
    loop,
    journal,
    lastEntry: () => lastLine(journal),
    editSeal(edit) {
      const stored = lastLine(seal);
      edit(stored);
      box.write({ [seal]: JSON.stringify(stored) });
    },
    appendEntry: (change) => appendFileSync(journal, `${JSON.stringify({ ...lastLine(journal), ...change })}\n`),
  };
}

const damaged = (file, message = /./) => ({
  exit: 2,
  diagnostics: [{ code: 'damaged-state', file: expect.stringMatching(file), message: expect.stringMatching(message) }],
});

describe('a seal', () => {
  test('with an unknown gate is refused, and one with no gates opens', async () => {
    const { box, editSeal } = await pausedLoop();
    editSeal((seal) => seal.gates.push('reviewerAgrees'));
    expect(await resumeLoop(box, [FINISH])).toMatchObject(damaged(/seal-1\.json$/, /gates/));
    editSeal((seal) => Object.assign(seal, { gates: undefined }));
    expect(await resumeLoop(box, [FINISH])).toMatchObject({ state: 'done' });
  });

  test('with an unknown kind of check is refused, and the loop is never done', async () => {
    const { box, editSeal, lastEntry } = await pausedLoop(['--verify', 'true']);
    editSeal((seal) => Object.assign(seal.plan.items[0].checks[0], { kind: 'freeze' }));
    const resumed = await resumeLoop(box, [{ write: { 'keys.txt': 'changed\n' }, say: PROMISE }]);
    expect(resumed).toMatchObject(damaged(/seal-1\.json$/, /plan\.items\.0\.checks\.0\.kind: .*not know that kind/));
    expect([resumed.prompts, lastEntry().loop.state]).toEqual([[], 'paused']);
  });

  test('with unknown keys opens, and an amendment keeps them', async () => {
    const { box, editSeal, journal } = await pausedLoop(['--verify', 'true']);
    editSeal((seal) => Object.assign(seal, { later: 1 }));
    expect(await box.json(['amend', 'Keep it short.'])).toMatchObject({ exit: 0 });
    expect(JSON.parse(box.read(journal.replace('journal.ndjson', 'seal-2.json'))).later).toBe(1);
    expect(await resumeLoop(box, [FINISH])).toMatchObject({ state: 'done', diagnostics: [] });
  });

  test('without guard.verifyTimeout gives a command the default time', async () => {
    const { box, editSeal } = await pausedLoop(['--verify', 'sleep 0.2; test -f work.txt', '--max', '2']);
    editSeal((seal) => delete seal.settings['guard.verifyTimeout']);
    const resumed = await resumeLoop(box, [{ write: { 'work.txt': 'done\n' }, say: PROMISE }]);
    expect(resumed).toMatchObject({ state: 'done', verified: true });
  });

  test('without loop.stallAfter still pauses a stalled loop', async () => {
    const { box, editSeal } = await pausedLoop(['--max', '8']);
    editSeal((seal) => delete seal.settings['loop.stallAfter']);
    expect(await resumeLoop(box, ['Thinking.'])).toMatchObject({ state: 'paused', reason: 'stall' });
  });

  test('with a setting of the wrong type is refused', async () => {
    const { box, editSeal } = await pausedLoop();
    editSeal((seal) => Object.assign(seal.settings, { 'loop.stallAfter': null }));
    expect(await box.json(['status'])).toMatchObject(damaged(/seal-1\.json$/, /loop\.stallAfter/));
  });
});

describe('a journal', () => {
  const proof = { required: [], skipped: null, unticked: [], openTasks: [], unmet: [], replay: null };
  const ended = {
    type: 'iteration',
    changed: 0,
    ticks: null,
    evidence: [],
    warnings: [],
    failure: null,
    anchor: false,
  };

  test('whose proof has an unknown key is refused, since the key could be a gate', async () => {
    const { box, appendEntry } = await pausedLoop();
    appendEntry({ event: { ...ended, proof } });
    expect(await box.json(['report'])).toMatchObject({ state: 'paused', diagnostics: [] });
    appendEntry({ event: { ...ended, proof: { ...proof, reviewer: 'objects' } } });
    for (const command of ['status', 'report', 'accept'])
      expect(await box.json([command])).toMatchObject(damaged(/journal/, /event\.proof.*reviewer/));
  });

  test("with a later release's event and field goes on, and keeps the field", async () => {
    const { box, appendEntry, lastEntry } = await pausedLoop();
    appendEntry({ event: { type: 'reviewed' }, loop: { ...lastEntry().loop, later: 1 } });
    expect(await resumeLoop(box, [FINISH])).toMatchObject({ state: 'done', diagnostics: [] });
    expect(lastEntry().loop.later).toBe(1);
  });

  test('that cannot be read keeps old sessions from being pruned, since one may hold its tasks', async () => {
    const { box, journal } = await pausedLoop();
    const folder = '.solobot/sessions/old';
    await hook(box, 'claude', 'UserPromptSubmit', { session_id: 'old', prompt: 'Hello' });
    for (const name of readdirSync(box.path(folder))) utimesSync(box.path(`${folder}/${name}`), 0, 0);
    const intact = box.read(journal);
    box.write({ [journal]: `${intact}not a record\n` });
    await hook(box, 'claude', 'SessionStart');
    expect(box.exists(folder)).toBe(true);
    expect(box.read('.solobot/logs/solobot.log')).toContain('could not prune old sessions');
    box.write({ [journal]: intact });
    await hook(box, 'claude', 'SessionStart');
    expect(box.exists(folder)).toBe(false);
  });

  test('that cannot be read is named by status, report and a hook', async () => {
    const { box, journal } = await pausedLoop();
    appendFileSync(journal, '{"format":1,"event":{"type":"paused"},"loop":{}}\n');
    for (const command of ['status', 'report']) expect(await box.json([command])).toMatchObject(damaged(/journal/));
    expect(await hook(box, 'claude', 'SessionStart')).toMatch(/journal\.ndjson.*damaged/);
  });
});

describe('a file with a Latin-1 byte in it', () => {
  const LATIN_1 = Buffer.from('caf\xe9\n', 'latin1');

  /** Both commands are silent until the file is damaged, and then name it once. */
  async function expectReported(box, file) {
    expect((await box.json(['report'])).diagnostics).toEqual([]);
    appendFileSync(box.path(file), LATIN_1);
    for (const command of ['status', 'report'])
      expect((await box.json([command])).diagnostics).toMatchObject([{ code: 'encoding', file }]);
  }

  test('is reported if it is the decision log', async () => {
    await expectReported((await pausedLoop()).box, DECISIONS);
  });

  test("is reported if it is the loop's task list", async () => {
    const { box, loop } = await pausedLoop();
    const file = `.solobot/sessions/${loop.session}/TODO.md`;
    box.write({ [file]: '- [ ] Add the tax\n' });
    await expectReported(box, file);
  });

  test("is reported if it is a spec's task list", async () => {
    const box = sandbox(KIRO);
    await runLoop(box, [BLOCKED], ['--max', '1'], ['kiro', 'export']);
    await expectReported(box, KIRO_TASKS);
  });
});

test('the anchor says so when the decisions cannot be read, and only then', async () => {
  const box = sandbox();
  const steps = ['<decision>Round once.</decision>', { sh: `printf '\\351' >> ${DECISIONS}` }, FINISH];
  const { prompts } = await runLoop(box, steps);
  expect(prompts.map((prompt) => prompt.includes(`could not read ${DECISIONS}`))).toEqual([false, false, true]);
});

test('a record that is begun afresh is logged', async () => {
  const { box } = await pausedLoop();
  const state = openWorkspace(box.system).stateDir;
  expect(box.exists(`${state}/solobot.log`)).toBe(false);
  box.write({ [`${state}/runs/1/latest-notes.json`]: '{' });
  expect(await resumeLoop(box, [FINISH])).toMatchObject({ state: 'done' });
  expect(box.read(`${state}/solobot.log`)).toMatch(/damaged record afresh: .*latest-notes\.json/);
});
