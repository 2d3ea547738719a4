import { describe, expect, test } from 'vitest';
import { mustNot } from '../support/plans.ts';
import { until } from '../support/sandbox.ts';
import { PLUGIN } from './claude/built.ts';
import { failing, inTurn } from './support/model.ts';
import { finish, PROMISE, status } from './support/project.ts';
import { AGENTS, project, runnerOn } from './support/runs.ts';

const { claude, codex, gemini, opencode } = AGENTS;

const MINUTE = 60_000;
const epoch = (time) => Math.ceil(time / 1000);
const secondsTo = (time) => epoch(time - Date.now());

/** How each provider refuses until `reset`, and how it refuses a key. */
const PROVIDERS = {
  claude: {
    // Only a subscription has usage limits.
    env: { ANTHROPIC_API_KEY: undefined, CLAUDE_CODE_OAUTH_TOKEN: 'scripted' },
    limit: (reset) => ({
      headers: {
        'anthropic-ratelimit-unified-status': 'rejected',
        'anthropic-ratelimit-unified-representative-claim': 'five_hour',
        'anthropic-ratelimit-unified-reset': epoch(reset),
      },
    }),
    badKey: failing(401, { message: 'invalid x-api-key' }),
  },
  codex: {
    limit: (reset) => ({ fields: { type: 'usage_limit_reached', resets_at: epoch(reset) } }),
    badKey: failing(401, { message: 'Incorrect API key provided' }),
  },
  gemini: {
    limit: (reset) => ({
      message: `You have exhausted your capacity on this model. Your quota will reset after ${secondsTo(reset)}s.`,
      fields: {
        details: [
          {
            '@type': 'type.googleapis.com/google.rpc.ErrorInfo',
            reason: 'QUOTA_EXHAUSTED',
            domain: 'cloudcode-pa.googleapis.com',
          },
        ],
      },
    }),
    badKey: failing(400, { message: 'API key not valid. Please pass a valid API key.' }),
  },
  opencode: {
    limit: (reset) => ({ message: 'Slow down', headers: { 'retry-after': secondsTo(reset) } }),
    badKey: failing(401, { message: 'Incorrect API key provided' }),
  },
};

const HOOKS = { claude: ['--', '--plugin-dir', PLUGIN], codex: ['--', '--dangerously-bypass-hook-trust'] };

describe.each(Object.values(AGENTS))('solobot run --agent $name', (host) => {
  const provider = PROVIDERS[host.name];

  test('works to a proven end, in fresh contexts that SoloBot alone briefs and ends', async () => {
    const box = project({
      'SOLOBOT.md': '缩进用 tabs-everywhere.',
      '.solobot/rules/text.md': '---\npaths: a.txt\n---\ntext-rule',
      'db/1.sql': 'create',
      ...mustNot('Touch migrations. `protect: db/**`'),
    });
    if (host.name !== 'claude') expect((await box.cli(['install', host.name])).code).toBe(0);
    const script = inTurn(
      host.read(box, 'a.txt'),
      host.write(box, 'db/2.sql', 'drop'),
      ['Mere-narration.', host.write(box, 'one', '1')],
      'Next comes 第二步.',
      host.write(box, 'two', '2'),
      PROMISE,
    );
    const runner = await runnerOn(host, box, (request) => ({ reply: script(request), tokens: 1000, cached: 600 }));
    const result = await runner.run('--verify', 'test -f one -a -f two', '--max', '3', ...(HOOKS[host.name] ?? []));
    expect(result).toMatchObject({ exit: 0, state: 'done', verified: true, iteration: 2, usage: { tokens: 6 * 1005 } });
    expect(result.usage.cost > 0).toBe(['claude', 'opencode'].includes(host.name));

    const [first, read, refused, , second] = runner.requests;
    for (const { all } of [first, second]) {
      for (const once of [/tabs-everywhere/g, /Touch migrations/g]) expect(all.match(once)).toHaveLength(1);
      expect(all).toContain('Ship the-export');
      expect(all).not.toMatch(/text-rule|Mere-narration|denied it permission/);
    }
    expect(second.all).toContain('> Next comes 第二步.');
    expect(read.all).toContain('text-rule');
    expect(refused.fresh).toMatch(/refused this edit[\s\S]*Touch migrations/);
    expect(box.exists('db/2.sql')).toBe(false);
  });

  test('pauses on a bad key, with the cause', async () => {
    const runner = await runnerOn(host, project(), () => provider.badKey, { CLAUDE_CODE_MAX_RETRIES: undefined });
    const result = await runner.run();
    expect(result).toMatchObject({ exit: 1, state: 'paused', reason: 'host-error', iteration: 0 });
    expect(result.said).toMatch(/API.key/i);
    expect(result.said).not.toContain('Waiting');
    expect(runner.requests.length).toBeLessThan(5);
  });

  test('pauses on a flag that the client refuses, at no iteration', async () => {
    const runner = await runnerOn(host, project(), () => PROMISE);
    const result = await runner.run('--', '--nonsense');
    expect(result).toMatchObject({ exit: 1, state: 'paused', reason: 'host-error', iteration: 0 });
    // OpenCode prints its help and nothing else.
    expect(result.detail).toContain(host === opencode ? 'check the arguments after --' : 'nonsense');
  });
});

