import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, watch } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { readJournal, readLoop } from '../../src/loop/journal.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { BUNDLE, slash } from '../hosts/claude/built.ts';
import { DECISIONS, mustNot, STATE_FILE } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { everything } from './support.ts';

const KILLS = Number(process.env.KILLS ?? 12);
const SEED = Number(process.env.SEED ?? 1);
const TODO = '.solobot/sessions/one/TODO.md';

const event = (hook_event_name, fields) => ({
  args: [BUNDLE, 'hook'],
  input: JSON.stringify({ hook_event_name, session_id: 'one', ...fields }),
});

/** What is killed, the file that must hold its word once it has answered, and how it answers. */
const VICTIMS = {
  log: (word) => ({ args: [BIN, 'log', word], file: DECISIONS, answer: /./ }),
  todo: (word) => ({ args: [BIN, 'todo', word], file: TODO, answer: /done/ }),
  hostTask: (word) => ({
    ...event('PostToolUse', {
      tool_name: 'TaskCreate',
      tool_input: { subject: word },
      tool_response: { task: { id: word.toUpperCase() } },
    }),
    file: TODO,
    answer: /^\{\}$/,
  }),
  stop: (word) => ({
    ...event('Stop', { last_assistant_message: `<decision>${word}</decision>` }),
    file: DECISIONS,
    answer: /iteration \d+ of \d+ ended/,
  }),
};

/**
 * Most of a process's life is Node's start, so the moment is counted in the changes that it has made on disk: a share of
 * as many as its last whole run made. `alone` spares its git children, which then run on beside the next process.
 */
const moments = fc.record({
  kind: fc.constantFrom('log', 'todo', 'hostTask', 'stop', 'stop', 'stop'),
  percent: fc.noBias(fc.integer({ min: 1, max: 100 })),
  alone: fc.boolean(),
});

/** Kills it at its `fatal`th change. Watching a tree is costly, so these are the folders where the work shows. */
async function run(box, { args, input }, fatal, alone) {
  const workspace = openWorkspace(box.system);
  const state = [['locks'], ['runs', '1'], ['checkpoints']].map((path) => stateFile(workspace, ...path));
  const folders = [...state, ...[DECISIONS, TODO, STATE_FILE].map((file) => join(box.path(file), '..'))];
  const env = { ...box.env, CLAUDE_PID: String(process.pid) };
  const child = spawn(process.execPath, args, { cwd: box.root, env, detached: true });
  onTestFinished(() => void child.kill('SIGKILL'));
  let [changes, stdout] = [0, ''];
  const onChange = () => {
    changes += 1;
    if (changes === fatal && child.exitCode === null) process.kill(alone ? child.pid : -child.pid, 'SIGKILL');
  };
  const watchers = folders.map((folder) => watch(folder, onChange));
  child.stdout.on('data', (text) => {
    stdout += text;
  });
  child.stdin.end(input);
  const [, signal] = await once(child, 'close');
  for (const watcher of watchers) watcher.close();
  return { killed: signal === 'SIGKILL', changes, stdout };
}

test(`${KILLS} kills lose nothing that was acknowledged, and block nothing`, { timeout: KILLS * 30_000 }, async () => {
  const box = sandbox({ ...mustNot('Print. `forbid: /console/`'), [TODO]: '' });
  const workspace = openWorkspace(box.system);
  await slash(box, 'solobot', 'Keep going --max 5000');
  const acknowledged = { [DECISIONS]: [], [TODO]: [] };
  const [usual, kills] = [{}, []];
  let [words, ended] = [0, 0];

  async function play(kind, fatal, alone) {
    const word = `word${words++}x`;
    const victim = VICTIMS[kind](word);
    box.write({ [`work/${words % 20}.txt`]: word });
    const { killed, changes, stdout } = await run(box, victim, fatal, alone);
    if (killed) kills.push(kind);
    else usual[kind] = changes;
    // One that was not killed has got past whatever the last one left.
    if (!killed) expect(stdout).toMatch(victim.answer);
    if (victim.answer.test(stdout)) acknowledged[victim.file].push(word);
    const { iteration, state, reason } = readLoop(workspace);
    const [least, most] = kind !== 'stop' ? [0, 0] : victim.answer.test(stdout) ? [1, 1] : [0, 1];
    expect(iteration - ended, `iterations added by ${word}`).toBeOneOf([least, most]);
    ended = iteration;
    for (const [file, expected] of Object.entries(acknowledged)) {
      const text = box.read(file);
      expect(
        expected.filter((each) => text.split(each).length !== 2),
        `lost from ${file}`,
      ).toEqual([]);
    }
    expect(box.read(DECISIONS)).toMatch(/\n---\n$/);
    expect(box.read(STATE_FILE)).toMatch(/^---\n.*\n---\n\nKeep going\n$/s);
    if (state === 'running') return;
    expect([state, reason]).toEqual(['paused', 'interrupted']);
    await slash(box, 'resume');
    expect(readLoop(workspace)).toMatchObject({ state: 'running', iteration });
  }

  for (const kind of Object.keys(VICTIMS)) await play(kind);
  for (const { kind, percent, alone } of fc.sample(moments, { seed: SEED, numRuns: KILLS * 5 })) {
    if (kills.length < KILLS) await play(kind, Math.ceil((usual[kind] * percent) / 100), alone);
  }
  expect(kills).toHaveLength(KILLS);

  for (const kind of Object.keys(VICTIMS)) await play(kind);
  const iterations = readJournal(workspace, 1).filter(({ event }) => event.type === 'iteration');
  expect(iterations.map(({ loop }) => loop.iteration)).toEqual(Array.from({ length: ended }, (_, index) => index + 1));
  for (const file of everything(box).filter((path) => path.endsWith('.json'))) JSON.parse(readFileSync(file, 'utf8'));
  box.git(`--git-dir=${stateFile(workspace, 'checkpoints')}`, 'fsck', '--no-dangling');
  expect(await box.json(['report'])).toMatchObject({ exit: 0, diagnostics: [] });
  const tally = Object.keys(VICTIMS).map((kind) => `${kills.filter((each) => each === kind).length} ${kind}`);
  console.info(`Seed ${SEED}: killed ${tally.join(', ')}, in ${words} runs and ${ended} iterations.`);
});
