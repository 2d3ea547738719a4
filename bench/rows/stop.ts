import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BUNDLE, hook } from '../../test/hosts/claude/built.ts';
import { medians, ratio, report, timed } from '../measure.ts';
import { agentsFile, project, sourcePath } from '../projects.ts';
import { buildCommit } from '../release.ts';

/** It does not enforce the checks of `AGENTS.md`. */
const EARLIER = 'bf63834';

const shell = (command) => ({ tool_name: 'Bash', tool_input: { command } });
const read = (box) => ({ tool_name: 'Read', tool_input: { file_path: box.path(sourcePath(0)) } });

/** A side whose sample is the Stop hook of a turn with this one call, which changes nothing. */
async function stop(bundle, call) {
  const box = project(500, agentsFile(50));
  const send = (event, fields) => hook(box, event, fields, { bundle });
  await send('SessionStart', { source: 'startup' });
  expect((await send('PreToolUse', shell('touch gen0/a'))).permissionDecision).toBe(
    bundle === BUNDLE ? 'deny' : undefined,
  );
  return async () => {
    await send('UserPromptSubmit', { prompt: 'What is here?' });
    await send('PreToolUse', call(box));
    return timed(
      () => send('Stop', { last_assistant_message: 'Modules.' }),
      (answer) => expect(answer).toEqual({}),
    );
  };
}

test.for([
  ['A stop with no change and no loop, 50 checks', read],
  ['The same, after a shell command', () => shell('node --version')],
])('%s', async ([work, call], { task }) => {
  const earlier = join(buildCommit(EARLIER), '../../build/plugin/dist/solobot.cjs');
  const time = await medians(31, { now: await stop(BUNDLE, call), earlier: await stop(earlier, call) });
  report(task, ratio(work, time.now, 1, time.earlier, `commit \`${EARLIER}\``));
});
