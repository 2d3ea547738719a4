import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../../support/agent.ts';
import { REPO, sandbox } from '../../support/sandbox.ts';
import { KIRO, tick } from '../../support/specs.ts';

const SWITCHES = '.solobot/integrations/config.json';
const BRIDGES = '.solobot/integrations/bridges';

const project = (files = {}) =>
  sandbox({
    ...KIRO,
    'openspec/changes/add-login/tasks.md':
      '- [x] a\n  * [X] b\n1. [ ] c\n- [~] d\n- [a](url)\n- [WIP]\n```\n- [ ] e\n```\n',
    'openspec/changes/no-boxes/tasks.md': '1. Think about it\n',
    'openspec/changes/archive/2026-01-01-old/tasks.md': '- [x] a\n',
    ...files,
  });

const start = (box, ...command) => runLoop(box, [PROMISE], ['--max', '1'], command);

test('specs counts every box, nested and optional ones too', async () => {
  expect((await project().json(['specs'])).specs).toEqual([
    { kind: 'openspec', name: 'add-login', total: 5, done: 2 },
    { kind: 'openspec', name: 'no-boxes', total: 0, done: 0 },
    { kind: 'kiro', name: 'export', total: 4, done: 0 },
  ]);
});

test.each([
  [['openspec', 'add-logn'], { code: 'no-spec', fix: expect.stringMatching(/nearest are add-login/) }],
  [['openspec', '../../.kiro/specs/export'], { code: 'no-spec' }],
  [['openspec', 'no-boxes'], { code: 'no-tasks', file: 'openspec/changes/no-boxes/tasks.md' }],
  [['kiro', 'gbk'], { code: 'encoding', file: '.kiro/specs/gbk/tasks.md' }],
])('%j is a clear error, and writes nothing', async (command, diagnostic) => {
  const box = project({ '.kiro/specs/gbk/tasks.md': Buffer.from([0xb1, 0xea]) });
  expect(await start(box, ...command)).toMatchObject({ exit: 2, diagnostics: [diagnostic] });
  expect(box.git('status', '--porcelain', '--ignored')).toBe('');
});

test.each([
  [{ kiro: false }],
  [{ kiro: { enabled: false } }],
  [{ integrations: { kiro: { enabled: false, path: 'x' } } }],
])('%j switches an integration off', async (switches) => {
  const box = project({ [SWITCHES]: switches });
  expect((await box.json(['specs'])).specs.map(({ kind }) => kind)).toEqual(['openspec', 'openspec']);
  expect(await start(box, 'kiro', 'export')).toMatchObject({
    exit: 2,
    diagnostics: [{ code: 'integration-off', file: SWITCHES }],
  });
});

test('content that is not understood is reported, left alone, and stops nothing', async () => {
  const box = project({
    [SWITCHES]: { version: '1.0', openspec: true },
    [`${BRIDGES}/openspec-bridge.sh`]: 'echo old',
    [`${BRIDGES}/outside.json`]: { folder: '../elsewhere', tasks: 'tasks.md' },
    [`${BRIDGES}/torn.json`]: '{\n"folder"：',
  });
  const { exit, specs, diagnostics } = await box.json(['specs']);
  expect([exit, specs.length]).toEqual([0, 3]);
  expect(diagnostics.map(({ file }) => file.split('/').at(-1))).toEqual([
    'openspec-bridge.sh',
    'outside.json',
    'torn.json',
    'config.json',
    // Its sample in a fence, which OpenSpec counts.
    'tasks.md',
  ]);
  expect((await start(box, 'kiro', 'export')).state).toBe('exhausted');
  expect(box.git('status', '--porcelain', '.solobot/integrations')).toBe('');
});

test('boxes that do not count and a bridge to no folder are pointed out', async () => {
  const box = sandbox({
    [`${BRIDGES}/plans.json`]: { folder: ' Plans ', tasks: 'tasks.md' },
    '.kiro/specs/mixed/tasks.md': '- [ ] a\n- 【 】 b\n- ［\u3000］c\n### [ ] d\n[](url)\n',
  });
  const uncounted = { code: 'not-a-task', line: 2, message: expect.stringContaining('2, 3, 4.') };
  expect(await box.json(['specs'])).toMatchObject({
    specs: [{ total: 1 }],
    diagnostics: [{ message: 'Its folder, "Plans", does not exist.' }, uncounted],
  });
  const { stdout, stderr } = await box.cli(['kiro', 'mixed', '--max', '1', '--agent-cmd', 'true']);
  expect(stdout + stderr).toContain('look like tasks');
});

test('the Spec Kit bridge of the manual adds that tool with no code', async () => {
  const tasks = 'specs/001-albums/tasks.md';
  const bridge = readFileSync(`${REPO}/examples/bridges/spec-kit.json`, 'utf8');
  expect(readFileSync(`${REPO}/docs/specs.md`, 'utf8')).toContain(bridge);
  const box = sandbox({
    [`${BRIDGES}/spec-kit.json`]: bridge,
    '.solobot/planmem/invariants.md': '- `protect: specs/**`',
    'specs/001-albums/spec.md': `# Feature Specification: Albums

**Input**: Group photos into albums.

## User Scenarios

### User Story 1 - Make an album (Priority: P1)

A user names a new album.

### User Story 10 - Share (Priority: P3)

A user sends a link.

## Requirements

- **FR-001**: Names MUST be unique.
- **FR-002**: Albums MUST NOT nest.
`,
    [tasks]: '## Phase 3\n\n- [ ] T001 [P] [US1] Create the model (FR-002)\n',
  });
  const loop = await runLoop(
    box,
    [{ write: { 'album.js': '' }, sh: tick(tasks, 'T001'), say: PROMISE }],
    [],
    ['spec', '001-albums'],
  );
  expect(loop).toMatchObject({
    state: 'done',
    integrations: ['spec-kit'],
    goal: expect.stringContaining('Group photos'),
  });
  expect(loop.prompts[0]).toMatch(/names a new album[\s\S]*MUST NOT nest/);
  expect(loop.prompts[0]).not.toMatch(/sends a link|MUST be unique/);
});
