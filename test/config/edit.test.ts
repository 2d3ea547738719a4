import fc from 'fast-check';
import { expect, test } from 'vitest';
import { editSettings } from '../../src/config/edit.ts';
import { parseSettings } from '../../src/config/settings-file.ts';

const workspace = { root: '/project', system: { home: '/home', env: {} } };

const STARTS = [
  [
    'config.yml',
    'solobot:\n  loop.promise: >\n    a\n  loop.stallAfter: # keep\n  tools: # keep\n  - a\n  models:\n    m:\n',
  ],
  ['settings.json', '// keep\n'],
  ['settings.json', '{"loop":{"promise":"a"},"loop.promise":"b","models":[{"name":"m","model":"x"}]/* keep, */}'],
  ['settings.json', '{\n  "loop": null, // keep, too\n  "models": {\n    "m": {},\n  },\n}\n'],
  [
    'config.yml',
    'solobot:\n  loop:\n    promise:\n  # keep\n  models:\n  - name: m\n    model: x\n  tools:\n    - a\n    - b',
  ],
  [
    'config.yml',
    'soloncode.loop: {promise: a, stallAfter: 2} # keep\n---\nsoloncode.models.m.model: |\n  x\nother: 1\n',
  ],
  ['config.yml', 'soloncode:\n  chatModel:\n    name: m\n  loop.promise: a\n# keep\nsolobot:\n  loop.promise: b\n'],
];

const word = fc.constantFrom('a', 'no', '0123', '完成: #1', '"q" \\ $&', '// x', '*');
const change = (path, value) => fc.tuple(fc.constant(path), fc.option(value, { nil: undefined, freq: 3 }));
const changes = fc.oneof(
  change(['loop', 'promise'], word),
  change(['loop', 'stallAfter'], fc.integer({ min: 1, max: 9 })),
  change(['permission', 'tools'], fc.array(word, { minLength: 1, maxLength: 2 })),
  change(
    ['models', 'm'],
    word.map((model) => ({ model })),
  ),
  change(['models', 'm', 'description'], word),
  change(['models', 'gpt-4.1', 'headers', 'X.Y'], word),
);

test('after any changes, a key has the value last given and the comments are there', () => {
  const property = fc.property(
    fc.constantFrom(...STARTS),
    fc.array(changes, { maxLength: 6 }),
    ([file, start], steps) => {
      let text = start;
      for (const [path, value] of steps) {
        text = editSettings(workspace, file, text, path, value);
        const entry = parseSettings(workspace, file, text).entries.findLast(
          ({ key }) => key === path.slice(0, 2).join('.'),
        );
        const now = path.slice(2).reduce((part, name) => part?.[name], entry?.value);
        expect({ now }).toMatchObject({ now: value });
        expect(text).toContain('keep');
      }
    },
  );
  fc.assert(property, { seed: 4, numRuns: 400 });
});
