import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { runLoop } from '../../support/agent.ts';
import { REPO, sandbox } from '../../support/sandbox.ts';
import { KIRO, KIRO_REQUIREMENTS, KIRO_TASKS, tick } from '../../support/specs.ts';

const kiro = (files, steps, ...flags) => runLoop(sandbox({ ...KIRO, ...files }), steps, flags, ['kiro', 'export']);

test("in a flat list a group's children go first, with its details, and optional tests follow their task", async () => {
  const tasks = `- [ ] 1. Storage
  - Use one table
- [ ] 1.1 Schema
- [ ] 2. Write the encoder
  - [ ]* 2.1 Fuzz it
`;
  const steps = [{ sh: tick(KIRO_TASKS, '1.1', '1') }, { sh: tick(KIRO_TASKS, '2') }];
  const { prompts } = await kiro({ [KIRO_TASKS]: tasks }, steps, '--optional', '--max', '3');
  expect(prompts.map((prompt) => /## Next task.*\n(\S*)/.exec(prompt)[1])).toEqual(['1.1', '2.', '2.1']);
  expect(prompts[0]).toContain('It is part of: 1. Storage\n- Use one table');
});

test.each([
  ['### 2. Download\n\n1. It SHALL send\n2. It SHALL stream', '**Requirements**: 2.2'],
  ['### 요구사항 2\n\n1. It SHALL send\n2. It SHALL stream', '_요구사항: 2.2_'],
  ['### REQ-1: Send\nIt SHALL send\n### REQ-12: Stream\nIt SHALL stream', 'Covers REQ-12'],
  ['### 2. Expected Behavior\n\n2.1 It SHALL send\n\n2.2 It SHALL stream', '_Requirements: 2.2_'],
])('%j is found by %j', async (requirements, reference) => {
  const files = {
    [KIRO_REQUIREMENTS]: `## Introduction\nCSV.\n\n## Requirements\n${requirements}`,
    [KIRO_TASKS]: `- [ ] 1. Serve it\n  - ${reference}\n`,
  };
  const { prompts } = await kiro(files, ['Working.'], '--max', '1');
  expect(prompts[0].match(/SHALL \w+/g)).toEqual(['SHALL stream']);
});

test("Spec Kit's goal is its subject and input, and a task gets its story and the nearest FR", async () => {
  const box = sandbox({
    '.solobot/integrations/bridges/spec-kit.json': readFileSync(`${REPO}/examples/bridges/spec-kit.json`, 'utf8'),
    'specs/001/spec.md': `---
owner: me
---
# Feature Specification: Albums

**Feature Branch**: \`001\`
**建立日期**：2026-01-01
**Status**: Draft
**Input**: Group photos.

## Requirements

### User Story 1 - Make one

- **FR-001**: Names MUST be unique.
- **FR-002**: Photos MUST load lazily.
`,
    'specs/001/tasks.md': '- [ ] T001 [US1] Add a unique index\n',
  });
  const { goal, prompts } = await runLoop(box, ['Working.'], ['--max', '1'], ['spec', '001']);
  expect(goal).toBe('Albums\n\n**Input**: Group photos.');
  expect(prompts[0]).toMatch(/refers to\n[\s\S]*Make one[\s\S]*in wording\n\n.*\n.*FR-001.*\n\n- Do this task/);
});

test.each([
  ['2 separators are possible. Which?', '1.1 Write the row encoder'],
  ['**任务２**：哪个路由？', '2. Add the endpoint'],
])('the question %j parks %j', async (question, task) => {
  const loop = await kiro({}, [`<blocked>${question}</blocked>`], '--max', '1');
  expect(loop.spec.parked).toEqual([{ task, question }]);
});
