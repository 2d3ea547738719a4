import { readdirSync, symlinkSync, utimesSync } from 'node:fs';
import { expect, test } from 'vitest';
import { connect, hook } from '../hosts/claude/built.ts';
import { PROMISE, resumeLoop, runLoop, SOLOBOT } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const project = (files = {}) => sandbox({ '.solobot/SOLOBOT.md': 'Use tabs.', ...files });

async function converse(box, session_id, prompt, answer = 'Done.') {
  await hook(box, 'UserPromptSubmit', { session_id, prompt });
  await hook(box, 'Stop', { session_id, last_assistant_message: answer });
}

const SOLONCODE = {
  '.soloncode/sessions/web-1/web-1.messages.ndjson': [
    '{"role":"USER","content":"重命名这个开关","createdAt":1780000000000}',
    '{"role":"ASSISTANT","content":"Hmm","isThinking":true}',
    '{"role":"ASSIST',
    '{"role":"ASSISTANT","createdAt":"today","blocks":[{"@type":"Text","text":"Renamed in two files."}]}',
  ].join('\r\n'),
  '.soloncode/sessions/web-1/_meta.json': '{"label": "Old label", "pinned": true}',
  '.soloncode/sessions/web-1/TODO.md': '\uFEFF## 进行中\r\n- [/] 改名\r\n## 已完成\r\n- [X] 搜索\r\n',
};

test("sessions are listed, searched, labelled and removed, SolonCode's among them, and stay out of git", async () => {
  const box = project(SOLONCODE);
  await converse(box, 'first', "Fix the user's login\nplease", 'It was the cookie.');
  expect(box.git('status', '--porcelain')).toBe('');
  const { sessions, diagnostics } = await box.json(['sessions']);
  expect(sessions).toMatchObject([
    { id: 'first', source: 'solobot', label: "Fix the user's login please", messageCount: 2 },
    { id: 'web-1', source: 'soloncode', label: 'Old label', messageCount: 2, openTasks: 1, checkpoint: null },
  ]);
  expect(diagnostics).toMatchObject([{ code: 'damaged-messages', line: 3 }]);
  const search = async (...words) => (await box.json(['sessions', 'search', ...words])).sessions.map(({ id }) => id);
  expect([await search('COOKIE', 'login'), await search('开关，重命名'), await search('cookie', '开关')]).toEqual([
    ['first'],
    ['web-1'],
    [],
  ]);

  await box.cli(['sessions', 'label', 'web', '新', '标签']);
  expect(box.read('.soloncode/sessions/web-1/_meta.json')).toBe('{"label": "新 标签", "pinned": true}');
  expect((await box.json(['sessions', 'restore', 'web-1'])).diagnostics).toMatchObject([{ code: 'no-checkpoint' }]);
  await box.cli(['sessions', 'rm', 'fir']);
  expect(readdirSync(box.path('.solobot/sessions'))).toEqual(['.gitignore']);
});

test('a restore brings back files and tasks together, and can be taken back', async () => {
  const box = project({ 'a.txt': 'then', '.solobot/sessions/one/TODO.md': '- [ ] Then\n' });
  await converse(box, 'one', 'Work');
  box.write({ 'a.txt': 'now', 'b.txt': 'new', '.solobot/sessions/one/TODO.md': '- [x] Now\n' });
  await box.cli(['remember', 'Learnt since then']);
  const { restored, undo } = await box.json(['sessions', 'restore', 'one', '--all']);
  expect([restored, box.read('a.txt'), box.read('.solobot/sessions/one/TODO.md')]).toEqual([
    ['a.txt', 'b.txt'],
    'then',
    '- [ ] Then\n',
  ]);
  expect((await box.json(['recall'])).total).toBe(1);
  await box.cli(['sessions', 'restore', undo]);
  expect([box.read('a.txt'), box.read('b.txt')]).toEqual(['now', 'new']);
  expect((await box.json(['todo', '--session', undo])).tasks).toMatchObject([{ text: 'Now' }]);
});

