import { expect, test } from 'vitest';
import { sandbox } from '../../support/sandbox.ts';
import { connect, hook, slash } from './built.ts';

async function started(typed) {
  const box = sandbox({ 'vendor/lib.js': 'old\n', 'src/a.js': 'a\n', 'docs/a.md': 'a\n' });
  const start = await slash(box, 'solobot', typed);
  const server = await connect(box);
  const refuses = async (file) => {
    const tool_input = { file_path: box.path(file), content: 'new\n' };
    return (await server.hook('PreToolUse', { tool_name: 'Write', tool_input })).permissionDecision === 'deny';
  };
  return { box, start, refuses, type: (prompt) => server.hook('UserPromptSubmit', { prompt }) };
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

test('a typed ban holds, and a later permission only tells how to drop it', async () => {
  const { refuses, type } = await started('Fix it');
  expect((await type('别动vendor目录')).systemMessage).toContain('Now enforced: `protect: vendor/`');
  expect((await type('Also fix src/a.js')).systemMessage).toBeUndefined();
  expect((await type('You may edit vendor/ now')).systemMessage).toContain('--drop "protect: vendor/"');
  expect(await refuses('vendor/lib.js')).toBe(true);
});

test("SoloBot's own prompt makes no ban", async () => {
  const { refuses, type } = await started('Fix it');
  await type('# SoloBot anchor\n\n## Must Not\n- Do not edit vendor/.');
  expect(await refuses('vendor/lib.js')).toBe(false);
  await type('## Must Not\n- Do not edit vendor/.');
  expect(await refuses('vendor/lib.js')).toBe(true);
});

test('a typed restriction stays in the anchor, however many messages follow', async () => {
  const { box, type } = await started('Fix it --anchor-interval 1');
  await type("Looks good. Don't change the exports of src/a.js.");
  for (let more = 0; more < 30; more += 1) await type(`Message ${more}`);
  const { additionalContext } = await hook(box, 'Stop');
  expect(additionalContext).toContain("- Don't change the exports of src/a.js.");
  expect(additionalContext).not.toContain('Looks good.');
});
