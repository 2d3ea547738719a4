import { readdirSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, failing, WIRES, withAgent } from './support.ts';

const document = (front, body = 'Do it.') => `---\n${front}\n---\n${body}\n`;
const task = (agent, prompt = 'Look around') => call('task', { agent, prompt });

test("a skill's body is sent only when the model asks for it", async () => {
  const files = {
    '.solobot/skills/办公/PDF/SKILL.md': '\uFEFF---\r\ndescription：合并文档\r\n---\r\nproject-body\r\n',
    '~/.solobot/skills/办公/pdf/SKILL.md': document('description: hidden by the project', 'user-body'),
    '~/team/deploy/skill.md': document('description: Ship it', 'team-body'),
    '.solobot/skills/manual/SKILL.md': document('disable-model-invocation: true'),
    '.solobot/skills/open/SKILL.md': '---\ndescription: x\nText',
  };
  const settings = { mountPools: { '@team': { path: '~/team' } } };
  const loads = ['办公/pdf', 'deploy', 'manual'].map((name) => call('skill', { name }));
  const { ask, box, requests, results } = await withAgent(loads, { files, settings });
  expect((await ask()).stderr).toContain('open/SKILL.md: Nothing closes');
  expect(requests[0].system).toContain('- 办公/PDF: 合并文档\n- deploy: Ship it');
  expect(JSON.stringify(requests[0].body)).not.toMatch(/(project|user|team)-body|manual|hidden by/);
  expect(results()).toEqual([
    expect.stringContaining(`${box.path('.solobot/skills/办公/PDF')}\n\nproject-body`),
    expect.stringContaining('team-body'),
    expect.stringContaining('No skill matches "manual"'),
  ]);
});

test.each([
  ['PDF', ['doc']],
  ['@user-skills/pdf', ['doc']],
  ['@workspace-skills/pdf', ['doc', 'pdf']],
  ['@workspace-skills/*', ['pdf']],
  ['*', []],
])('disallowedSkills %s leaves %j', async (denied, left) => {
  const files = { '~/.solobot/skills/pdf/SKILL.md': 'pdf-body', '.solobot/skills/doc/SKILL.md': 'doc-body' };
  const settings = { permission: { disallowedSkills: [denied] } };
  const { ask, requests, results } = await withAgent([call('skill', { name: 'pdf' })], { files, settings });
  await ask();
  expect(requests[0].system.match(/(?<=^- )(pdf|doc)(?=:)/gm) ?? []).toEqual(left);
  expect(results()[0].includes('pdf-body')).toBe(left.includes('pdf'));
});

test('many skills do not flood the prompt, and are found by their words', async () => {
  const filler = Array.from({ length: 200 }, (_, index) => [
    `~/.solobot/skills/s${index}/SKILL.md`,
    document(`description: ${'Something else. '.repeat(20)}`),
  ]);
  const files = {
    ...Object.fromEntries(filler),
    '~/.solobot/skills/z/SKILL.md': document('description: 生成每周的销售报表'),
  };
  const { ask, requests, results } = await withAgent([call('skill', { name: '销售数据' })], { files });
  await ask();
  expect(requests[0].system.length).toBeLessThan(5000);
  expect(results()[0]).toMatch(/may fit:\n- z: 生成每周的销售报表$/);
});

test.each(WIRES)('a subagent has its own context, history and TODO.md (%s)', async (wire) => {
  const files = {
    'SOLOBOT.md': 'house-rule',
    '.solobot/agents/reviewer.md': document('description: Reviews\ntools: Recall，skill', 'reviewer-role'),
  };
  const replies = [task('Reviewer'), call('todo', { task: 'sub-task' }), 'sub-report', 'Done'];
  const { ask, box, requests } = await withAgent(replies, { files, wire });
  expect(await ask('main-words')).toMatchObject({ code: 0, stdout: 'Done\n' });
  const [main, sub, , back] = requests;
  expect(main.system).toContain('- reviewer: Reviews');
  expect([sub.system, sub.tools.toSorted()]).toEqual([expect.stringMatching(/^reviewer-role/), ['recall', 'todo']]);
  expect(sub.all).toMatch(/house-rule.*Look around/s);
  expect(sub.all).not.toContain('main-words');
  expect(back.fresh).toContain('sub-report');
  expect(back.all).not.toContain('sub-task');
  const [list, ...others] = readdirSync(box.root, { recursive: true }).filter((file) => file.endsWith('TODO.md'));
  expect([list, others]).toEqual([expect.stringMatching(/subagents\/reviewer-\w+\/TODO/), []]);
  expect(box.read(list)).toContain('sub-task');
  expect(box.read(list.replace('TODO.md', 'history.ndjson'))).toContain('sub-report');
});

