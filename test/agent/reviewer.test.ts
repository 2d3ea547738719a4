import { expect, test } from 'vitest';
import { objection, work } from '../proof/reviewer-support.ts';
import { PROMISE, runLoop } from '../support/agent.ts';
import { call, costing, failing, withAgent } from './support.ts';

const WRITE = call('write', { path: 'a.js', content: '// one\n' });

test("the built-in agent is reviewed by the worker's model, which can only read the copy", async () => {
  const { box, url, reviews } = await withAgent([['Mere-narration.', WRITE], PROMISE], {
    files: { 'b.js': 'untouched-file', '~/outside.txt': 'outside-file' },
    settings: { general: { sandboxMode: false } },
    verdicts: [
      [call('read', { path: 'b.js' }), call('read', { path: '~/outside.txt' }), call('bash', { command: 'touch x' })],
      costing(5000, objection()),
    ],
  });
  const settings = JSON.parse(box.read('~/.solobot/settings.json'));
  settings.models.second = { model: 'm-2', apiUrl: `${url}/v1`, apiKey: 'the-key' };
  box.write({ '~/.solobot/settings.json': settings });
  const flags = ['--agent', 'builtin', '--max-tokens', '1k', '--json', '--', '--model', 'second'];
  const loop = JSON.parse((await box.cli(['run', 'Ship it', ...flags])).stdout);

  // The review has used up the cap, so the worker cannot be told.
  expect(loop).toMatchObject({ state: 'review', reason: 'reviewer', iteration: 1, usage: { tokens: 3 * 55 + 5005 } });
  expect(reviews[0].body.model).toBe('m-2');
  expect(reviews[0].tools.toSorted()).toEqual(['glob', 'grep', 'ls', 'read']);
  expect(reviews[0].all).not.toContain('Mere-narration');
  expect(reviews[1].fresh).toMatch(/untouched-file[\s\S]*outside the project[\s\S]*no tool "bash"/);
});

test('a configured model reviews any agent, and its failure is no review', async () => {
  const { box } = await withAgent([], { verdicts: [call('glob', { pattern: '*' }), failing(400, 'No such model')] });
  expect(await runLoop(box, [work()], ['--reviewer', 'scripted'])).toMatchObject({
    state: 'done',
    usage: { tokens: 55 },
    review: { reviewer: 'builtin (scripted)', problem: expect.stringContaining('No such model') },
  });
});
