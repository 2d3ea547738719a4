import { expect, test } from 'vitest';
import { answerHook } from '../../src/hosts/claude/hooks.ts';
import { hook } from '../../test/hosts/claude/built.ts';
import { startWeb } from '../../test/web/support.ts';
import { medians, ms, ratio, report, timed } from '../measure.ts';
import { project, startLoop } from '../projects.ts';

/** One anchor interval, so that each side is sent one full anchor. */
const ROUNDS = 15;

/** A loop whose next `ROUNDS` iterations, after one to warm up, have iteration `middle` in their middle. */
async function loopAround(middle) {
  const box = project(500);
  const next = await startLoop(box);
  // The way there is not timed, so it needs no process of its own for each step.
  const system = { ...box.system, env: { ...box.env, CLAUDE_PID: String(process.pid) } };
  for (let done = 0; done < middle - (ROUNDS + 3) / 2; done++) {
    await answerHook(system, JSON.stringify({ hook_event_name: 'Stop', session_id: 'one', ...next() }));
  }
  const sent = [];
  const end = () => {
    const fields = next();
    return timed(
      () => hook(box, 'Stop', fields),
      ({ additionalContext }) => sent.push(additionalContext.length),
    );
  };
  return { box, end, meanSent: () => sent.slice(1).reduce((sum, length) => sum + length) / ROUNDS };
}

test('a long loop', async ({ task }) => {
  const [young, old] = [await loopAround(10), await loopAround(1000)];
  const time = await medians(ROUNDS, { young: young.end, old: old.end });
  expect(await old.box.json(['status'])).toMatchObject({ state: 'running', iteration: 1007, driftWarnings: 0 });
  const characters = (count) => `${count.toFixed(0)} characters`;
  report(
    task,
    ratio('Iteration 1,000: time', time.old, 1.2, time.young, 'iteration 10'),
    ratio('Iteration 1,000: text sent', old.meanSent(), 1.2, young.meanSent(), 'iteration 10', characters),
  );

  const { ask } = await startWeb(old.box);
  const overview = () =>
    timed(
      () => ask('run', { run: 1 }),
      ({ http }) => expect(http).toBe(200),
    );
  const first = await overview();
  const { later } = await medians(9, { later: () => old.end().then(overview) });
  report(task, {
    work: "The web page's `run` at 1,000 iterations",
    measured: `${ms(first)} at first, ${ms(later)} after each further iteration`,
  });
});
