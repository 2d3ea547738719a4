import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { openChat, READY, withChat } from './chat.ts';
import { call, withAgent } from './support.ts';

const write = (path, content) => call('write', { path, content });

function promptRefs(box) {
  const state = readdirSync(box.path('~/.solobot/state')).find((name) => name.startsWith('project-'));
  const store = box.path(`~/.solobot/state/${state}/checkpoints.git`);
  return box.git('--git-dir', store, 'for-each-ref', 'refs/kept/prompts').split('\n').filter(Boolean);
}

test('the start folder picks the session, and /sessions and /new leave it', async () => {
  const { box, chat, requests } = await withChat(['One.', 'Two.', 'Three.'], { files: { 'sub/a': '' } });
  await chat.say('first-prompt', 'One.');
  await chat.type('/exit');
  await chat.exitCode();
  const [again, below] = [openChat(box), openChat(box, [], { cwd: 'sub' })];
  await Promise.all([again.shows(READY), below.shows(READY)]);
  expect([again, below].map(({ screen }) => screen().includes('One.'))).toEqual([true, false]);

  await again.type('/new');
  await again.hides('One.');
  await again.say('second-prompt', 'Two.');
  await below.type('/sessions');
  await below.choose('which session?', 'first-prompt');
  await below.shows('One.');
  await below.say('third-prompt', 'Three.');
  expect(requests.map(({ all }) => all.match(/\w+(?=-prompt)/g))).toEqual([['first'], ['second'], ['first', 'third']]);
});

test('/compact and /clear shorten the conversation, and the memory stays', async () => {
  const { chat, requests } = await withChat(['One.', 'the-summary', 'Two.', 'Three.'], {
    files: { 'SOLOBOT.md': 'the-memory' },
  });
  await chat.say('the-first', 'One.');
  await chat.say('/compact', 'was summarised');
  await chat.say('the-second', 'Two.');
  await chat.type('/clear');
  await chat.hides('Two.');
  await chat.say('the-third', 'Three.');
  expect(requests.slice(2).map(({ all }) => all.match(/(?<=the-)\w+/g))).toEqual([
    ['summary', 'memory', 'second'],
    ['memory', 'third'],
  ]);
});

test("/rewind takes back the conversation and the agent's files, spares the user's, and can be undone", async () => {
  const replies = [write('a', '1'), 'One.', [write('a', '2'), write('b', '2')], 'Two.', 'Three.'];
  const { box, chat, requests } = await withChat(replies);
  await chat.say('first-prompt', 'One.');
  await chat.say('second-prompt', 'Two.');
  box.write({ mine: 'kept' });
  await chat.type('/rewind');
  await chat.choose('which prompt?', 'second-prompt');
  await chat.choose('Put them back?', 'The conversation and the files');
  await chat.shows('❯ second-prompt');
  await chat.shows('Removed 1 file: b');
  expect([box.read('a'), box.exists('b'), box.read('mine')]).toEqual(['1', false, 'kept']);

  await chat.say('-anew', 'Three.');
  expect(requests.at(-1).all).toMatch(/One\.[\s\S]*second-prompt-anew$/);
  expect(requests.at(-1).all).not.toContain('Two.');
  await chat.say(/\/sessions restore \S+/.exec(chat.screen())[0], 'Restored');
  expect([box.read('a'), box.read('b')]).toEqual(['2', '2']);
});

test('/rewind names what the user edited after a headless turn, and can leave the files', async () => {
  const { box, ask } = await withAgent([write('a', 'agent'), 'One.']);
  const { session } = JSON.parse((await ask('first-prompt', '--json')).stdout);
  box.write({ a: 'user' });
  const chat = openChat(box, ['--session', session]);
  await chat.shows(READY);
  await chat.type('/rewind');
  await chat.choose('which prompt?', 'first-prompt');
  await chat.choose('would go back as well: a', 'The conversation only');
  await chat.shows('The files stay as they are.');
  expect([box.read('a'), chat.screen().includes('One.')]).toEqual(['user', false]);
});

test('removing a session drops the trees of its prompts, and those alone', async () => {
  const { box, ask, chat } = await withChat([write('a', '1'), 'One.', write('b', '2'), 'Two.']);
  const { session } = JSON.parse((await ask('Work', '--json')).stdout);
  const kept = promptRefs(box);
  await chat.say('More', 'Two.');
  expect([kept.length, promptRefs(box).length]).toEqual([2, 4]);
  await chat.say('/sessions rm cli-', 'this is a new one');
  expect(promptRefs(box)).toEqual(kept);
  expect((await box.json(['sessions'])).sessions.map(({ id }) => id)).toEqual([session]);
  await box.cli(['sessions', 'rm', session]);
  expect(promptRefs(box)).toEqual([]);
});

test.each([true, false])(
  'a new setting takes effect in the same conversation, with sessions.record %s',
  async (record) => {
    const { box, chat, requests } = await withChat(['One.', 'Two.'], { settings: { sessions: { record } } });
    await chat.say('first-prompt', 'One.');
    await chat.say('/config set permission.tools read', 'settings.json');
    await chat.say('second-prompt', 'Two.');
    expect([requests[1].tools, requests[1].all.match(/\w+(?=-prompt)/g)]).toEqual([['read'], ['first', 'second']]);
    const [id] = /cli-\S+/.exec(chat.screen());
    const { stderr } = await box.cli(['cli', '-p', 'Hi', '--session', id]);
    expect(stderr).toMatch(record ? 'is open elsewhere' : 'There is no session');
  },
);
