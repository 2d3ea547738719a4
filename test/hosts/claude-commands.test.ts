import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { claude } from './support/claude.ts';
import { bash, call, inTurn } from './support/model.ts';
import { brokenProject, FIX, finish, PROMISE, status } from './support/project.ts';

const AWKWARD = 'Don\'t break `a` or "b", $(touch pwned) $HOME\n第二行：修复登录';

/** Types a command that must cost no model call, and gives what it showed. */
async function typed(box, command) {
  const { code, requests, shown } = await claude(box, command);
  expect({ command, code, requests }).toEqual({ command, code: 0, requests: [] });
  return shown;
}

test('the prompt and the promise are literal text', async () => {
  const box = sandbox();
  const script = inTurn(bash('touch made'), '<promise>DONE v1</promise>', '<promise>DONE (v1)</promise>');
  await claude(box, `/solobot ${AWKWARD} --promise DONE (v1) --verify test -f made --max 4`, script);

  expect(box.read('.solobot/planmem/goal.md')).toContain(AWKWARD);
  expect(box.exists('pwned')).toBe(false);
  expect(await status(box)).toMatchObject({ state: 'done', verified: true, iteration: 2, maxIterations: 4 });
});

test.each([
  ['/solobot', 'prompt'],
  ['/solobot Fix it --max 0', '--max'],
  ['/solobot Fix it --max', '--max'],
])('%s gives usage and writes nothing', async (command, named) => {
  const box = sandbox();
  expect(await typed(box, command)).toContain(named);
  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
});

test('init, log, show-log and context', async () => {
  const box = sandbox({ '.solobot/rules/api.md': '---\npaths: api/**\n---\nValidate every input.\n' });
  await typed(box, '/solobot:init Ship the exporter');
  await typed(box, '/solobot:init Something else');
  expect(box.read('.solobot/planmem/goal.md')).toContain('Ship the exporter');
  expect(box.exists('.solobot/integrations')).toBe(true);

  await typed(box, '/solobot:log The older one');
  await typed(box, `/solobot:log ${AWKWARD}`);
  expect((await box.json(['show-log'])).decisions.at(-1).text).toBe(AWKWARD);
  const last = await typed(box, '/solobot:show-log 1');
  expect(last).toContain('第二行：修复登录');
  expect(last).not.toContain('The older one');

  expect(await typed(box, '/solobot:context api/a.ts')).toContain('Validate every input.');
});

test('status, stats, pause, amend, resume and cancel', async () => {
  const box = brokenProject();
  const during = {};
  async function meanwhile() {
    during.status = await typed(box, '/solobot:status');
    during.stats = await typed(box, '/solobot:stats');
    await typed(box, '/solobot:pause');
    return 'Still looking.';
  }
  const { session } = await claude(box, '/solobot Fix the tests --max 17', inTurn('Looking.', meanwhile));
  expect(during.status).toMatch(/Fix the tests/);
  expect(during.status).toMatch(/1\D+17/);
  expect(during.stats).toContain(session);
  expect(await status(box)).toMatchObject({ state: 'paused', reason: 'user' });

  await typed(box, "/solobot:amend Don't add a dependency");
  const { requests } = await claude(box, '/solobot:resume --max 3');
  expect(requests[0].all).toContain("Don't add a dependency");
  expect(await status(box)).toMatchObject({ state: 'exhausted', maxIterations: 3 });

  await typed(box, '/solobot:cancel');
  expect(await status(box)).toMatchObject({ state: 'cancelled' });
  expect(box.exists('.claude/solobot.local.md')).toBe(false);
  expect(box.read('.solobot/planmem/decisions-log.md')).toMatch(/cancel/i);
});

test("a project's command runs only after trust", async () => {
  const box = sandbox({ '.solobot/settings.json': { guard: { verify: ['touch ~/ran'] } } });
  expect(await typed(box, '/solobot Tidy up')).toContain('/solobot:trust');
  expect(box.exists('~/ran')).toBe(false);
  await typed(box, '/solobot:trust');
  await claude(box, '/solobot Tidy up', inTurn(finish(box)));
  expect(box.exists('~/ran')).toBe(true);
});

test('check, report, accept, checkpoints and rewind', async () => {
  const box = brokenProject();
  await claude(box, '/solobot Fix the tests --max 1', inTurn(bash("sed -i 's/, 5,/, -1,/' test/add.test.js"), PROMISE));
  expect(await status(box)).toMatchObject({ state: 'review' });

  expect(await typed(box, '/solobot:check')).toContain('0 errors');
  expect(await typed(box, '/solobot:report')).toContain('test/add.test.js');
  await typed(box, '/solobot:accept');
  expect(await status(box)).toMatchObject({ state: 'done' });
  expect(await typed(box, '/solobot:checkpoints')).toMatch(/\b0\b.*\b1\b/s);
  await typed(box, '/solobot:rewind 0');
  expect(box.read('test/add.test.js')).toContain(', 5,');
});

test('wrap has the model run a command through the Skill tool', async () => {
  const box = brokenProject({ '.claude/commands/mend.md': 'Mend $ARGUMENTS with care.' });
  const asTold = ({ all }) => call('Skill', JSON.parse(all.match(/Skill tool with (\{.*?\})/)[1]));
  const { requests } = await claude(box, '/solobot:wrap /mend src/add.js --max 5', inTurn(asTold, FIX, PROMISE));

  expect(requests[1].fresh).toContain('Mend src/add.js with care.');
  expect(await status(box)).toMatchObject({ state: 'done', maxIterations: 5 });
});

test('wrap makes a plain task of the built-in /plan, and says so', async () => {
  const box = sandbox();
  const { requests, shown } = await claude(box, '/solobot:wrap /plan the exporter', inTurn(finish(box)));

  expect(shown).toMatch(/plain task/);
  expect(requests[0].all).not.toContain('Call the Skill tool');
  expect(await status(box)).toMatchObject({ state: 'done' });
});

test('with hooks switched off, the model is told to report that and do nothing', async () => {
  const box = sandbox({ '~/.claude/settings.json': { disableAllHooks: true } });
  const { requests } = await claude(box, '/solobot Tidy up');
  expect(requests[0].all).toContain("SoloBot's hook did not run");
  expect(await status(box)).toMatchObject({ state: 'idle' });
});
