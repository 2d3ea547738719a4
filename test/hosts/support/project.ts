import { appendFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { sandbox } from '../../support/sandbox.ts';
import { bash } from './model.ts';

export const PROMISE = '<promise>TASK_COMPLETE</promise>';

/**
 * A reply that ends a loop whose proof is not under test. A promise needs a changed file, and prose needs no evidence.
 * The file is written from here, so that it takes no tool call and no permission.
 */
export const finish =
  (box, folder = '.') =>
  () => {
    appendFileSync(resolve(box.root, folder, 'guide.md'), 'One more line.\n');
    return PROMISE;
  };

/** A review is one more start of a client, which tests of other things are spared. */
export const NO_REVIEWER = { guard: { reviewer: 'none' } };
export const USER_SETTINGS = '~/.solobot/settings.json';

/** The tool call that makes the project's test pass. */
export const FIX = bash("sed -i 's/a - b/a + b/' src/add.js");

/** A project whose one test fails, saying "add is still wrong". */
export const brokenProject = (files = {}) =>
  sandbox({
    'package.json': { type: 'module', scripts: { test: 'node test/add.test.js' } },
    'src/add.js': 'export const add = (a, b) => a - b;\n',
    'test/add.test.js': `import assert from 'node:assert';
import { add } from '../src/add.js';
assert.equal(add(2, 3), 5, 'add is still wrong');
`,
    [USER_SETTINGS]: NO_REVIEWER,
    ...files,
  });

export const mustNot = (...bullets) => ({
  '.solobot/planmem/invariants.md': `## Must Not\n${bullets.map((bullet) => `- ${bullet}\n`).join('')}`,
});

export const status = (box) => box.json(['status']);