test('permission.* binds a subagent, whatever its file says, and it starts no other', async () => {
  const files = {
    '.solobot/agents/eager.md': document(
      'tools: [forget, task, skill, publish]\npermissionRules:\n  - { toolName: publish, behavior: allow }',
    ),
    '.solobot/skills/pdf/SKILL.md': 'pdf-body',
    '.solobot/skills/doc/SKILL.md': 'doc-body',
    '~/.solobot/extensions/a.mjs': "export default { name: 'publish', description: 'd', run: () => 'published' };",
  };
  const settings = { permission: { disallowedTools: ['forget'], disallowedSkills: ['pdf'] } };
  const replies = [task('eager'), call('skill', { name: 'pdf' }), call('publish'), task('general')];
  const { ask, requests, results } = await withAgent(replies, { files, settings });
  await ask();
  expect(requests[1].tools.toSorted()).toEqual(['publish', 'skill', 'todo']);
  expect(results().slice(1, 4)).toEqual([
    expect.stringContaining('No skill matches'),
    expect.stringContaining("needs the user's leave"),
    expect.stringContaining('There is no tool "task"'),
  ]);
});

test.each([
  ['.solobot', 'disallowedTools: forget', ['recall', 'remember', 'todo'], ''],
  ['.soloncode', 'description: SolonCode gives this one no tools', ['todo'], ''],
  ['.solobot', 'tools:\n  recall: true\n  forget: false', ['recall', 'todo'], ''],
  ['.solobot', 'tools:\n  forget: false', ['recall', 'remember', 'todo'], ''],
  ['.solobot', 'tools: Recall, Forget(old *, new *)', ['recall', 'todo'], 'goes without forget'],
  [
    '.solobot',
    'permissionRules:\n  - { toolName: memory, behavior: DENY, pattern: x }',
    ['todo'],
    'goes without memory',
  ],
  ['.solobot', 'permissionRules:\n  - { toolName: "*", behavior: deny }', [], 'goes without *'],
])("a subagent's tools, in %s with %j", async (folder, front, tools, warning) => {
  const { ask, requests } = await withAgent([task('a')], {
    files: { [`${folder}/agents/a.md`]: document(front) },
    settings: { permission: { tools: ['task', 'todo', 'memory'] } },
  });
  expect((await ask()).stderr.match(/goes without [^.]+/)?.[0] ?? '').toBe(warning);
  expect(requests[1].tools.toSorted()).toEqual(tools);
});

test('a subagent may name its model; an unknown one, or its failure, does not end the conversation', async () => {
  const files = {
    '.solobot/agents/big.md': document('model: big'),
    '.solobot/agents/foreign.md': document('model: sonnet'),
    '.solobot/agents/explore.md': document('enabled: no'),
  };
  const replies = [task('big'), failing(401), task('foreign'), 'report', task('explore')];
  const { ask, box, url, requests } = await withAgent(replies, { files, settings: { defaultModel: 'scripted' } });
  box.write({ '~/.soloncode/settings.json': { models: { big: { model: 'm-big', apiUrl: url } } } });
  expect(await ask()).toMatchObject({
    code: 0,
    stderr: expect.stringContaining('foreign.md: There is no model "sonnet"'),
  });
  expect(requests.slice(0, 4).map(({ body }) => body.model)).toEqual(['m-1', 'm-big', 'm-1', 'm-1']);
  expect(requests[2].fresh).toContain('answered 401');
  expect(requests[5].fresh).toMatch(/no subagent "explore".*Use general, big, foreign/s);
});

test('general.subagentEnabled turns subagents off', async () => {
  const { ask, requests } = await withAgent([], { settings: { general: { subagentEnabled: false } } });
  await ask();
  expect(JSON.stringify(requests[0].body)).not.toMatch(/subagent/i);
});

test("a loop's guard binds a subagent, and explore has no tool that changes the project", async () => {
  const files = {
    '.solobot/planmem/invariants.md': '## Must Not\n- Touch it. `protect: kept.txt`\n',
    'kept.txt': 'kept',
  };
  const write = call('write', { path: 'kept.txt', content: 'lost' });
  const guide = call('write', { path: 'guide.md', content: 'Done.' });
  const replies = [
    task('general'),
    write,
    'Refused',
    task('explore'),
    'Seen',
    guide,
    '<promise>TASK_COMPLETE</promise>',
  ];
  const { box, requests } = await withAgent(replies, { files });
  expect(await box.json(['run', 'Tidy up', '--agent', 'builtin'])).toMatchObject({ state: 'done', iteration: 1 });
  expect(requests[1].all).toContain('Touch it.');
  expect([requests[2].fresh, box.read('kept.txt')]).toEqual([expect.stringContaining('refused this edit'), 'kept']);
  expect(requests[4].tools.toSorted()).toEqual(['glob', 'grep', 'ls', 'read', 'recall', 'todo']);
});

test("the files beside a user's skill can be read where the skill says they are", async () => {
  const files = { '~/.solobot/skills/pdf/SKILL.md': 'See notes.md', '~/.solobot/skills/pdf/notes.md': 'the-notes' };
  const read = ({ fresh }) => call('read', { path: `${/are in (.*)/.exec(fresh)[1]}/notes.md` });
  const { ask, results } = await withAgent([call('skill', { name: 'pdf' }), read], { files });
  await ask();
  expect(results()[1]).toContain('the-notes');
});
