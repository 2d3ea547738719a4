import { appendFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { FINISH, PROMISE, resumeLoop, runLoop, SOLOBOT, scriptedAgent } from '../support/agent.ts';
import { BUSY, DECISIONS, GOAL, goal, INVARIANTS, mustNot, STATE_FILE } from '../support/plans.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';

/** A shell line that says that it has begun, and waits to be let go. */
const WAIT = 'echo $$ > ../waiting; until test -f ../go; do sleep 0.05; done';

async function inBackground(box, steps, flags = []) {
  const agent = scriptedAgent(box, steps);
  const run = box.start(process.execPath, [
    BIN,
    'run',
    'Do the task',
    '--json',
    '--agent-cmd',
    agent.command,
    ...flags,
  ]);
  await until(() => box.exists('../waiting') && box.read('../waiting').trim(), 'the wait to begin');
  const result = () => run.ended.then(({ code, stdout }) => ({ exit: code, ...JSON.parse(stdout) }));
  return { ...run, agent, result, waiter: Number(box.read('../waiting')), release: () => box.write({ '../go': '' }) };
}

function isGone(pid) {
  try {
    return !process.kill(pid, 0);
  } catch {
    return true;
  }
}

const runsOf = (box) =>
  join(
    box.path('~/.solobot/state'),
    readdirSync(box.path('~/.solobot/state')).find((name) => name.startsWith('project-')),
    'runs',
  );

test('cancel from another terminal stops the agent, keeps the plan and logs it', async () => {
  const box = sandbox();
  const run = await inBackground(box, [BUSY, { sh: WAIT }]);
  expect(await box.json(['cancel'])).toMatchObject({ exit: 0, state: 'cancelled' });
  expect(await run.result()).toMatchObject({ exit: 1, state: 'cancelled', iteration: 1 });
  await until(() => isGone(run.waiter), 'the agent to end');
  expect([STATE_FILE, GOAL].map(box.exists)).toEqual([false, true]);
  expect(box.read(DECISIONS)).toContain('cancelled the loop after 1 iteration');
  expect((await box.json(['resume'])).exit).toBe(2);
});

test('cancel during the proof drops its result', async () => {
  const box = sandbox();
  const run = await inBackground(
    box,
    [{ write: { armed: '' }, say: PROMISE }],
    ['--verify', `test -f armed && { ${WAIT}; }`],
  );
  await box.cli(['cancel']);
  expect(await run.result()).toMatchObject({ state: 'cancelled', iteration: 0, verified: null });
});

test('an amendment during the proof makes the check begin again', async () => {
  const box = sandbox();
  const flags = ['--max', '1', '--verify', `test -f armed && { ${WAIT}; }`];
  const run = await inBackground(box, [{ write: { armed: '' }, say: PROMISE }], flags);
  await box.cli(['amend', 'Never arm it. `protect: armed`']);
  run.release();
  expect(await run.result()).toMatchObject({ state: 'exhausted', findings: [{ code: 'protect', file: 'armed' }] });
});

test('what the agent does between a pause and the end of its turn is still its work', async () => {
  const box = sandbox(mustNot('`protect: db/**`'));
  const run = await inBackground(box, [{ sh: `${WAIT}; mkdir db; touch db/late.sql` }]);
  expect(await box.json(['pause'])).toMatchObject({ state: 'paused', reason: 'user' });
  expect((await box.json(['resume'])).diagnostics[0].code).toBe('already-running');
  run.release();
  expect(await run.result()).toMatchObject({ exit: 1, state: 'paused', reason: 'user' });
  expect(await resumeLoop(box, [PROMISE], ['--max', '2'])).toMatchObject({
    joined: [],
    findings: [{ file: 'db/late.sql' }],
  });
});

test('starting over a running loop is refused, with the way out', async () => {
  const box = sandbox();
  const run = await inBackground(box, [{ ...FINISH, sh: `${WAIT}; ${FINISH.sh}` }]);
  const second = await runLoop(box, [PROMISE], [], ['run', 'Another task']);
  expect(second).toMatchObject({
    exit: 2,
    prompts: [],
    diagnostics: [{ fix: expect.stringContaining('solobot cancel') }],
  });
  expect((await box.json(['rewind', '0'])).exit).toBe(2);
  run.release();
  expect(await run.result()).toMatchObject({ state: 'done', goal: 'Do the task' });
});

test('the first Ctrl+C finishes the iteration and pauses', async () => {
  const box = sandbox();
  const run = await inBackground(box, [{ sh: WAIT }]);
  run.child.kill('SIGINT');
  await until(() => run.output.stderr.includes('Pausing'), 'the notice');
  run.release();
  expect(await run.result()).toMatchObject({ exit: 1, state: 'paused', reason: 'user', iteration: 1 });
});

test.each(['SIGTERM', 'SIGKILL'])(
  'after %s the loop reads as interrupted, and resumes with its agent',
  async (signal) => {
    const box = sandbox();
    const run = await inBackground(box, [BUSY, { sh: WAIT }, PROMISE]);
    run.child.kill(signal);
    await run.ended;
    await until(() => isGone(run.waiter), 'the agent to end');
    expect(await box.json(['status'])).toMatchObject({ exit: 0, state: 'paused', reason: 'interrupted', iteration: 1 });
    expect(await box.json(['resume'])).toMatchObject({ state: 'done', iteration: 2 });
  },
);

test("the user's commands are refused from the agent's shell, and the others work", async () => {
  const box = sandbox();
  const refused = ['cancel', 'pause', 'amend', 'accept', 'trust', 'resume', 'rewind 0', 'run other'];
  const sh = [...refused, 'status', 'log noted'].map((line) => `${SOLOBOT} ${line}; echo $? >> ../codes`).join('\n');
  expect((await runLoop(box, [{ write: { 'guide.md': 'Done.' }, sh, say: PROMISE }])).state).toBe('done');
  expect(box.read('../codes').split('\n').join('')).toBe('2222222200');
});

describe('amend', () => {
  const PAUSE = '<blocked>Wait.</blocked>';

  test("with text, it adds an invariant and accepts nothing of the agent's edits", async () => {
    const box = sandbox(mustNot('Push to main.'));
    await runLoop(box, [{ write: { [INVARIANTS]: '' }, say: PAUSE }]);
    const amended = await box.json(['amend', "Don't skip `run: test -f ok` 检查"]);
    expect(amended.findings).toMatchObject([{ code: 'plan-changed' }]);
    expect((await box.json(['amend'])).findings).toEqual([]);
    const loop = await resumeLoop(box, [PROMISE, { write: { ok: '' }, say: PROMISE }]);
    expect(loop).toMatchObject({ state: 'done', verified: true, iteration: 3 });
    expect(loop.prompts[0]).toContain("Don't skip `run: test -f ok` 检查");
    expect(loop.prompts[0]).not.toMatch(/^- Push to main/m);
  });

  test('a mistyped check changes nothing', async () => {
    const box = sandbox(mustNot('Push.'));
    await runLoop(box, [PAUSE]);
    expect(await box.json(['amend', '`protcet: db/**`'])).toMatchObject({
      exit: 2,
      diagnostics: [{ code: 'bad-check' }],
    });
    expect(box.read(INVARIANTS)).toBe(mustNot('Push.')[INVARIANTS]);
  });

  test("the user's edit of the plan during a pause counts on resume", async () => {
    const box = sandbox(goal('Port all of it'));
    await runLoop(box, [PAUSE]);
    box.write(goal('Port the parser'));
    expect(await resumeLoop(box, [FINISH])).toMatchObject({
      state: 'done',
      goal: 'Port the parser',
      driftWarnings: 0,
    });
  });
});

describe('state', () => {
  test("the state file has SoloBot v1's keys, stays out of git, and editing it changes nothing", async () => {
    const box = sandbox();
    const prompt = 'Fix it: "now"\n---\n第二行';
    await runLoop(box, [BUSY], ['--max', '2', '--promise', 'a: #b'], ['run', prompt]);
    const [, head, body] = /^---\n([\s\S]*?)\n---\n\n([\s\S]*)\n$/.exec(box.read(STATE_FILE));
    expect(body).toBe(prompt);
    expect(parse(head)).toMatchObject({
      promise: 'a: #b',
      max_iterations: 2,
      current_iteration: 2,
      session_id: expect.any(String),
      planmem_enabled: true,
      iteration_since_anchor: 1,
      anchor_interval: 15,
      drift_warning_count: 0,
      total_anchors: 2,
      last_activity_timestamp: expect.stringMatching(/Z$/),
      integrations_enabled: true,
      active_integrations: [],
    });
    expect(box.git('status', '--porcelain')).not.toContain('.claude');
    box.write({ [STATE_FILE]: box.read(STATE_FILE).replace('max_iterations: 2', 'max_iterations: 99') });
    expect((await box.json(['status'])).maxIterations).toBe(2);
  });

  test("SoloBot v1's state file is a paused loop that resume adopts", async () => {
    const v1 =
      '\uFEFF---\n# 循环状态\npromise: DONE: (v1)\nmax_iterations: 30\ncurrent_iteration: 7\ntotal_anchors: 1\n---\n修复测试\n';
    const box = sandbox({ [STATE_FILE]: v1.replaceAll('\n', '\r\n') });
    expect(await box.json(['status'])).toMatchObject({
      state: 'paused',
      iteration: 7,
      maxIterations: 30,
      goal: '修复测试',
    });
    const loop = await resumeLoop(box, [{ ...FINISH, say: '<promise>DONE: (v1)</promise>' }]);
    expect(loop).toMatchObject({ state: 'done', iteration: 8, maxIterations: 30, anchors: 2 });
  });

  test('a line of the journal that a crash cut short is passed over', async () => {
    const box = sandbox();
    await runLoop(box, [BUSY], ['--max', '1']);
    appendFileSync(join(runsOf(box), '1/journal.ndjson'), '{"format":1,"event":{"ty');
    expect((await box.json(['status'])).state).toBe('exhausted');
    expect((await resumeLoop(box, [PROMISE], ['--max', '2'])).state).toBe('done');
    expect((await box.json(['checkpoints'])).checkpoints).toHaveLength(3);
  });

  test.each([
    ['not a record\n', 'damaged-state'],
    ['{"format":99}\n', 'newer-format'],
  ])('a journal that ends in %j is an error that names it', async (line, code) => {
    const box = sandbox();
    await runLoop(box, [FINISH]);
    appendFileSync(join(runsOf(box), '1/journal.ndjson'), line);
    expect(await box.json(['status'])).toMatchObject({
      exit: 2,
      diagnostics: [{ code, file: expect.stringMatching(/journal/) }],
    });
  });

  test('the last ten runs are kept', async () => {
    const box = sandbox();
    for (let run = 0; run < 11; run += 1)
      await box.cli(['run', 'Again', '--agent-cmd', `${FINISH.sh}; echo '${PROMISE}'`]);
    expect(
      readdirSync(runsOf(box))
        .map(Number)
        .sort((a, b) => a - b),
    ).toEqual([2, 3, 4, 5, 6, 7, 8, 9, 10, 11]);
    expect((await box.json(['rewind', '0'])).exit).toBe(0);
  });
});
