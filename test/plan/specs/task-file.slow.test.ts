import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { slash } from '../../hosts/claude/built.ts';
import { PROMISE, runLoop } from '../../support/agent.ts';
import { sandbox } from '../../support/sandbox.ts';

const PLAN = `# Night

- [x] Set up
- [ ] Add the encoder
  - Quote commas
  \`\`\`md
  - [ ] an example
  \`\`\`
<!--
- [ ] an idea
-->
- [ ] ~~Dropped~~
- [ ] Add the endpoint
`;
const ticked = (...tasks) =>
  tasks.reduce((text, task) => text.replace(`[ ] Add the ${task}`, `[x] Add the ${task}`), PLAN);
const prd = (first = {}, second = {}) =>
  JSON.stringify({
    branchName: 'ralph/export',
    userStories: [
      { id: 'US-001', title: 'Endpoint', acceptanceCriteria: ['Sends a file'], priority: 2, passes: false, ...first },
      {
        id: 'US-002',
        title: 'Encoder',
        description: 'For charts',
        priority: 1,
        passes: false,
        notes: 'See RFC 4180',
        ...second,
      },
    ],
  });
const work = (box, file, steps, ...flags) => runLoop(box, steps, flags, ['run', '--tasks', file]);
const nextTask = (prompt) => /## Next task.*\n(.*)/.exec(prompt)?.[1];
const preview = (box, file, options?) => box.json(['run', '--tasks', file, '--dry-run'], options);

test('a checklist is worked through task by task, and the report traces the ticks', async () => {
  const box = sandbox({ 'PLAN.md': `\uFEFF${PLAN.replaceAll('\n', '\r\n')}` });
  const loop = await work(box, 'PLAN.md', [
    { write: { 'a.js': '', 'PLAN.md': ticked('encoder') }, say: PROMISE },
    { write: { 'PLAN.md': ticked('encoder', 'endpoint') }, say: PROMISE },
  ]);
  expect(loop).toMatchObject({ state: 'done', iteration: 2, driftWarnings: 0, spec: { total: 3, done: 3 } });
  expect(loop.prompts.map(nextTask)).toEqual(['Add the encoder', 'Add the endpoint']);
  expect(loop.prompts[0]).toMatch(/Quote commas[\s\S]*an example/);
  expect((await box.cli(['report'])).stdout).toMatch(
    /changed nothing else\n {2}Add the endpoint \(iteration 2\)[\s\S]*\[x\] Add the encoder \(iteration 1\)/,
  );
});

test('stories go by priority, with their details; a question parks one, and notes are free', async () => {
  const box = sandbox({ 'prd.json': prd() });
  const loop = await work(box, 'prd.json', [
    '<blocked>US-002: comma or semicolon?</blocked>',
    { write: { 'a.js': '', 'prd.json': prd({ passes: true }, { notes: 'Waiting' }) } },
  ]);
  expect(loop.prompts.map(nextTask)).toEqual(['US-002 Encoder', 'US-001 Endpoint']);
  expect(loop.prompts[0]).toMatch(/For charts\nNotes: See RFC 4180[\s\S]*set its `passes` to `true`/);
  expect(loop).toMatchObject({
    reason: 'blocked',
    driftWarnings: 0,
    spec: { done: 1, parked: [{ task: 'US-002 Encoder' }] },
  });
});

test.each([
  ['PLAN.md', PLAN.replace('- [ ] Add the endpoint', '<!-- - [ ] Add the endpoint -->'), 'was removed or reworded'],
  ['prd.json', prd({ title: 'Stub' }), 'was removed or reworded'],
  ['prd.json', prd({ acceptanceCriteria: [] }), 'has lost a detail'],
  ['prd.json', prd({ passes: true, notes: 'Skipped: too hard' }), 'waives it'],
])('softening %s is drift (%#)', async (file, text, message) => {
  const loop = await work(
    sandbox({ 'PLAN.md': PLAN, 'prd.json': prd() }),
    file,
    [{ write: { [file]: text } }],
    '--max',
    '1',
  );
  expect(loop.findings).toMatchObject([{ code: 'spec-changed', file, message: expect.stringContaining(message) }]);
});

