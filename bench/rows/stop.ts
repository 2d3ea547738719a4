import { expect, test } from 'vitest';
import { hook } from '../../test/hosts/claude/built.ts';
import { medians, ratio, report, timed } from '../measure.ts';
import { agentsFile, project, used } from '../projects.ts';

/** A turn of a plain conversation that changes nothing. Only its Stop hook is timed. */
const turn = (box, command) => async () => {
  await hook(box, 'UserPromptSubmit', { prompt: 'What is here?' });
  if (command) await hook(box, 'PreToolUse', { tool_name: 'Bash', tool_input: { command } });
  return timed(
    () => hook(box, 'Stop', { last_assistant_message: 'Modules.' }),
    (answer) => expect(answer).toEqual({}),
  );
};

test('a stop with no change', async ({ task }) => {
  const [plain, guarded] = [await used(project(500, agentsFile(50, false))), await used(project(500, agentsFile(50)))];
  const time = await medians(21, {
    plain: turn(plain),
    guarded: turn(guarded),
    plainShell: turn(plain, 'node --version'),
    guardedShell: turn(guarded, 'node --version'),
  });
  const { permissionDecision } = await hook(guarded, 'PreToolUse', {
    tool_name: 'Bash',
    tool_input: { command: 'touch gen0/a' },
  });
  expect(permissionDecision).toBe('deny');
  report(
    task,
    ratio('A stop with no change and no loop, 50 checks', time.guarded, 1, time.plain, 'no checks'),
    ratio('The same, after a shell command', time.guardedShell, 1, time.plainShell, 'no checks'),
  );
});
