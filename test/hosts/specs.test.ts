import { join } from 'node:path';
import { expect, test } from 'vitest';
import { runLoop } from '../support/agent.ts';
import { REPO, sandbox } from '../support/sandbox.ts';
import { KIRO, KIRO_TASKS, tick } from '../support/specs.ts';
import { claude } from './support/claude.ts';
import { bash, inTurn } from './support/model.ts';
import { brokenProject, FIX, PROMISE } from './support/project.ts';

const OPENSPEC = join(REPO, 'test/hosts/clients/node_modules/.bin/openspec');

test('the real OpenSpec CLI agrees with our progress before and after a loop', async () => {
  const box = sandbox();
  async function openspec(...args) {
    const { code, stdout, stderr } = await box.start(OPENSPEC, args, { env: { OPENSPEC_TELEMETRY: '0', CI: 'true' } })
      .ended;
    expect(code, stderr + stdout).toBe(0);
    return stdout;
  }
  async function progress() {
    const [{ completedTasks, totalTasks }] = JSON.parse(await openspec('list', '--json')).changes;
    expect((await box.json(['specs'])).specs).toEqual([
      { kind: 'openspec', name: 'add-export', done: completedTasks, total: totalTasks },
    ]);
    return [completedTasks, totalTasks];
  }
  await openspec('init', '--tools', 'none');
  await openspec('new', 'change', 'add-export');
  expect(await progress()).toEqual([0, 0]);

  const change = 'openspec/changes/add-export';
  box.write({
    [`${change}/proposal.md`]:
      '## Why\n\nAnalysts copy every report by hand, which takes them hours each week.\n\n## What Changes\n\n- Add a CSV export\n',
    [`${change}/specs/export/spec.md`]:
      '## ADDED Requirements\n\n### Requirement: Quoting\nThe encoder SHALL quote commas.\n\n#### Scenario: A comma\n- **WHEN** a field has one\n- **THEN** it is quoted\n',
    [`${change}/tasks.md`]:
      '## 1. Build\n- [X] 1.1 Plan\n- [ ] 1.2 Quote commas\n  + [/] 1.2.1 Nested\n1. [ ] 1.3 Numbered\n- [link](url)\n',
  });
  expect(await progress()).toEqual([1, 4]);

  const steps = ['1.2.1', '1.2', '1.3'].map((number) => ({
    write: { [number]: '' },
    sh: tick(`${change}/tasks.md`, number),
    say: PROMISE,
  }));
  const loop = await runLoop(box, steps, [], ['openspec', 'add-export']);
  expect(loop).toMatchObject({ state: 'done', iteration: 3 });
  expect(loop.prompts[1]).toContain('**THEN** it is quoted');
  expect(await progress()).toEqual([4, 4]);

  await openspec('archive', 'add-export', '--yes');
  expect((await box.json(['specs'])).specs).toEqual([]);
  expect((await box.json(['report'])).trace.tasks.map(({ iteration }) => iteration)).toEqual([null, 2, 1, 3]);
});

test('a Kiro spec runs to done in Claude Code', async () => {
  const box = brokenProject(KIRO);
  const script = inTurn(
    FIX,
    bash(tick(KIRO_TASKS, '1.1', '1')),
    PROMISE,
    bash(`touch src/api.js; ${tick(KIRO_TASKS, '2')}`),
    PROMISE,
  );
  const { requests, shown } = await claude(box, '/solobot:kiro export --max 5', script);
  expect(shown).toContain('3 to do, of 4');
  expect(requests[0].fresh).toMatch(/1\.1 Write the row encoder[\s\S]*SHALL quote it/);
  expect(requests[3].fresh).toMatch(/promise was refused[\s\S]*SHALL send the file/);
  expect(await box.json(['status'])).toMatchObject({ state: 'done', verified: true, iteration: 2, spec: { done: 3 } });
});
