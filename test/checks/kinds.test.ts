import { describe, expect, it } from 'vitest';
import { capture } from '../../src/checks/capture.ts';
import { refuseEdit } from '../../src/checks/edit.ts';
import { checkChanges } from '../../src/checks/kinds.ts';
import { checkSchema, parseCheck } from '../../src/patterns/check-syntax.ts';
import { readPlan } from '../../src/plan/plan.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { PROMISE, runLoop } from '../support/agent.ts';
import { mustNot } from '../support/plans.ts';
import { sandbox } from '../support/sandbox.ts';

describe('a kind of check', () => {
  it.each(['protect: a/**', 'only: a/**', 'forbid: /x/i in *.ts', 'run: npm test', 'no-new-dependencies'])(
    'is stored and read back whole: %s',
    (source) => {
      const stored = { ...parseCheck(source), fromLaterRelease: true };
      expect(checkSchema().parse(stored)).toEqual(stored);
    },
  );

  it('that this release does not know is an error, on a diff and on an edit', async () => {
    const workspace = openWorkspace(sandbox(mustNot('Touch a. `protect: a/**`')).system);
    const plan = readPlan(workspace, []);
    const { capture: baseline } = await capture(workspace, plan);
    expect(await checkChanges(workspace, plan.items, baseline, baseline)).toEqual([]);

    const check = { kind: 'frozen', source: 'frozen: a/**' };
    const items = plan.items.map((item) => ({ ...item, checks: [check] }));
    const edit = { path: 'a/b', content: '' };
    expect(checkSchema().safeParse(check).success).toBe(false);
    await expect(checkChanges(workspace, items, baseline, baseline)).rejects.toThrow('cannot enforce `frozen: a/**`');
    await expect(refuseEdit(workspace, items, baseline, edit, [])).rejects.toThrow('cannot enforce');
  });
});

it('a damaged cache of fingerprints is begun afresh', async () => {
  const box = sandbox({ ...mustNot('Touch it. `protect: .env`'), '.gitignore': '.env\n', '.env': 'A=1\n' });
  const workspace = openWorkspace(box.system);
  const plan = readPlan(workspace, []);
  const { capture: baseline } = await capture(workspace, plan);
  box.write({ [stateFile(workspace, 'checkpoints', 'fingerprints.json')]: '{"form', '.env': 'A=2\n' });
  const { capture: now } = await capture(workspace, plan, baseline);
  expect(await checkChanges(workspace, plan.items, baseline, now)).toMatchObject([{ code: 'protect', file: '.env' }]);
});

it('a start names the manifest in which it could not look for a test command', async () => {
  const box = sandbox({ Makefile: Buffer.from('# caf\xe9\ntest:\n\ttrue\n', 'latin1') });
  const { diagnostics } = await runLoop(box, [{ write: { 'a.txt': 'a' }, say: PROMISE }], ['--max-iterations', '1']);
  expect(diagnostics.filter(({ code }) => code === 'encoding')).toMatchObject([
    { severity: 'warning', file: expect.stringContaining('Makefile') },
  ]);
});
