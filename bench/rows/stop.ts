import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUNDLE, hook } from '../../test/hosts/claude/built.ts';
import { medians, ratio, report, timed } from '../measure.ts';
import { agentsFile, project } from '../projects.ts';
import { buildCommit } from '../release.ts';

/** It does not enforce the checks of `AGENTS.md`. */
const EARLIER = 'bf63834';

/** A side whose sample is the Stop hook of a turn that ran a shell command and changed nothing. */
async function stop(bundle) {
  const box = project(500, agentsFile(50));
  const send = (event, fields) => hook(box, event, fields, { bundle });
  const run = (command) => send('PreToolUse', { tool_name: 'Bash', tool_input: { command } });
  await send('SessionStart', { source: 'startup' });
  expect((await run('touch gen0/a')).permissionDecision).toBe(bundle === BUNDLE ? 'deny' : undefined);
  return async () => {
    await send('UserPromptSubmit', { prompt: 'What is here?' });
    await run('node --version');
    return timed(
      () => send('Stop', { last_assistant_message: 'Modules.' }),
      (answer) => expect(answer).toEqual({}),
    );
  };
}

test('a stop with no change', async ({ task }) => {
  const earlier = join(buildCommit(EARLIER), '../../build/plugin/dist/solobot.cjs');
  const time = await medians(41, { now: await stop(BUNDLE), earlier: await stop(earlier) });
  report(task, ratio('A stop with no change and no loop, 50 checks', time.now, 1, time.earlier, `commit \`${EARLIER}\``));
});