test("a restore undoes later agents' work, and keeps the user's, their settings and other tools' conversations", async () => {
  const talk = '.soloncode/sessions/web/web.messages.ndjson';
  const box = project({ 'a.txt': 'one\ntwo\nthree\n', [talk]: '{}\n' });
  await converse(box, 'one', 'Work');
  box.write({ 'thesis.md': 'Years of work', 'a.txt': 'Mine\none\ntwo\nthree\n' });
  await hook(box, 'UserPromptSubmit', { session_id: 'two', prompt: 'More' });
  const theirs = { [talk]: '{}\n{}\n', '.soloncode/sessions/later/x.ndjson': '{}\n', '.solobot/settings.json': '{}' };
  box.write({ ...theirs, 'a.txt': `${box.read('a.txt')}Agent\n`, 'b.txt': 'agent', 'thesis.md': 'Rewritten' });
  await hook(box, 'Stop', { session_id: 'two', last_assistant_message: 'Done.' });
  box.write({ 'later.md': 'Mine too' });

  const expected = { restored: ['a.txt', 'b.txt', 'thesis.md'], removed: ['b.txt'] };
  expect(await box.json(['sessions', 'restore', 'one', '--dry-run'])).toMatchObject(expected);
  expect([
    box.exists('b.txt'),
    (await box.json(['sessions'])).sessions.some(({ id }) => id.startsWith('before-')),
  ]).toEqual([true, false]);
  expect((await box.cli(['sessions', 'restore', 'one'])).stdout).toContain('Removed 1 file: b.txt');
  expect(['a.txt', 'thesis.md', 'later.md'].map(box.read)).toEqual([
    'Mine\none\ntwo\nthree\n',
    'Years of work',
    'Mine too',
  ]);
  expect(Object.keys(theirs).map(box.read)).toEqual(Object.values(theirs));
});

test('what a restore replaced is never pruned', async () => {
  const box = project({ 'a.txt': 'then' });
  await converse(box, 'one', 'Work');
  box.write({ 'a.txt': 'the only copy' });
  const { undo } = await box.json(['sessions', 'restore', 'one', '--all']);
  const old = new Date(Date.now() - 31 * 86_400_000);
  for (const id of ['one', undo]) {
    for (const name of readdirSync(box.path(`.solobot/sessions/${id}`)))
      utimesSync(box.path(`.solobot/sessions/${id}/${name}`), old, old);
  }
  await hook(box, 'SessionStart', { session_id: 'new', source: 'startup' });
  await box.cli(['sessions', 'restore', undo]);
  expect([box.exists('.solobot/sessions/one'), box.read('a.txt')]).toEqual([false, 'the only copy']);
});

test('an id names no path outside sessions/', async () => {
  const box = project({ '.solobot/sessions/.gitignore': '*', '~/outside/keep.txt': 'mine' });
  symlinkSync(box.path('~/outside'), box.path('.solobot/sessions/linked'));
  for (const id of ['..', '../..', '', box.path('~/outside'), 'linked']) {
    expect((await box.json(['sessions', 'rm', id])).exit).toBe(2);
  }
  for (const id of ['../../escaped', 'linked']) await converse(box, id, 'Hello');
  expect([box.exists('escaped'), readdirSync(box.path('~/outside'))]).toEqual([false, ['keep.txt']]);
  expect((await box.json(['sessions'])).sessions).toHaveLength(1);
});

test.each([
  ['without .solobot/', {}],
  ['with sessions.record off', { '.solobot/settings.json': { sessions: { record: false } } }],
])('a project %s records nothing', async (_, files) => {
  const box = sandbox(files);
  await converse(box, 'one', 'A secret');
  expect([box.git('status', '--porcelain', '--ignored'), (await box.json(['sessions'])).sessions]).toEqual(['', []]);
});

