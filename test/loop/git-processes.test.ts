// Starting git is much of what an iteration costs, so the processes are counted, through a `git` first on the PATH.
import { chmodSync } from 'node:fs';
import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { findProgram } from '../../src/process/find.ts';
import { hook, slash } from '../hosts/claude/built.ts';
import { PROMISE } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';

const INVARIANTS = `## Must Not
- Touch applied migrations. \`protect: db/**\`
- Leave a breakpoint. \`forbid: /debugger/ in src/**\`
- Leave a note. \`forbid: /TODO/\`
- Add packages. \`no-new-dependencies\`
`;

const LISTING = ['diff-files', 'ls-files', 'ls-files'];
const ONE_EDIT = [...LISTING, 'update-index', 'write-tree', 'diff-tree', 'diff-tree'].sort();

/** A running loop. `end` ends an iteration with the plugin's Stop hook, and gives the git commands that it ran. */
async function countedLoop() {
  const box = sandbox({
    'src/a.js': 'export const a = 1;\n',
    'db/1.sql': '',
    'package.json': { name: 'shop' },
    '.gitignore': 'node_modules\n',
    '.solobot/planmem/invariants.md': INVARIANTS,
  });
  const git = findProgram('git', box.env, process.platform);
  box.write({ '~/bin/git': `#!/bin/sh\necho "$*" >> "$HOME/git.log"\nexec "${git}" "$@"\n` });
  chmodSync(box.path('~/bin/git'), 0o755);
  await slash(box, 'solobot', 'Tidy the modules --verify "grep -q 22 src/a.js"');
  const env = { PATH: box.path('~/bin') + delimiter + box.env.PATH };
  async function end(files, message) {
    box.write({ ...files, '~/git.log': '' });
    await hook(box, 'Stop', { last_assistant_message: message }, { env });
    const lines = box.read('~/git.log').split('\n').filter(Boolean);
    // The command is the first word that is neither an option nor the value of one.
    return lines.map((line) => line.split(' ').find((word) => /^[a-z][a-z-]+$/.test(word))).sort();
  }
  expect(await end({}, 'I read the plan.')).toEqual(LISTING);
  return { box, end };
}

test('an iteration starts three git processes with no change, and seven with one edit', async () => {
  const { box, end } = await countedLoop();
  expect(await end({}, 'I read the code.')).toEqual(LISTING);
  expect(await end({ 'src/a.js': 'export const a = 22;\n' }, '<decision>Keep the name.</decision>')).toEqual(ONE_EDIT);
  expect(await end({ 'src/b.js': 'export const b = 1;\n' }, '<decision>Add a module.</decision>')).toEqual(ONE_EDIT);
  // The lines that were added since the baseline are checked again.
  expect(await end({}, 'I read the code.')).toEqual([...LISTING, 'diff-tree', 'diff-tree'].sort());
  expect(await end({ 'progress.txt': 'I read the code.\n' }, 'I kept a diary.')).toEqual(ONE_EDIT);
  expect(await box.json(['status'])).toMatchObject({ state: 'running', iteration: 6, driftWarnings: 0 });
});

test('a promise that is kept starts at most 35, with its evidence and its review', async () => {
  const { box, end } = await countedLoop();
  const commands = await end({ 'src/a.js': 'export const a = 22;\n' }, PROMISE);
  expect(await box.json(['status'])).toMatchObject({ state: 'done' });
  expect(commands).toContain('write-tree');
  expect(commands.length, commands.join(' ')).toBeLessThanOrEqual(35);
});
