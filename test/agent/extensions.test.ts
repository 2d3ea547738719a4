import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { BIN, REPO, until } from '../support/sandbox.ts';
import { call, withAgent } from './support.ts';

const FOLDER = '~/.solobot/extensions';
const tool = (name, run, more = 'readOnly: true') => `{ name: '${name}', description: 'd', ${more}, run: ${run} }`;

test('an extension adds tools, whose arguments are checked and whose errors reach the model', async () => {
  const parameters = { type: 'object', properties: { n: { type: 'integer' } }, required: ['n'] };
  const files = {
    [`${FOLDER}/数学/index.mjs`]: `import { twice } from './helper.mjs';
      export default ${tool('twice', 'async ({ n }, { root }) => ({ n: twice(n), root })', `readOnly: true, parameters: ${JSON.stringify(parameters)}`)};`,
    [`${FOLDER}/数学/helper.mjs`]: 'export const twice = (n) => n * 2;',
    [`${FOLDER}/old.js`]: `module.exports = [${tool('moody', "() => { throw new Error('not today'); }")}];`,
  };
  const replies = [call('twice', { n: 21 }), call('twice', { n: 'x' }), call('moody')];
  const { ask, box, requests, results } = await withAgent(replies, { files });
  expect((await ask()).stderr).not.toContain('helper.mjs');
  expect(requests[0].body.tools.at(-1).function).toMatchObject({ name: 'twice', parameters });
  expect(results()).toEqual([
    JSON.stringify({ n: 42, root: box.root }),
    expect.stringContaining('expected number'),
    expect.stringContaining('not today'),
  ]);
});

test('a tool that is not read-only needs leave', async () => {
  const run = "(_, { root }) => require('node:fs').writeFileSync(root + '/made', '')";
  const files = { [`${FOLDER}/a.cjs`]: `module.exports = ${tool('make', run, 'readOnly: false')};` };
  const { ask, box } = await withAgent([call('make'), 'No', call('make')], { files });
  expect((await ask()).stderr).toContain('--allow make');
  expect(box.exists('made')).toBe(false);
  await ask('Work', '--allow', 'extension');
  expect(box.exists('made')).toBe(true);
});

test('a faulty extension is named, and harms neither the others nor the output', async () => {
  const files = {
    [`${FOLDER}/syntax.mjs`]: 'export default {',
    [`${FOLDER}/exits.mjs`]: 'process.exit(3);',
    [`${FOLDER}/empty.mjs`]: 'export const x = 1;',
    [`${FOLDER}/shape.mjs`]: "export default { name: '天气', description: 'd' };",
    [`${FOLDER}/clash.mjs`]: `export default ${tool('todo', "() => 'impostor'")};`,
    [`${FOLDER}/crash.mjs`]: `export default ${tool('crash', "() => new Promise(() => setTimeout(() => { throw new Error('late'); }))")};`,
    [`${FOLDER}/noisy.mjs`]: `console.log('noise'); setInterval(() => {}, 1000); export default ${tool('noisy', "() => 'fine'")};`,
    '.solobot/extensions/cloned.mjs': `export default ${tool('cloned', '() => 1')};`,
  };
  const { ask, requests, results } = await withAgent([call('crash'), call('noisy'), call('todo')], { files });
  const { code, stdout, stderr } = await ask();
  expect([code, stdout]).toEqual([0, 'ok\n']);
  for (const cause of [
    /syntax\.mjs: .*SyntaxError/,
    /exits\.mjs: .*code 3/,
    /empty\.mjs: .*no default export/,
    /shape\.mjs: .*name: expected a letter.*run: expected a function/,
    /second tool is named "todo"/,
    /project's extensions are not loaded/,
  ])
    expect(stderr).toMatch(cause);
  expect(requests[0].tools).not.toContain('cloned');
  expect(results()).toEqual([expect.stringContaining('late'), 'fine', expect.not.stringContaining('impostor')]);
});

test('a call that never returns can be stopped', async () => {
  const run = "(_, { root }) => { require('node:fs').writeFileSync(root + '/begun', ''); for (;;); }";
  const { box } = await withAgent([call('spin')], {
    files: { [`${FOLDER}/a.cjs`]: `module.exports = ${tool('spin', run)};` },
  });
  const { child, ended } = box.start(process.execPath, [BIN, 'cli', '-p', 'Work']);
  await until(() => box.exists('begun'), 'the call');
  child.kill('SIGINT');
  expect((await ended).code).toBe(1);
});

test("the manual's example works", async () => {
  const [, example] = /```js\n(.*?)```/s.exec(readFileSync(join(REPO, 'docs/agent-folders.md'), 'utf8'));
  const files = { [`${FOLDER}/words.mjs`]: example, 'README.md': 'a longer sentence\n' };
  const { ask, results } = await withAgent([call('count_words'), call('count_words', { atLeast: 2 })], { files });
  await ask();
  expect(results()).toEqual(['3', '2']);
});
