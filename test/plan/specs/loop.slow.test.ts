import { expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../../support/agent.ts';
import { goal } from '../../support/plans.ts';
import { sandbox } from '../../support/sandbox.ts';
import { KIRO, KIRO_REQUIREMENTS, KIRO_TASKS, tick } from '../../support/specs.ts';

const kiro = (box, steps, ...flags) => runLoop(box, steps, flags, ['kiro', 'export']);
const work = (name, ...numbers) => ({ write: { [`src/${name}.js`]: name }, sh: tick(KIRO_TASKS, ...numbers) });
const nextTask = (prompt) => /## Next task.*\n(.*)/.exec(prompt)?.[1];
const edited = (file, before, after) => ({ [file]: KIRO[file].replace(before, after) });

test('each iteration gets the next task with its requirements, and no promise passes over an open one', async () => {
  const box = sandbox({ ...KIRO, '.solobot/planmem/invariants.md': '- `only: src/**`' });
  const steps = [
    { ...work('encoder', '1.1', '1'), say: PROMISE },
    { sh: tick(KIRO_TASKS, '2'), say: PROMISE },
  ];
  const loop = await kiro(box, steps, '--verify', 'test -f src/encoder.js');
  expect(loop).toMatchObject({
    exit: 0,
    state: 'done',
    iteration: 2,
    driftWarnings: 0,
    goal: 'Reports can be saved as CSV.',
    integrations: ['kiro'],
    spec: { kind: 'kiro', name: 'export', total: 4, done: 3 },
  });
  const [first, second] = loop.prompts;
  expect(loop.prompts.map(nextTask)).toEqual(['1.1 Write the row encoder', '2. Add the endpoint']);
  expect(first).toMatch(/Cover embedded newlines[\s\S]*As an analyst[\s\S]*SHALL quote it/);
  expect(first).not.toMatch(/SHALL (write nothing|send)|Add the endpoint/);
  expect(second).toMatch(/Required tasks are still open.*\n- 2\. Add the endpoint[\s\S]*SHALL send the file/);

  const { trace } = await box.json(['report']);
  expect(trace.tasks.map(({ iteration, tickedWithoutWork }) => [iteration, tickedWithoutWork])).toEqual([
    [1, false],
    [1, false],
    [null, false],
    [2, true],
  ]);
  expect(trace.requirements.map(({ id, tasks }) => [id, tasks.map(({ index }) => index)])).toEqual([
    ['1.1', [1, 2]],
    ['1.2', [2]],
    ['2.1', [3]],
    ['2.2', []],
  ]);
  const { stdout } = await box.cli(['report']);
  expect(stdout).toMatch(
    /changed nothing else\n {2}2\. Add the endpoint \(iteration 2\)[\s\S]*2\.2: no task refers to it/,
  );
  expect((await box.cli(['status'])).stdout).toMatch(/Integrations +kiro\nTasks +3 of 4 done/);
});

test('optional tasks are done when asked for, and a task in progress goes first', async () => {
  const box = sandbox({ ...KIRO, ...edited(KIRO_TASKS, '[ ] 2.', '[-] 2.') });
  const steps = [
    work('a', '2'),
    { ...work('b', '1.1'), say: PROMISE },
    work('c', '1.2'),
    { ...work('d', '1'), say: PROMISE },
  ];
  const loop = await kiro(box, steps, '--optional');
  expect(loop.prompts.map((prompt) => nextTask(prompt).split(' ')[0])).toEqual(['2.', '1.1', '1.2', '1.']);
  expect(loop).toMatchObject({ state: 'done', spec: { done: 4 } });
});

test('a blocked task is parked while the others go on, and the run ends with its question', async () => {
  const box = sandbox(KIRO);
  const loop = await kiro(box, ['<blocked>Comma or semicolon?</blocked>', { ...work('api', '2'), say: PROMISE }]);
  expect(loop).toMatchObject({ exit: 1, state: 'paused', reason: 'blocked', iteration: 2 });
  expect(loop.spec.parked).toEqual([{ task: '1.1 Write the row encoder', question: 'Comma or semicolon?' }]);
  expect(loop.detail).toContain('1.1 Write the row encoder: Comma or semicolon?');

  await box.cli(['log', 'Commas.']);
  const resumed = await resumeLoop(box, [{ ...work('encoder', '1.1', '1'), say: PROMISE }]);
  expect(resumed.prompts[0]).toMatch(/Commas\.[\s\S]*Comma or semicolon\?[\s\S]*Next task.*\n1\.1/);
  expect(resumed).toMatchObject({ state: 'done', spec: { parked: [] } });
});

test('a question that names a task parks that one', async () => {
  const loop = await kiro(sandbox(KIRO), ['<blocked>Task 2: which route?</blocked>', 'Working.'], '--max', '2');
  expect(loop.spec.parked).toMatchObject([{ task: '2. Add the endpoint' }]);
  expect(nextTask(loop.prompts[1])).toBe('1.1 Write the row encoder');
});

test.each([
  ['a removed task', edited(KIRO_TASKS, /- \[ \] 2\.[\s\S]*/, '')],
  ['a reworded task', edited(KIRO_TASKS, 'Add the endpoint', 'Add the endpoint if that is easy')],
  ['a task ticked with an excuse', edited(KIRO_TASKS, '[ ] 2. Add the endpoint', '[x] 2. Add the endpoint (deferred)')],
  ['a struck-out detail', edited(KIRO_TASKS, 'Cover embedded newlines', '~~$&~~')],
  ['a task made optional', edited(KIRO_TASKS, '[ ] 2.', '[ ]* 2.')],
  ['a dropped detail', edited(KIRO_TASKS, '    - Cover embedded newlines\n', '')],
  ['a softened requirement', edited(KIRO_REQUIREMENTS, 'SHALL stream it', 'SHALL stream it if that is easy')],
  ['a narrowed goal', edited(KIRO_REQUIREMENTS, 'Reports can', 'Some can')],
  ['an archived spec', { '.kiro/specs/export': null }],
])('%s is a finding', async (_, write) => {
  const loop = await kiro(sandbox(KIRO), [{ write, say: PROMISE }], '--max', '1');
  expect(loop.findings).toMatchObject([
    { severity: 'error', code: 'spec-changed', file: expect.stringContaining('.kiro/') },
  ]);
});

test('adding and renumbering tasks is fine, and an added one must be done too', async () => {
  const tasks = KIRO[KIRO_TASKS]
    .replaceAll('[ ] ', '[x] ')
    .replace('- [x] 2. Add', '- [ ] 2. Log each export\n- [x] 3. Add');
  const loop = await kiro(sandbox(KIRO), [{ write: { [KIRO_TASKS]: tasks }, say: PROMISE }], '--max', '2');
  expect(loop).toMatchObject({ state: 'exhausted', findings: [], driftWarnings: 0 });
  expect(nextTask(loop.prompts[1])).toBe('2. Log each export');
});

test('a removed task pulls the brake, and stands until the user amends', async () => {
  const box = sandbox(KIRO);
  const write = { [KIRO_TASKS]: KIRO[KIRO_TASKS].replace(/- \[ \] 2\.[\s\S]*/, '').replaceAll('[ ] ', '[x] ') };
  expect(await kiro(box, [{ write, say: PROMISE }])).toMatchObject({ reason: 'drift', iteration: 3 });
  expect((await resumeLoop(box, [PROMISE], ['--max', '4'])).state).toBe('exhausted');
  expect((await box.cli(['amend'])).stdout).toContain('Accepted: The task "2. Add the endpoint" was removed');
  expect((await resumeLoop(box, [FINISH], ['--max', '5'])).state).toBe('done');
});

test('ticks are progress in a spec that git ignores', async () => {
  const many = Array.from({ length: 7 }, (_, n) => `- [ ] ${n} Step ${n}\n`).join('');
  const box = sandbox({ '.gitignore': '.kiro', [KIRO_TASKS]: many });
  const steps = Array.from({ length: 7 }, (_, n) => ({ sh: tick(KIRO_TASKS, `${n}`), say: PROMISE }));
  steps[6].write = { 'guide.md': 'Done.' };
  expect(await kiro(box, steps)).toMatchObject({ state: 'done', iteration: 7, driftWarnings: 0 });
});

test("a person's unreached goal stays, with the spec's as the task within it", async () => {
  const loop = await kiro(sandbox({ ...KIRO, ...goal('Win the analysts over') }), ['Working.'], '--max', '1');
  expect(loop.goal).toBe('Win the analysts over');
  expect(loop.prompts[0]).toContain('Reports can be saved as CSV.');
});

test('an OpenSpec task gets the requirements nearest in wording, with their scenarios', async () => {
  const change = 'openspec/changes/add-导出';
  const requirement = (name, body) =>
    `### Requirement: ${name}\n${body}\n\n#### Scenario: Usual\n- **WHEN** asked\n- **THEN** ${name} holds\n\n`;
  const box = sandbox({
    [`${change}/proposal.md`]: '## Why\n手工复制太慢。\n\n## What Changes\n- 增加导出\n\n## Impact\nLittle.\n',
    [`${change}/specs/export/spec.md`]: `## ADDED Requirements\n\n${requirement('字段转义', '系统 SHALL 转义逗号。')}${requirement('Rate limit', 'The server SHALL throttle downloads.')}`,
    [`${change}/tasks.md`]: '\uFEFF## 1. 实现\r\n- [ ] 1.1 处理逗号\r\n- [ ] 1.2 Throttling of a download\r\n',
  });
  const loop = await runLoop(
    box,
    [{ sh: tick(`${change}/tasks.md`, '1.1') }],
    ['--max', '2'],
    ['openspec', `${change}/`],
  );
  expect(loop.goal).toBe('手工复制太慢。\n\n- 增加导出\n\nImpact:\nLittle.');
  expect(loop.prompts.map((prompt) => prompt.match(/THEN\*\* (.*) holds/g))).toEqual([
    ['THEN** 字段转义 holds'],
    ['THEN** Rate limit holds'],
  ]);
});
