import { rmSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { PROMISE, runLoop } from '../../support/agent.ts';
import { REPO, sandbox } from '../../support/sandbox.ts';
import { handedOut, schemaTracking, tick } from '../../support/specs.ts';

const OPENSPEC = join(REPO, 'test/plan/specs/openspec/node_modules/@fission-ai/openspec/bin/openspec.js');
const CHANGE = 'openspec/changes/export';
const OWN = 'openspec/schemas/lean/schema.yaml';
const USERS = '~/.local/share/openspec/schemas/lean/schema.yaml';

/** A change that OpenSpec itself has created, and the ways to ask both programs about it. */
async function change(schemas, flags, files, variables = (_box) => ({})) {
  const box = sandbox();
  Object.assign(box.env, variables(box));
  async function openspec(...args) {
    const env = { OPENSPEC_TELEMETRY: '0', DO_NOT_TRACK: '1', CI: 'true' };
    const { code, stdout, stderr } = await box.start(process.execPath, [OPENSPEC, ...args], { env }).ended;
    expect(code, stderr + stdout).toBe(0);
    return stdout;
  }
  box.write({ 'openspec/config.yaml': 'schema: spec-driven\n', ...schemas });
  await openspec('new', 'change', 'export', ...flags);
  box.write(Object.fromEntries(Object.entries(files).map(([file, text]) => [`${CHANGE}/${file}`, text])));
  return {
    box,
    apply: async () => JSON.parse(await openspec('instructions', 'apply', '--change', 'export', '--json')),
    async sameCount() {
      const [{ completedTasks: done, totalTasks: total }] = JSON.parse(await openspec('list', '--json')).changes;
      expect((await box.json(['specs'])).specs).toEqual([{ kind: 'openspec', name: 'export', done, total }]);
      return [done, total];
    },
  };
}

const FILES = {
  'brief.md': '## Intent\nAnalysts want a file.\n',
  'tasks.md': '- [x] 1.1 Plan\n- [ ] 1.2 Encode\n',
  'plan.md': '- [ ] 2.1 Quote\n- [ ] 2.2 Stream\n- [x] 2.3 Name\n',
  'api/tasks.md': '- [ ] 3.1 Route\n',
  '.drafts/tasks.md': '- [ ] 4.1 Hidden\n',
};
const LEAN = ['--schema', 'lean'];

test.each([
  ['the stock schema', {}, [], ['1.2']],
  ['another file', { [OWN]: schemaTracking('plan.md') }, LEAN, ['2.1', '2.2']],
  ['a glob', { [OWN]: schemaTracking('**/tasks.md') }, LEAN, ['3.1', '1.2']],
  ['alternatives', { [OWN]: schemaTracking('@(plan|tasks).md') }, LEAN, ['2.1', '2.2', '1.2']],
  ["the user's schema", { [USERS]: schemaTracking('plan.md') }, LEAN, ['2.1', '2.2']],
  [
    "the project's over the user's",
    { [USERS]: schemaTracking('plan.md'), [OWN]: schemaTracking('api/*.md') },
    LEAN,
    ['3.1'],
  ],
  [
    'a fork of the stock schema',
    { 'openspec/schemas/spec-driven/schema.yaml': schemaTracking('api/tasks.md') },
    [],
    ['3.1'],
  ],
])('with %s, a loop hands out what OpenSpec does, in its order', async (_, schemas, flags, numbers) => {
  const { box, apply, sameCount } = await change(schemas, flags, FILES);
  const open = (await apply()).tasks.filter(({ done }) => !done).map(({ description }) => description);
  expect(open.map((text) => text.split(' ')[0])).toEqual(numbers);
  await sameCount();

  const steps = numbers.map((number) => {
    const [file] = Object.entries(FILES).find(([, text]) => text.includes(number));
    return { write: { [`${number}.md`]: 'Done.' }, sh: tick(`${CHANGE}/${file}`, number), say: PROMISE };
  });
  const loop = await runLoop(box, steps, ['--max', '4'], ['openspec', 'export']);
  expect(handedOut(loop)).toEqual(open);
  expect(loop.state).toBe('done');
  expect((await apply()).state).toBe('all_done');
});

test("the config's schema counts for a change that names none, and XDG_DATA_HOME moves the user's", async () => {
  const schemas = {
    'openspec/config.yaml': 'schema: lean\n',
    '~/data/openspec/schemas/lean/schema.yaml': schemaTracking('plan.md'),
  };
  const { box, sameCount } = await change(schemas, [], FILES, ({ path }) => ({ XDG_DATA_HOME: path('~/data') }));
  rmSync(box.path(`${CHANGE}/.openspec.yaml`));
  expect(await sameCount()).toEqual([1, 3]);
  box.write({ [`${CHANGE}/.openspec.yaml`]: 'schema: spec-driven\n' });
  expect(await sameCount()).toEqual([1, 2]);
});

test('with no apply block, the artifact "tasks" is tracked', async () => {
  const schema = schemaTracking('plan.md').replace(/apply:[\s\S]*/, '');
  expect(await (await change({ [OWN]: schema }, LEAN, FILES)).sameCount()).toEqual([1, 3]);
});

test('every spelling of a box counts as in OpenSpec, and the samples that it counts bring a warning', async () => {
  const boxes = [
    '[ ]',
    '[x]',
    '[X]',
    '[]',
    '[ x ]',
    '[~]',
    '[P]',
    '[1]',
    '[WIP]',
    '[a](url)',
    '[x][ref]',
    '[ ](url)',
    '[✓]',
    '[🚧]',
  ];
  const bullets = ['- ', '*', '  + ', '1. ', '2) ', '\u00a0- ', '1234567890. ', '> - ', ''];
  const lines = bullets.flatMap((bullet) => boxes.map((each) => `${bullet}${each} Task`));
  const text = ['```', '- [ ] Sample', '```', '<!--', '- [ ] Old', '-->', '- [ ]', ...lines].join('\r\n');
  const { box, sameCount } = await change({}, [], { 'tasks.md': `\uFEFF${text}` });
  expect(await sameCount()).toEqual([18, 63]);
  expect((await box.json(['specs'])).diagnostics).toContainEqual(
    expect.objectContaining({ code: 'counted-as-task', line: 2 }),
  );
  box.write({ [`${CHANGE}/tasks.md`]: '- [🚧] 1.1 Encode\n' });
  expect((await box.json(['specs'])).diagnostics).toMatchObject([{ code: 'not-a-task', line: 1 }]);
});
