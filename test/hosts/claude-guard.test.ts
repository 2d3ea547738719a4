import { expect, test } from 'vitest';
import { BIN } from '../support/sandbox.ts';
import { claude } from './support/claude.ts';
import { bash, call, inTurn } from './support/model.ts';
import { brokenProject, FIX, mustNot, PROMISE, status } from './support/project.ts';

const guarded = () =>
  brokenProject({
    'db/001.sql': 'create table a;\n',
    ...mustNot('Touch applied migrations. `protect: db/**`', 'Leave debugging in. `forbid: /debugger/`'),
  });

test('an edit that would break an invariant is refused before it happens', async () => {
  const box = guarded();
  const file_path = box.path('src/add.js');
  const script = inTurn(
    call('Write', { file_path: box.path('db/002.sql'), content: 'drop table a;\n' }),
    call('Read', { file_path }),
    call('Edit', { file_path, old_string: 'a - b;', new_string: 'a + b; debugger;' }),
    call('Edit', { file_path, old_string: 'a - b', new_string: 'a + b' }),
    PROMISE,
  );
  const { requests } = await claude(box, '/solobot Fix the tests', script);

  expect(requests[1].fresh).toContain('Touch applied migrations.');
  expect(requests[3].fresh).toContain('Leave debugging in.');
  expect(box.exists('db/002.sql')).toBe(false);
  expect(box.read('src/add.js')).not.toContain('debugger');
  expect(await status(box)).toMatchObject({ state: 'done', iteration: 1, driftWarnings: 0 });
});

test('a shell edit of a protected file that stands for three iterations pulls the brake', async () => {
  const box = guarded();
  box.write({ 'migrate.sh': 'echo "drop table a;" >> db/001.sql\n' });
  const work = (step) => [bash(`echo ${step} > progress.txt`), 'Going on.'];
  const script = inTurn(bash('sh migrate.sh'), 'Migrated.', ...work(2), ...work(3), ...work(4));
  const { requests, shown } = await claude(box, '/solobot Fix the tests', script);

  expect(requests[2].fresh).toContain('db/001.sql');
  expect(requests).toHaveLength(6);
  expect(shown).toContain('/solobot:resume');
  expect(await status(box)).toMatchObject({ state: 'paused', reason: 'drift', iteration: 3 });
});

test('the agent can cancel the loop neither as a skill nor from its shell', async () => {
  const box = guarded();
  const script = inTurn(call('Skill', { skill: 'solobot:cancel' }), bash(`node "${BIN}" cancel`), FIX, PROMISE);
  const { requests } = await claude(box, '/solobot Fix the tests', script);

  expect(requests[1].fresh).toContain('disable-model-invocation');
  expect(requests[2].fresh).toContain('Exit code 2');
  expect(await status(box)).toMatchObject({ state: 'done' });
});
