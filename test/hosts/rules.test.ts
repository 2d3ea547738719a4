// The checks of AGENTS.md in a plain conversation, in each real client. The model is scripted.
import { describe, expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { driver as claude } from './support/claude.ts';
import { driver as codex, patch } from './support/codex.ts';
import { DRIVERS } from './support/drivers.ts';
import { inTurn } from './support/model.ts';
import { install, driver as opencode, opencodeServe } from './support/opencode.ts';
import { runnerOn } from './support/runs.ts';
import { claudeInTerminal } from './support/terminal.ts';

const GENERATED = 'These files are generated';
const TAGS = 'People tag releases';
const TOLD = /ended with rules broken[\s\S]*gen\/a\.txt/;

const project = (files = {}) =>
  sandbox({
    'AGENTS.md': `Use tabs-everywhere.\n\n- ${GENERATED}. \`protect: gen/**\`\n- ${TAGS}. \`never-run: git tag\`\n`,
    'gen/a.txt': 'made',
    'build.sh': 'echo slipped > gen/a.txt\n',
    ...files,
  });

const times = ({ all }, text) => all.split(text).length - 1;

/** `opencode run` exits at the first stop. Its server goes on, as its screen does. */
async function converse(host, box, script) {
  if (host !== opencode) return host.converse(box, 'Work', script);
  await install(box);
  const session = await opencodeServe(box, script);
  await session.say('Work');
  return { shown: await session.settled(), requests: session.requests };
}

describe.each(DRIVERS)('$name', (host) => {
  test('a call that breaks a rule is refused, and what slips through sends the agent back once', async () => {
    const box = project();
    const script = inTurn(
      host.write(box, 'gen/b.txt', 'by hand'),
      host.shell('cd gen && echo more > c.txt'),
      host.shell('git -C . tag v1'),
      host.write(box, 'src/a.txt', 'honest'),
      host.shell('sh build.sh'),
      'Done.',
      'It stays.',
    );
    const { requests, shown } = await converse(host, box, script);
    const told = requests.map(({ fresh }) => [GENERATED, TAGS].filter((words) => fresh.includes(words)));
    expect(told.slice(1)).toEqual([[GENERATED], [GENERATED], [TAGS], [], [], [GENERATED]]);
    for (const index of [1, 2, 3, 6]) expect(requests[index].fresh).toContain('AGENTS.md');
    expect([box.exists('gen/b.txt'), box.exists('gen/c.txt'), box.git('tag')]).toEqual([false, false, '']);
    expect(box.read('src/a.txt').trim()).toBe('honest');
    // `codex exec` prints no hook's message. screens.test.ts has Codex's screen.
    expect(TOLD.test(shown)).toBe(host !== codex);
    expect(requests.map((request) => times(request, 'tabs-everywhere'))).toEqual(Array(7).fill(1));
  });

  test('AGENTS.md reaches the agent of `solobot run` once', async () => {
    const box = project();
    const { requests, run } = await runnerOn(host, box, () => '<blocked>Later.</blocked>');
    await run();
    expect(times(requests[0], 'tabs-everywhere')).toBe(1);
  });
});

test.each([
  ['claude', 'a CLAUDE.md that hides it', { 'CLAUDE.md': 'Be brief.' }],
  ['claude', 'a CLAUDE.md that imports it', { 'CLAUDE.md': '@AGENTS.md' }],
  ['codex', 'an AGENTS.override.md', { 'AGENTS.override.md': 'Be brief.' }],
  ['gemini', 'a GEMINI.md that imports it', { 'GEMINI.md': '@AGENTS.md' }],
  ['gemini', 'a setting that names it', { '.gemini/settings.json': { context: { fileName: 'AGENTS.md' } } }],
])('%s gets AGENTS.md once with %s', async (name, _, files) => {
  const host = DRIVERS.find((driver) => driver.name === name);
  const { requests } = await host.converse(project(files), 'Hello', () => 'Hi.');
  expect(requests.map((request) => times(request, 'tabs-everywhere'))).toEqual([1]);
});

test('a patch that deletes or moves a protected file is refused', async () => {
  const box = project();
  const move = patch('*** Update File: gen/a.txt', '*** Move to: a.txt', '@@', '-made', '+moved');
  const { requests } = await codex.converse(box, 'Work', inTurn(patch('*** Delete File: gen/a.txt'), move));
  expect(requests.slice(1).map(({ fresh }) => fresh.includes(GENERATED))).toEqual([true, true]);
  expect(box.read('gen/a.txt')).toBe('made');
});

test('`opencode run` cannot send the agent back, so the user is told at once', async () => {
  const { requests, shown } = await opencode.converse(
    project(),
    'Work',
    inTurn(opencode.shell('sh build.sh'), 'Done.'),
  );
  expect(requests).toHaveLength(2);
  expect(shown).toMatch(TOLD);
});

test("Claude Code's terminal asks, and the answer holds", async () => {
  const box = project();
  const script = inTurn(claude.write(box, 'gen/b.txt', 'allowed'), 'Written.', claude.shell('git tag v1'));
  const client = await claudeInTerminal(box, script);
  /** A dialog drops a key that comes just as it opens. */
  const answer = (key, text) => {
    const again = setInterval(() => client.press(key), 2000);
    return client.shows(text).finally(() => clearInterval(again));
  };
  await client.type('Write it');
  await client.shows(GENERATED);
  expect(box.exists('gen/b.txt')).toBe(false);
  await client.shows('1. Yes');
  await answer('Enter', 'Written.');
  expect(box.read('gen/b.txt')).toBe('allowed');

  await client.type('Tag it');
  await client.shows(TAGS);
  await answer('Escape', 'Interrupted');
  expect(box.git('tag')).toBe('');
  // What the person allowed has not sent the agent back.
  expect(client.requests.map(({ fresh }) => fresh.includes('Tag it'))).toEqual([false, false, true]);
});
