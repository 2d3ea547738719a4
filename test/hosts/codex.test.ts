import { expect, test } from 'vitest';
import { mustNot } from '../support/plans.ts';
import { BIN, sandbox } from '../support/sandbox.ts';
import { driver } from './support/codex.ts';
import { inTurn } from './support/model.ts';
import { PROMISE, status } from './support/project.ts';

const { converse, shell } = driver;
const run = (args) => ({ command: 'run', args });

test("installed twice, a loop counts once, guards a patch in the shell and is not its agent's to cancel", async () => {
  const box = sandbox({ ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' });
  await box.cli(['install', 'codex', '--scope', 'workspace']);
  const heredoc = "apply_patch <<'EOF'\n*** Begin Patch\n*** Delete File: db/1.sql\n*** End Patch\nEOF";
  const script = inTurn(shell(`node '${BIN}' cancel`), 'Step one.', shell(heredoc), PROMISE);
  const { requests } = await converse(box, run('Work'), script);
  expect(requests).toHaveLength(4);
  expect(requests[1].fresh).toContain('Only the user may cancel');
  expect(requests[3].fresh).toContain('Touch migrations');
  expect(box.exists('db/1.sql')).toBe(true);
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 2 });
});

test('a continuation of over 10,000 bytes reaches the model whole', async () => {
  const task = '导出的报表必须与屏幕一致。'.repeat(400);
  const { requests } = await converse(sandbox(), run(task), inTurn('Step one.', shell('pwd'), PROMISE));
  expect(`${requests[1].fresh}${requests[2].fresh}`.match(/导|致/g)).toHaveLength(800);
});
