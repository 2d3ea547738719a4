import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editSettings } from '../../src/config/edit.ts';
import { parseSettings } from '../../src/config/settings-file.ts';

const workspace = { root: '/project', system: { home: '/home', env: {} } };
const under = (lines) =>
  `solobot:\n  models:\n    m:\n      model: x\n      defaultOptions:${lines.join('\n        ')}\n`;
const STARTS = [
  ['config.yml', under([' # A', 'a: 1 # B', '# C', 'b:', '- id: a # D', '  c: | # E', '    text', '- [1, 2] # F'])],
  ['config.yml', under([' {a: 1, # A', '# B', 'b: [{id: a}, # C', '2]} # D'])],
  [
    'settings.json',
    '{"models":{"m":{"model":"x","defaultOptions":{ // A\n  "a": /* B */ 1,\n  // C\n  "b": [{"id": "a" /* D */}, [1, // E\n2]] // F\n}}}}',
  ],
];

const { map } = fc.letrec((tie) => ({
  map: fc.dictionary(fc.constantFrom('a', 'b', 'c', 'id'), tie('value'), { maxKeys: 3, noNullPrototype: true }),
  value: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(1, 2, '1', true, 'a', 'no', 'x: #y', 'two\nlines'),
    fc.array(tie('value'), { maxLength: 3 }),
    tie('map'),
  ),
}));

test('nested lists and maps take any new value, and lose no comment', () => {
  const property = fc.property(fc.constantFrom(...STARTS), fc.array(map, { maxLength: 3 }), ([file, start], steps) => {
    let text = start;
    for (const options of steps) {
      text = editSettings(workspace, file, text, ['models', 'm', 'defaultOptions'], options);
      expect(parseSettings(workspace, file, text).entries[0].value.defaultOptions ?? {}).toEqual(options);
      expect(text.match(/[A-F]/g).sort()).toEqual(start.match(/[A-F]/g).sort());
    }
  });
  fc.assert(property, { seed: 4, numRuns: 300 });
});
