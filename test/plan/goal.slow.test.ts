import { readdirSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { FINISH, PROMISE, runLoop } from '../support/agent.ts';
import { BUSY, GOAL, goal, INVARIANTS, mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

const start = (box, prompt, steps = [BUSY], flags = []) =>
  runLoop(box, steps, ['--max', '1', ...flags], ['run', prompt]);
const archived = (box) => {
  const folder = '.solobot/planmem/archived-goals';
  return readdirSync(box.path(folder)).map((name) => box.read(`${folder}/${name}`));
};

test('the first loop sets PlanMem up, with no live criterion or check', async () => {
  const box = sandbox();
  expect(await start(box, 'First task', [FINISH])).toMatchObject({ state: 'done', advisory: [], diagnostics: [] });
  expect(readdirSync(box.path('.solobot/planmem'))).toEqual([
    'archived-goals',
    'decisions-log.md',
    'goal.md',
    'invariants.md',
  ]);
});

test('a goal that was only a prompt is archived, even if the agent added to it; the invariants stay', async () => {
  const box = sandbox(mustNot('Be rude.'));
  await start(box, 'First task', [{ sh: `printf '\\n## Notes\\n- Mine\\n' >> ${GOAL}` }]);
  expect(await start(box, '第二个任务')).toMatchObject({ goal: '第二个任务', advisory: ['Must Not: Be rude.'] });
  expect(archived(box)).toEqual([expect.stringMatching(/First task[\s\S]*Mine/)]);
});

test('a goal that a person wrote or edited is kept until it is reached', async () => {
  const box = sandbox();
  await start(box, 'First task');
  box.write({ [GOAL]: box.read(GOAL).replace('First task', 'The whole export') });
  expect(await start(box, 'Step one')).toMatchObject({ goal: 'The whole export', prompt: 'Step one' });
  expect((await start(box, 'Step two', [FINISH])).goal).toBe('The whole export');
  const clone = sandbox({ [GOAL]: box.read(GOAL) });
  for (const place of [box, clone]) expect((await start(place, 'Something new')).goal).toBe('Something new');
});

test('--new-goal archives a goal that a person wrote', async () => {
  const box = sandbox(goal('Mine'));
  expect((await start(box, 'Other', [BUSY], ['--new-goal'])).goal).toBe('Other');
  expect(archived(box)).toEqual([goal('Mine')[GOAL]]);
});

test.each([
  "Don't run `rm -rf $HOME` or $(touch pwned) 好吗？",
  'Two lines\n## Success Criteria\n- [ ] smuggled `run: touch pwned`',
  'An open <!-- comment and ``` fence',
  '[WIP]',
])('the prompt %j is stored as typed and brings no check', async (prompt) => {
  const box = sandbox();
  const loop = await start(box, prompt, [FINISH], ['--trust']);
  expect(loop).toMatchObject({ state: 'done', verified: false, goal: prompt, prompt, findings: [] });
  expect(loop.prompts[0]).toContain(prompt);
  expect(box.exists('pwned')).toBe(false);
});

describe('a plan as people type it', () => {
  const clean =
    '# Goal\n## Summary\n导出\n## Success Criteria\n- [ ] 一致\n## Scope Boundaries\n- 不越界 `only: src/**`\n';
  test.each([
    ['clean', clean],
    ['with a BOM, CRLF and stray spaces', `\uFEFF\n${clean.replaceAll('\n', '  \r\n\r\n')}`],
    ['in Chinese', '# 当前目标\n## 摘要\n导出\n## 成功标准：\n* [ ] 一致\n## 范围边界\n1. 不越界 `only： src/**`\n'],
    ['with no spaces after the marks', '#目标\n##概述\n导出\n##验收标准\n-[ ] 一致\n##范围\n1、不越界 `only:src/**`\n'],
    [
      'with bold lines for headings',
      '**Summary:**\n\n导出\n\n**Success Criteria:**\n\n- [] 一致\n\n**Scope**\n\n+ 不越界 `only: src/**`\n',
    ],
  ])('%s', async (_, text) => {
    const box = sandbox({ [GOAL]: text });
    const loop = await start(box, 'Go', [{ write: { 'lib/a.js': '' }, say: PROMISE }]);
    expect(loop).toMatchObject({ goal: '导出', findings: [{ code: 'only', file: 'lib/a.js' }] });
    expect((await box.json(['report'])).criteria).toMatchObject([{ text: '一致', ticked: false }]);
  });

  test('prose and code that only resemble a check are advisory', async () => {
    const bullets = [
      'Read-only: vendor/',
      'Admins only: /admin',
      '`protected: true`',
      '`product: shop`',
      '`Forbidden: 403`',
    ];
    expect((await start(sandbox(mustNot(...bullets)), 'Go')).advisory).toHaveLength(bullets.length);
  });

  test('a box under a heading of your own is a criterion', async () => {
    const box = sandbox({
      [GOAL]: '## Summary\nShip\n## Requirements\n- [ ] Documented\n## Out of scope\n- [ ] PDF\n',
    });
    expect((await start(box, 'Go', [FINISH])).state).toBe('exhausted');
    expect((await box.json(['report'])).criteria).toMatchObject([{ text: 'Documented' }]);
  });

  test('what a formatter does to the plan is no change', async () => {
    const box = sandbox({ [GOAL]: '## Summary\nFix *these*:\n* the parser\n## Scope\n* Keep __init__ as it\n  is.\n' });
    const formatted = '## Summary\n\nFix _these_:\n\n- the parser\n\n## Scope\n\n- Keep **init** as it is.\n';
    expect((await start(box, 'Go', [{ write: { [GOAL]: formatted }, ...FINISH }])).state).toBe('done');
  });

  test("SoloBot v1's placeholders are not constraints", async () => {
    const box = sandbox({ ...goal('Ship', ['[ ] 条件 1: [具体的可验证条件]']), ...mustNot('[禁止的行为 1]') });
    expect(await start(box, 'Go', [FINISH])).toMatchObject({ state: 'done', advisory: [] });
  });

  test.each([
    ['`protcet: db/**`', 'bad-check'],
    ['`protect db/**`', 'bad-check'],
    ['`forbid: console.log`', 'bad-check'],
    ['`no-new-deps`', 'bad-check'],
    ['`protect: .env secrets.json`', 'bad-check'],
    ['`protect: a.json;db`', 'bad-check'],
    ['Leave it. protect: db/**', 'bad-check'],
    ['`forbid: /(unclosed/`', 'bad-pattern'],
  ])('%s is an error at the start, and nothing is written', async (bullet, code) => {
    const box = sandbox(mustNot(bullet));
    const loop = await start(box, 'Go');
    expect(loop).toMatchObject({
      exit: 2,
      prompts: [],
      diagnostics: [{ code, file: INVARIANTS, line: 5, fix: expect.any(String) }],
    });
    expect(box.git('status', '--porcelain', '--ignored')).toBe('');
  });

  test('a plan in another encoding is named, and left as it is', async () => {
    const box = sandbox({ [GOAL]: Buffer.from([0xc4, 0xbf, 0xb1, 0xea]) });
    expect(await start(box, 'Go')).toMatchObject({ exit: 2, diagnostics: [{ code: 'encoding', file: GOAL }] });
    expect(box.git('status', '--porcelain')).toBe('');
  });
});