test('sessions that SoloBot recorded go after sessions.keepDays, and no others', async () => {
  const box = project({ ...SOLONCODE, '.solobot/sessions/copied/label.txt': 'From SolonCode' });
  for (const id of ['old', 'recent']) await converse(box, id, 'Hello');
  const longAgo = new Date(Date.now() - 31 * 86_400_000);
  for (const folder of ['.solobot/sessions/old', '.solobot/sessions/copied', '.soloncode/sessions/web-1']) {
    for (const name of readdirSync(box.path(folder))) utimesSync(box.path(`${folder}/${name}`), longAgo, longAgo);
  }
  box.write({ '~/.solobot/settings.json': '{ "sessions.keepDays": 0，}' });
  await hook(box, 'SessionStart', { session_id: 'new', source: 'startup' });
  expect(box.exists('.solobot/sessions/old')).toBe(true);
  box.write({ '~/.solobot/settings.json': '{}' });
  await hook(box, 'SessionStart', { session_id: 'new', source: 'startup' });
  expect((await box.json(['sessions'])).sessions.map(({ id }) => id).sort()).toEqual(['copied', 'recent', 'web-1']);
});

test('a hand edit is told to the model, and is not overwritten unseen', async () => {
  const box = project();
  const server = await connect(box);
  const todo = (list) => server.call('todo', { list, _caller: { id: 'one' } });
  const batch = async () => (await server.hook('PostToolBatch', { 'tool_calls.length': 1 })).additionalContext;
  await todo('- [ ] A');
  expect(await batch()).toBeUndefined();
  await box.cli(['todo', '手写的任务']);
  expect(await todo('- [x] A')).toMatchObject({ isError: true, text: expect.stringContaining('手写的任务') });
  expect((await todo('- [x] A\n- [/] 手写的任务')).text).toContain('1 of 2 done');
  box.write({ '.solobot/sessions/one/TODO.md': '1. [ ] Something else\n' });
  expect(await batch()).toContain('[ ] Something else');
  expect((await todo('Just prose')).isError).toBe(true);
});

test('in a project without .solobot/, the list lives outside it, until that folder is made', async () => {
  const box = sandbox();
  const server = await connect(box);
  await server.call('todo', { task: 'A', _caller: { id: 'one' } });
  expect([box.exists('.solobot'), (await box.json(['todo'])).tasks]).toMatchObject([false, [{ text: 'A' }]]);
  await box.cli(['init']);
  expect((await server.hook('PostToolBatch', { 'tool_calls.length': 1 })).additionalContext).toBeUndefined();
  expect(box.read('.solobot/sessions/one/TODO.md')).toBe('- [ ] A\n');
  expect((await box.json(['sessions'])).sessions).toHaveLength(1);
});

test('a checklist is added as it stands, and what reads as an action is not added', async () => {
  const box = project({ '.solobot/sessions/one/TODO.md': '- [ ] A\n' });
  expect((await box.cli(['todo', 'done', '1'])).code).toBe(2);
  await box.cli(['todo', '--', '- [/] B\r\n- [ ] C']);
  expect(box.read('.solobot/sessions/one/TODO.md')).toBe('- [ ] A\n- [/] B\n- [ ] C\n');
});

test('a list in another encoding is named to the user, once', async () => {
  const box = project({ '.solobot/sessions/one/TODO.md': Buffer.from('- [ ] \xc8\xce\xce\xf1', 'latin1') });
  const notice = async () => (await hook(box, 'UserPromptSubmit', { prompt: 'Go on' })).systemMessage;
  expect([await notice(), await notice()]).toEqual([expect.stringMatching(/TODO\.md.*not UTF-8/), undefined]);
});

test("a loop's tasks are progress, are in every anchor and go with it to the next session", async () => {
  const box = sandbox();
  const loop = await runLoop(box, [{ sh: `${SOLOBOT} todo "Step $TURN"` }], ['--max', '6']);
  expect(loop).toMatchObject({ state: 'exhausted', driftWarnings: 0 });
  expect(loop.prompts[2]).toContain('- [ ] Step 0\n- [ ] Step 1\n');
  expect((await resumeLoop(box, [PROMISE], ['--max', '7'])).prompts[0]).toContain('[ ] Step 5');
});
