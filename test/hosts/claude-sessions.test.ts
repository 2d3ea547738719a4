import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { claude } from './support/claude.ts';
import { bash, call, filling, inTurn } from './support/model.ts';

const todo = (input) => call('mcp__plugin_solobot_solobot__todo', input);
const project = () => sandbox({ '.solobot/SOLOBOT.md': 'Use tabs.', 'a.txt': 'zero' });
const listOf = (box, session) => box.read(`.solobot/sessions/${session}/TODO.md`);
const LIST = '## 任务\n- [x] Read the code\n- [/] 写导出\n- [ ] Test it';

test('a conversation is recorded, and its open tasks return after a compaction and on resume', async () => {
  const box = project();
  const script = inTurn(
    todo({ list: LIST }),
    bash('echo one > a.txt'),
    bash('true'),
    filling(bash('true')),
    'All set.',
  );
  const { session, requests, denied } = await claude(box, 'Add the export', script);
  expect([denied, listOf(box, session)]).toEqual([[], `${LIST}\n`]);
  expect(requests[0].all).toContain('keep a task list');
  const afterCompaction = requests.find(({ compacted }) => compacted).all;
  expect(afterCompaction).toContain('- [/] 写导出\n- [ ] Test it');
  expect(afterCompaction).not.toContain('[x] Read the code');
  expect(await box.json(['sessions', 'show', session])).toMatchObject({
    label: 'Add the export',
    checkpoint: expect.any(String),
    messages: [
      { role: 'user', text: 'Add the export' },
      { role: 'assistant', text: 'All set.' },
    ],
  });

  box.write({ [`.solobot/sessions/${session}/TODO.md`]: `${LIST}\n* [ ] Added by hand\n` });
  const resumed = await claude(box, 'Go on', undefined, { args: ['--resume', session] });
  expect(resumed.requests[0].fresh).toContain('[ ] Added by hand');
});

test('a restore in another conversation brings the files and the tasks there, with no model call', async () => {
  const box = project();
  const { session } = await claude(box, 'Work', inTurn(todo({ list: LIST }), bash('echo one > a.txt')));
  await claude(box, 'More', inTurn(bash('echo two > a.txt')));
  const restored = await claude(box, `/solobot:sessions restore ${session.slice(0, 8)}`);
  expect([restored.requests, box.read('a.txt'), listOf(box, restored.session)]).toEqual([[], 'one\n', `${LIST}\n`]);
});

test('a subagent keeps a list of its own', async () => {
  const box = project();
  const main = inTurn(todo({ task: 'Main task' }), call('Agent', { description: 'Help', prompt: 'HELPER JOB' }));
  const helper = inTurn(todo({ task: 'Helper task' }));
  const { session } = await claude(box, 'Delegate', (request) =>
    (request.all.includes('Delegate') ? main : helper)(request),
  );
  const folder = `.solobot/sessions/${session}/subagents`;
  expect(listOf(box, session)).toBe('- [ ] Main task\n');
  expect(readdirSync(box.path(folder)).map((agent) => box.read(`${folder}/${agent}/TODO.md`))).toEqual([
    '- [ ] Helper task\n',
  ]);
});

const create = (subject) => call('TaskCreate', { subject, description: subject });
const item = (content, status) => ({ content, status, activeForm: content });

test.each([
  [
    'TaskCreate and TaskUpdate',
    {},
    [
      ...['First', 'Dropped', 'Third'].map(create),
      call('TaskUpdate', { taskId: '1', status: 'completed' }),
      call('TaskUpdate', { taskId: '2', status: 'deleted' }),
      call('TaskUpdate', { taskId: '3', status: 'in_progress' }),
    ],
  ],
  [
    'TodoWrite',
    { CLAUDE_CODE_ENABLE_TASKS: '0' },
    [
      call('TodoWrite', { todos: [item('First', 'in_progress'), item('Dropped', 'pending')] }),
      call('TodoWrite', { todos: [item('First', 'completed'), item('Third', 'in_progress')] }),
    ],
  ],
])("the client's own %s are mirrored", async (_, env, calls) => {
  const box = project();
  const options = { env: { CLAUDE_CODE_ENABLE_TODO_TOOLS: '1', ...env } };
  const { session, requests } = await claude(box, 'Work', inTurn(todo({ task: 'Ours' }), ...calls), options);
  expect((await box.json(['todo', '--session', session])).tasks).toMatchObject([
    { text: 'Ours', status: 'open' },
    { text: 'First', status: 'done' },
    { text: 'Third', status: 'active' },
  ]);
  expect(requests.at(-1).all).not.toContain('edited on disk');
});
