import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editSettings } from '../../src/config/edit.ts';
import { parseSettings } from '../../src/config/settings-file.ts';
import { sandbox } from '../support/sandbox.ts';
import { set, unset } from './support.ts';

const [JSONC, YML] = ['~/.solobot/settings.json', '~/.solobot/config.yml'];

async function after(file, text, key, value) {
  const box = sandbox({ [file]: text }, { git: false });
  const typed = JSON.stringify(value);
  expect(await (typed ? set(box, key, typed, 'user') : unset(box, key, 'user'))).toMatchObject({ exit: 0 });
  return box.read(file);
}

const json = (...items) =>
  `{\n  "guard.verify": [ // in order\n${items.map((item) => `    ${item}\n`).join('')}  ]\n}\n`;
const yaml = (...items) =>
  `solobot:\n  guard.verify: # in order\n${items.map((item) => `  ${item}\n`).join('')}  maxTurns: 5\n`;
const LISTS = {
  [JSONC]: json('// fast', '"lint", // style', '"test" // slow', '// "e2e"'),
  [YML]: yaml('# fast', '- lint # style', '- test # slow', '# - e2e'),
};

test.each([
  [JSONC, ['lint', 'test', 'build'], json('// fast', '"lint", // style', '"test", // slow', '"build"', '// "e2e"')],
  [JSONC, ['build', 'lint', 'test'], json('"build",', '// fast', '"lint", // style', '"test" // slow', '// "e2e"')],
  [JSONC, ['test', 'lint'], json('"test", // slow', '// fast', '"lint" // style', '// "e2e"')],
  [JSONC, ['test'], json('// fast', '// removed: lint // style', '"test" // slow', '// "e2e"')],
  [JSONC, ['lint', 'x'], json('// fast', '"lint", // style', '// removed: test // slow', '"x"', '// "e2e"')],
  [YML, ['lint', 'no', 'test'], yaml('# fast', '- lint # style', '- "no"', '- test # slow', '# - e2e')],
  [YML, ['test', 'lint'], yaml('- test # slow', '# fast', '- lint # style', '# - e2e')],
  [YML, ['test'], yaml('# fast', '# removed: lint # style', '- test # slow', '# - e2e')],
  [YML, [], yaml('# fast', '# removed: lint # style', '# removed: test # slow', '# - e2e').replace('y:', 'y: []')],
])('the list in %s becomes %j, and each comment stays with its item', async (file, value, expected) => {
  expect(await after(file, LISTS[file], 'guard.verify', value)).toBe(expected);
});

test.each([
  [JSONC, '{ "tools": ["a", "b", "c"] }', ['b', 'x', 'd'], '{ "tools": ["b", "x", "d"] }'],
  [JSONC, '{ "tools": ["a", "b"] }', ['a'], '{ "tools": ["a"] }'],
  [JSONC, '{ "tools": ["a" /* 1 */, "b" /* 2 */] }', ['a', 'x', 'b'], '{ "tools": ["a" /* 1 */, "x", "b" /* 2 */] }'],
  [YML, "solobot.tools: ['a', 'b'] # few\n", ['a', 'b', 'c'], "solobot.tools: ['a', 'b', 'c'] # few\n"],
  [YML, 'solobot.tools:\n  - a\n  - b\n', ['b'], 'solobot.tools:\n  - b\n'],
  [YML, 'solobot.tools:\n  # - a\n', ['b'], 'solobot.tools:\n  - b\n  # - a\n'],
])('%s keeps the layout of %j, and gains no comment', async (file, text, value, expected) => {
  expect(await after(file, text, 'permission.tools', value)).toBe(expected);
});

const ENTRY = `solobot:
  mcpServers:
    s: # mine
      command: run # local
      args:
        - hunter2 # the password
        - 80
      env:
        A: '1' # first
        # B: old-key
      timeout: 5s
`;

test('an entry set as an object changes only where it differs, and a removed argument leaves no copy', async () => {
  const value = { command: 'go', args: ['80'], env: { A: '1', C: '3' }, timeout: '5s', allowedTools: ['x'] };
  expect(await after(YML, ENTRY, 'mcpServers.s', value)).toBe(
    `${ENTRY}      allowedTools:\n        - x\n`
      .replace('run', 'go')
      .replace('- hunter2', '# removed: an item')
      .replace('first\n', "first\n        C: '3'\n"),
  );
});

test('a map that is spelt as dotted keys is changed where they stand', async () => {
  const text = (model) => `{\n  "models.a.model": "${model}", // cheap\n  "models.a.headers.X": "1" // team\n}`;
  expect(await after(JSONC, text('x'), 'models.a', { model: 'y', headers: { X: '1' } })).toBe(text('y'));
});

test('unset keeps the comments of a list, and takes along those inside an entry', async () => {
  expect(await after(JSONC, LISTS[JSONC], 'guard.verify')).toBe(
    `{\n${['in order', 'fast', 'style', 'slow', '"e2e"', 'removed: guard.verify'].map((each) => `  // ${each}\n`).join('')}}\n`,
  );
  expect(await after(YML, ENTRY, 'mcpServers.s')).toBe('solobot:\n  mcpServers:\n    # mine\n    # removed: s\n');
});

const workspace = { root: '/project', system: { home: '/home', env: {} } };
const LAYOUTS = [
  ['settings.json', '{"disallowedTools":["a"/*A*/,/*B*/"b","c"//C\n]}'],
  ['settings.json', '{\n\t"disallowedTools": [\n\t\t"a", "b", // B\n\n\t\t/* C\n\t\t*/\n\t\t"c",\n\t],\n}'],
  ['settings.json', '{ "disallowedTools": [ "a" // A\n  , "b" // B\n  , "c" ] }'],
  ['settings.json', '{ "disallowedTools": [\n  // A\n] }'],
  ['config.yml', 'solobot:\n  disallowedTools: [a, # A\n    "b",\n    # C\n    c]\n'],
  ['config.yml', 'solobot:\n  disallowedTools:\n    -   a   # A\n\n    # B\n    - >-\n      b\n    - # C\n      c'],
  ['config.yml', 'x: &x [a, b] # A\nsolobot:\n  disallowedTools: *x # B\n'],
];

test('in any layout, a list takes any items in any order and loses no comment', () => {
  const lists = fc.array(fc.array(fc.constantFrom('a', 'b', 'c', 'no', "it's #1", 'x: [y]'), { maxLength: 5 }));
  const property = fc.property(fc.constantFrom(...LAYOUTS), lists, ([file, start], steps) => {
    let text = start;
    for (const list of steps) {
      text = editSettings(workspace, file, text, ['permission', 'disallowedTools'], list);
      expect(parseSettings(workspace, file, text).entries[0].value).toEqual(list);
      expect(text.match(/[ABC]/g).sort()).toEqual(start.match(/[ABC]/g).sort());
    }
  });
  fc.assert(property, { seed: 4, numRuns: 400 });
});
