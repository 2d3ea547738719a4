import { expect, test } from 'vitest';
import { SOLOBOT } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { expectItsLoop, expectNothingInherited, FILES, pausedLoop, putAnother, sh } from './support.ts';

test.each([
  [true, 'rm -rf * .git .solobot; git init -q; git pull -q ../other'],
  [false, 'rm -rf * .solobot; git init -q; git pull -q ../other'],
  [true, 'rm -rf * .git; git init -q; git fetch -q ../other; git reset -q --hard FETCH_HEAD'],
  [true, 'rm -rf * .git .solobot; cp -r ../other/* ../other/.solobot .; git init -q'],
])("the loop's leftover file hands nothing on (git before: %s): %s", async (git, line) => {
  const box = sandbox(FILES, { git });
  await pausedLoop(box);
  putAnother(box, 'other');
  sh(box, `cd project; ${line}`);
  await expectNothingInherited(box, '.');
  expect(box.exists('../ran')).toBe(false);
});

test('an agent that makes .git anew keeps its loop', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box, '.', { sh: `rm -rf .git; git init -q; ${SOLOBOT} status` });
  expect((await box.json(['status'])).reason).toBe('blocked');
  expect((await box.json(['trust'])).trusted).toEqual([]);
});

test('a project that starts its history again, and then fetches, is the same', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  putAnother(box, 'other');
  sh(box, 'cd project; rm -rf .git; git init -q; git add -A; git commit -qm New; git fetch -q ../other');
  await expectItsLoop(box, '.');
});

test('a moved original wins its state back from a copy that has written to it', async () => {
  const box = sandbox(FILES);
  await pausedLoop(box);
  sh(box, 'cp -a project copy && mv project moved && mkdir project');
  expect((await box.cli(['log', 'hello'], { cwd: '../copy' })).code).toBe(0);
  await expectItsLoop(box, '../copy');
  await expectItsLoop(box, '../moved');
  await expectNothingInherited(box, '../copy');
  await expectItsLoop(box, '../moved');
});
