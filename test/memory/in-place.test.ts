import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { rule } from './support.ts';

/** Every file and folder of the project, the home and the policy, with its bytes. */
const snapshot = ({ base }) =>
  readdirSync(base, { recursive: true, withFileTypes: true })
    .map((entry) => [join(entry.parentPath, entry.name), entry.isFile()])
    .map(([path, isFile]) => [path, isFile && readFileSync(path, 'base64')])
    .sort();

const windows = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const tiers = ({ sources }) => sources.map(({ tier, path }) => `${tier} ${path}`);

test('a SolonCode project gives its context and values, and not a byte changes', async () => {
  const box = sandbox(
    {
      '~/.soloncode/AGENTS.md': '用户的规范。',
      '~/.soloncode/config.yml': 'soloncode:\n  sessionWindowSize: 3\n',
      '~/.soloncode/settings.json': { general: { maxTurns: 40 }, loop: { stagnationThreshold: 4 } },
      '.soloncode/AGENTS.md': windows('# 项目规范\n\n先写测试。\n'),
      '.soloncode/CODE.md': '## 构建与测试指令 (Build and Test Commands)\n- 测试: `mvn test`\n',
      '.soloncode/config.yml': windows('# 注释\nsoloncode:\n  maxSteps: 25\n  summaryWindowToken: 60_000\n'),
      '.soloncode/settings.json': { loop: { stagnationThreshold: 2 } },
      '.soloncode/memory/deploy.md': rule('name: deploy\nimportance: 9', '周二发布。'),
      'pom.xml': '<project/>',
      'src/App.java': '',
    },
    { git: false },
  );
  const before = snapshot(box);
  const context = await box.json(['context', 'App.java'], { cwd: 'src' });
  expect(tiers(context)).toEqual([
    'agent .soloncode/AGENTS.md',
    'code .soloncode/CODE.md',
    'note .soloncode/memory/deploy.md',
  ]);
  expect(context.text).toMatch(/# 项目规范\n\n先写测试。.*`mvn test`.*周二发布。/s);
  expect(context.diagnostics).toEqual([]);

  const get = (key) => box.json(['config', 'get', key]);
  expect(await get('loop.stagnationThreshold')).toMatchObject({
    value: 2,
    source: '.soloncode/settings.json',
    shadowed: [{ value: 4, source: '~/.soloncode/settings.json' }],
  });
  expect(await get('general.maxTurns')).toMatchObject({
    value: 40,
    source: '~/.soloncode/settings.json',
    shadowed: [{ value: 25, source: '.soloncode/config.yml' }],
  });
  expect(await get('general.summaryWindowToken')).toMatchObject({ value: 60_000 });
  expect(await get('general.sessionWindowSize')).toMatchObject({ source: 'default', shadowed: [{ value: 3 }] });
  expect([(await box.cli(['explain', 'pom.xml'])).code, (await box.cli(['doctor'])).code]).toEqual([0, 0]);
  expect(snapshot(box)).toEqual(before);
});

test('a Hawa Code project gives its context and the default values, and not a byte changes', async () => {
  const box = sandbox(
    {
      '@policy/HAWA.md': '公司规定。',
      '~/.hcode/HAWA.md': '用中文回答。',
      '~/.hcode/rules/js.md': rule('paths: "**/*.js"', '用分号。'),
      'HAWA.md': windows('项目记忆。\n'),
      '.hcode/HAWA.md': '更多记忆。',
      '.hcode/rules/api.md': windows(rule('paths:\n  - src/api/**\n  - "!**/*.test.js"', '校验输入。')),
      '.hcode/rules/style.md': '保持简洁。',
      '.hcode/settings.json': { language: 'zh', autoMemory: true },
      'src/api/user.js': '',
    },
    { git: false },
  );
  const before = snapshot(box);
  const always = [
    `policy ${box.path('@policy/HAWA.md')}`,
    'user-memory ~/.hcode/HAWA.md',
    'project-memory HAWA.md',
    'project-memory .hcode/HAWA.md',
    'project-rule .hcode/rules/style.md',
  ];
  const context = await box.json(['context', 'src/api/user.js']);
  expect(tiers(context)).toEqual([...always, 'user-rule ~/.hcode/rules/js.md', 'project-rule .hcode/rules/api.md']);
  expect(context.text).toMatch(/公司规定.*用中文回答.*项目记忆.*更多记忆.*保持简洁.*用分号.*校验输入/s);
  expect(tiers(await box.json(['context', 'src/api/a.test.js']))).toEqual([
    ...always,
    'user-rule ~/.hcode/rules/js.md',
  ]);
  expect(await box.json(['config', 'get', 'memory.dialects'])).toMatchObject({
    value: ['solobot', 'hawa', 'soloncode', 'agents'],
    source: 'default',
    diagnostics: [],
  });
  expect([(await box.cli(['explain', 'HAWA.md'])).code, (await box.cli(['doctor'])).code]).toEqual([0, 0]);
  expect(snapshot(box)).toEqual(before);
});
