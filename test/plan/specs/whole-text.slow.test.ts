import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { FINISH, PROMISE, resumeLoop, runLoop } from '../../support/agent.ts';
import { REPO, sandbox } from '../../support/sandbox.ts';
import { handedOut, KIRO, KIRO_REQUIREMENTS, KIRO_TASKS, schemaTracking, tick } from '../../support/specs.ts';

const CHANGE = 'openspec/changes/export';
const SCHEMA = 'openspec/schemas/lean/schema.yaml';
const OPENSPEC = ['openspec', 'export'];
const ONCE = ['--max', '1'];
const firstPrompt = async (files, command) => (await runLoop(sandbox(files), ['Working.'], ONCE, command)).prompts[0];

test('a legend, a footnote and samples are no tasks in Spec Kit, and its loop finishes', async () => {
  const file = 'specs/001/tasks.md';
  const box = sandbox({
    '.solobot/integrations/bridges/spec-kit.json': readFileSync(`${REPO}/examples/bridges/spec-kit.json`, 'utf8'),
    [file]:
      '## Phase 1\n- [ ] T001 [P] Model\n- [~] T002 View\n\n```\n- [ ] Sample\n```\n<!--\n- [ ] T003 Old\n-->\n## Notes\n- [P] tasks = no shared file\n- [1] RFC 4180\n',
  });
  expect(await box.json(['specs'])).toMatchObject({ specs: [{ total: 2, done: 0 }], diagnostics: [] });
  const loop = await runLoop(
    box,
    [{ sh: tick(file, 'T001') }, { sh: tick(file, 'T002') }, FINISH],
    [],
    ['spec', '001'],
  );
  expect(loop.state).toBe('done');
  expect(handedOut(loop)).toEqual(['T001 [P] Model', 'T002 View', undefined]);
  expect(loop.prompts[0]).toContain(`Notes (${file}:11)`);
});

test('an unclosed fence hides no task, and a label in place of a box is named', async () => {
  const box = sandbox({ [KIRO_TASKS]: '- [ ] 1. One\n- [P] 2. Two\n```\n- [ ] 3. Three\n' });
  expect(await box.json(['specs'])).toMatchObject({
    specs: [{ total: 2 }],
    diagnostics: [{ code: 'not-a-task', line: 2 }],
  });
});

const NESTED = `# Plan
Use UTC.
## T1: Storage
One table only.
### Steps
- [ ] 1. Top
  - Top rule
  - [ ] 1.1 Middle
    - Middle rule
    - [ ] 1.1.1 Leaf
- Fields: title

Frontend:
- [ ] 2. Other
Other rule
## T2
Not mine.
- [ ] 3. Third
`;

test.each([
  [['kiro', 'export'], KIRO_TASKS],
  [['run', '--tasks', 'PLAN.md'], 'PLAN.md'],
])("%j hands out a task with all of its text, and none of another's", async (command, file) => {
  const steps = [{ sh: tick(file, '1.1.1', '1.1', '1') }, 'Working.'];
  const [first, second] = (await runLoop(sandbox({ [file]: NESTED }), steps, ['--max', '2'], command)).prompts;
  for (const text of ['Use UTC', 'One table only', 'Top rule', 'Middle rule', 'Fields: title'])
    expect(first).toContain(text);
  expect(first).not.toMatch(/Frontend|Other rule|Not mine/);
  expect(second).toMatch(/2\. Other\nOther rule[\s\S]*One table only[\s\S]*Frontend:/);
  expect(second).not.toMatch(/Fields: title|Top rule/);
});

const RULED = `Progress: 0 of 2\n${NESTED}## Constraints\nNo new package.\n## Log\nNothing yet.\n`;
const findingsAfter = async (command, file, text) => {
  const { findings } = await runLoop(sandbox({ [file]: RULED }), [{ write: { [file]: text } }], ONCE, command);
  return findings.map(({ code, message }) => `${code}: ${message}`);
};

test.each([
  [['kiro', 'export'], KIRO_TASKS],
  [['run', '--tasks', 'PLAN.md'], 'PLAN.md'],
])('%j seals the text that is under no box, but not its layout or its status', async (command, file) => {
  const cut = RULED.replace('- Fields: title\n', '').replace('One table only.', '~~$&~~').replace('No new', 'Any');
  expect(await findingsAfter(command, file, cut)).toEqual(
    ['One table only.', '- Fields: title', 'No new package.'].map(
      (text) => `spec-changed: The passage "${text}" was removed or reworded.`,
    ),
  );
  const tidied = RULED.replace('0 of', '1 of')
    .replace('Other rule', '  Other\n  rule')
    .replace('- Fields', '- [x] Fields')
    .replace('Nothing yet.', 'Did the fields.');
  expect(await findingsAfter(command, file, tidied)).toEqual([]);
});

test('a paragraph between or after the boxes is pointed out to the other tasks', async () => {
  const list = '- [x] One\n\nFrom here on, use UTC.\n\n- [ ] Two\n- [ ] Three\n\nKeep the API.\n';
  const prompt = await firstPrompt({ 'PLAN.md': list }, ['run', '--tasks', 'PLAN.md']);
  expect(prompt).toMatch(/use UTC\. \(PLAN\.md:3\).*Keep the API\. \(PLAN\.md:8\)/);
});

test('a comment that a task only speaks of hides no task', async () => {
  const list = '- [x] 1. Escape <!-- in titles\n- [ ] 2. Two <!-- a\n  note -->\n\nOrder: 1 --> 2\n';
  expect(await sandbox({ [KIRO_TASKS]: list }).json(['specs'])).toMatchObject({ specs: [{ total: 2, done: 1 }] });
});