test.each([claude, gemini, opencode])('$name: a usage limit is slept through, at no iteration', async (host) => {
  const provider = PROVIDERS[host.name];
  const box = project();
  let reset = 0;
  const script = () => {
    reset ||= Date.now() + 8000;
    return Date.now() < reset ? failing(429, provider.limit(reset)) : finish(box)();
  };
  const runner = await runnerOn(host, box, script, provider.env);
  const result = await runner.run('--max', '1');
  expect(result).toMatchObject({ state: 'done', iteration: 1 });
  expect(runner.requests).toHaveLength(2);
});

// Sleeping to the end of a minute would be slow, so these cut the sleep short.
test.each([5, 3 * 24 * 60])(
  'codex: a limit that ends in %i minutes is slept to the end of its minute',
  async (minutes) => {
    const minute = (Math.floor(Date.now() / MINUTE) + minutes) * MINUTE;
    const box = project();
    const script = inTurn(failing(429, PROVIDERS.codex.limit(minute + 40_000)), finish(box));
    const runner = await runnerOn(codex, box, script, { TZ: 'Asia/Shanghai' });
    const { child, output, result } = runner.begin('--max', '1');
    const waking = () => /Waiting .*, until (.*)\.\n/.exec(output.stderr)?.[1];
    await until(waking, 'the sleep');
    expect(Math.floor(Date.parse(waking()) / MINUTE) * MINUTE).toBe(minute + MINUTE);
    child.kill('SIGINT');
    expect(await result).toMatchObject({ state: 'paused', reason: 'user', iteration: 0 });
    expect(await runner.start('resume').result).toMatchObject({ state: 'done', iteration: 1 });
  },
);

test('opencode: a limit that it is still waiting out at the time limit costs no iteration', async () => {
  const box = project();
  const runner = await runnerOn(opencode, box, () => failing(429, PROVIDERS.opencode.limit(Date.now() + 60 * MINUTE)));
  const { child, output, result } = runner.begin('--iteration-timeout', '20s');
  // On a busy machine, its first start alone may pass the time limit, which does cost one.
  await until(() => /│ .*Slow down/.test(output.stderr), 'the limit to be shown');
  const { iteration } = await status(box);
  await until(() => output.stderr.includes('A usage limit was reached'), 'the time limit');
  child.kill();
  expect(await result).toMatchObject({ state: 'paused', reason: 'interrupted', iteration });
});

test.each([codex, opencode])('$name: an empty account pauses the loop', async (host) => {
  const message = 'You exceeded your current quota, please check your plan and billing details.';
  const fields = { type: 'insufficient_quota', code: 'insufficient_quota' };
  const runner = await runnerOn(host, project(), () => failing(429, { message, fields }));
  expect(await runner.run()).toMatchObject({
    state: 'paused',
    reason: 'host-error',
    iteration: 0,
    detail: expect.stringMatching(/check your plan and billing/i),
  });
});
