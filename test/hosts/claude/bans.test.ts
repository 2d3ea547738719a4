import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { connect, slash } from './built.ts';

async function started(typed) {
  const box = sandbox({ 'vendor/lib.js': 'old\n', 'src/a.js': 'a\n', 'docs/a.md': 'a\n' });
  const start = await slash(box, 'solobot', typed);
  const server = await connect(box);
  const refuses = async (file) => {
    const tool_input = { file_path: box.path(file), content: 'new\n' };
    return (await server.hook('PreToolUse', { tool_name: 'Write', tool_input })).permissionDecision === 'deny';
  };
  return { box, start, refuses };
}

test('an edit that breaks a ban or a flag is refused until it is dropped, and another is not', async () => {
  const { box, start, refuses } = await started("Fix it, and don't touch vendor/ --protect docs/");
  expect(start.systemMessage).toContain('/solobot:amend --drop "protect: vendor/"');
  expect([await refuses('vendor/lib.js'), await refuses('docs/a.md'), await refuses('src/a.js')]).toEqual([
    true,
    true,
    false,
  ]);
  await slash(box, 'amend', '--drop "protect: vendor/"');
  expect([await refuses('vendor/lib.js'), await refuses('docs/a.md')]).toEqual([false, true]);
});

test("another program's --project is text", async () => {
  const { box } = await started('Fix the errors of tsc --project tsconfig.json');
  expect((await box.json(['status'])).prompt).toBe('Fix the errors of tsc --project tsconfig.json');
});