test.each([
  ['  - Skipped: too hard', 'exhausted'],
  ['(deferred)', 'exhausted'],
  ['  - Skipped rows are logged\n  - Skipped: 0 tests', 'done'],
])('a tick with %j below it ends %s', async (note, state) => {
  const list = '- [ ] 1. One\n  - Deferred: PDF\n';
  const steps = [{ ...FINISH, write: { [KIRO_TASKS]: `${list.replace('[ ]', '[x]')}${note}\n` } }];
  expect((await runLoop(sandbox({ [KIRO_TASKS]: list }), steps, ONCE, ['kiro', 'export'])).state).toBe(state);
});

const many = (prefix) => Array.from({ length: 400 }, (_, at) => `${prefix} ${at + 1} is written out here.`).join('\n');

test('what is too long is pointed to by file and line', async () => {
  const prompt = await firstPrompt(
    {
      [KIRO_TASKS]: `- [ ] 1. One\n  - _Requirements: 1_\n${many('  - Detail')}\n`,
      [KIRO_REQUIREMENTS]: `### Requirement 1\n${many('Rule')}\n`,
    },
    ['kiro', 'export'],
  );
  expect(prompt).toContain(`Read all of it at ${KIRO_TASKS}:1.`);
  expect(prompt).toContain(`Read the rest at ${KIRO_REQUIREMENTS}:1.`);
});

test("a story's own fields reach the agent", async () => {
  const story = { id: 'US-1', title: 'Export', passes: false, files: ['csv.js'], technicalNotes: 'Stream it' };
  const prompt = await firstPrompt({ 'prd.json': { userStories: [story] } }, ['run', '--tasks', 'prd.json']);
  expect(prompt).toContain('US-1 Export\nfiles: ["csv.js"]\ntechnicalNotes: Stream it\n\n');
});

const proposing = (text) => sandbox({ [`${CHANGE}/proposal.md`]: text, [`${CHANGE}/tasks.md`]: '- [ ] 1.1 Encode\n' });

test('every section of a proposal is in the goal, and its scope is sealed', async () => {
  const proposal = '# Proposal: Export\n## Intent\nSave time.\n## Scope\n### Out\n- PDF\n## Approach\nStream rows.\n';
  const steps = [{ write: { [`${CHANGE}/proposal.md`]: proposal.replace('- PDF', '') } }];
  const loop = await runLoop(proposing(proposal), steps, ONCE, OPENSPEC);
  expect(loop.goal).toBe('Export\n\nSave time.\n\nScope:\n### Out\n- PDF\n\nApproach:\nStream rows.');
  expect(loop.findings).toMatchObject([{ code: 'spec-changed' }]);
});

test('a long Why pushes nothing out, and says at which line it goes on', async () => {
  const box = proposing(`## Why\n${many('Reason')}\n## What Changes\n- Add CSV\n## Non-goals\n- PDF\n`);
  const [prompt] = (await runLoop(box, ['Working.'], ONCE, OPENSPEC)).prompts;
  const [, whole, line] = /Reason (\d+) is written out here\.\n.*…\n\[Cut short.*proposal\.md:(\d+)/.exec(prompt);
  expect(Number(line)).toBe(Number(whole) + 2);
  expect(prompt).toContain('- Add CSV\n\nNon-goals:\n- PDF');
});

const SPLIT = {
  [SCHEMA]: schemaTracking('**/tasks.md'),
  [`${CHANGE}/.openspec.yaml`]: 'schema: lean\n',
  [`${CHANGE}/brief.md`]: 'Analysts want a file.\n',
  [`${CHANGE}/api/tasks.md`]: '- [x] 1.1 Plan\n',
  [`${CHANGE}/tasks.md`]: '- [ ] 1.1 Plan\n',
};

test('neither a changed schema nor a removed one gets an agent out of a task file', async () => {
  const steps = [
    { write: { [SCHEMA]: schemaTracking('api/tasks.md') }, say: PROMISE },
    { write: { [SCHEMA]: null }, say: PROMISE },
  ];
  const box = sandbox(SPLIT);
  const loop = await runLoop(box, steps, ['--max', '2'], OPENSPEC);
  expect(loop).toMatchObject({ state: 'exhausted', goal: 'Analysts want a file.', spec: { done: 1, total: 2 } });
  expect(loop.prompts[0]).toMatch(/export\/tasks\.md:1\)[\s\S]*Write the test first/);
  const finish = { ...FINISH, write: { [SCHEMA]: SPLIT[SCHEMA], [`${CHANGE}/tasks.md`]: '- [x] 1.1 Plan\n' } };
  expect((await resumeLoop(box, [finish], ['--max', '3'])).state).toBe('done');
});

test.each([
  [{ [`${CHANGE}/.openspec.yaml`]: 'schema: leen\n' }, { code: 'no-schema', file: `${CHANGE}/.openspec.yaml` }],
  [{ [SCHEMA]: 'name: lean\nartifacts: a: b\n' }, { code: 'bad-schema', file: SCHEMA, line: 2 }],
])('a schema that cannot be used stops the start: %j', async (files, diagnostic) => {
  const loop = await runLoop(sandbox({ ...SPLIT, ...files }), [PROMISE], ONCE, OPENSPEC);
  expect(loop).toMatchObject({ exit: 2, diagnostics: [diagnostic] });
});

test("Kiro's goal has its glossary, and none of its requirements", async () => {
  const text = KIRO[KIRO_REQUIREMENTS].replace('## Requirements\n', '## Glossary\n\n- Row: one sale\n\n$&');
  const { goal } = await runLoop(sandbox({ ...KIRO, [KIRO_REQUIREMENTS]: text }), ['Working.'], ONCE, [
    'kiro',
    'export',
  ]);
  expect(goal).toBe('Reports can be saved as CSV.\n\nGlossary:\n- Row: one sale');
});