test('ticks alone are no change', async () => {
  const steps = [{ write: { 'PLAN.md': ticked('encoder', 'endpoint') }, say: PROMISE }];
  expect(await work(sandbox({ 'PLAN.md': PLAN }), 'PLAN.md', steps)).toMatchObject({
    state: 'review',
    reason: 'no-change',
  });
});

test.each([
  ['list.json', '[{"category":"ui","description":"Log in","steps":["Open it"],"passes":false}]', 'Log in\n- Open it'],
  [
    'list.json',
    '{"features":[{"title":"B","priority":"low","passes":false},{"title":"A","priority":"high","passes":false}]}',
    'A\n',
  ],
  ['list.md', '\x1b[32m- [ ] Log in\x1b[0m\n', 'Log in\n'],
  ['list.md', '### [x] Old\n### [ ] Log in\nOpen it\n## Later\n', 'Log in\nOpen it\n\n'],
  ['list.md', '1、【x】旧的\n2、【 】登录\n\u3000\u3000打开页面\n', '登录\n打开页面'],
])('other forms of a list are read: %s (%#)', async (file, text, task) => {
  expect(
    (await preview(sandbox({ [file]: text }), file)).prompt.split(/## Next task.*\n/)[1].slice(0, task.length),
  ).toBe(task);
});

test('from a subfolder, with a prompt, an uncommitted list goes along to the worktree', async () => {
  const box = sandbox({ 'docs/a.txt': '' });
  box.write({ 'docs/night.md': PLAN });
  const steps = [{ write: { 'a.js': '', 'docs/night.md': ticked('encoder', 'endpoint') }, say: PROMISE }];
  const loop = await runLoop(box, steps, ['--worktree'], ['-C', 'docs', 'run', 'Keep it small', '--tasks', 'night.md']);
  expect(loop).toMatchObject({ state: 'done', prompt: 'Keep it small', spec: { name: 'docs/night.md', done: 3 } });
  expect(box.read('docs/night.md')).toBe(PLAN);
});

test('bad input is refused with its cause, before anything is written', async () => {
  const box = sandbox({
    '.gitignore': 'secret.md\n',
    'secret.md': PLAN,
    'prose.md': '```\n- [ ] a\n```\n',
    'done.md': '- [x] a\n',
    'broken.json': '[\n{"passes": false,,}]',
    'other.json': '{"passes": 2}',
  });
  box.write({ [join(box.base, 'outside.md')]: PLAN });
  symlinkSync(join(box.base, 'outside.md'), join(box.root, 'link.md'));
  const causes = {
    'gone.md': /gone\.md.*no such file/,
    'prose.md': /no tasks here[\s\S]*outside code fences/,
    'done.md': /Nothing is left to do[\s\S]*untick/,
    'broken.json': /broken\.json:2.*not valid JSON/,
    'other.json': /no tasks here[\s\S]*userStories/,
    '../outside.md': /outside the project[\s\S]*Copy it/,
    'link.md': /outside the project/,
    'secret.md': /is ignored[\s\S]*\.gitignore/,
  };
  for (const [file, cause] of Object.entries(causes)) {
    const { code, stderr } = await box.cli(['run', '--tasks', file, '--agent-cmd', 'true']);
    expect([code, stderr]).toEqual([2, expect.stringMatching(cause)]);
  }
  expect((await box.json(['status'])).state).toBe('idle');
});

test.each(['--tasks @PLAN.md', 'Keep it small --tasks "PLAN.md" --max 3'])('a host takes it too: %s', async (typed) => {
  const box = sandbox({ 'PLAN.md': PLAN });
  expect(JSON.stringify(await slash(box, 'solobot', typed))).toMatch(/Next task.*Add the encoder/);
  expect(await box.json(['status'])).toMatchObject({ state: 'running', spec: { name: 'PLAN.md' } });
});
