import { readFileSync, symlinkSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import { expect, inject, test } from 'vitest';
import { REPO, sandbox } from '../support/sandbox.ts';

const FILES = {
  'SOLOBOT.md': 'Prices are whole cents.\n',
  '.solobot/rules/api.md': '---\npaths: src/api/**\n---\nValidate every input.\n',
  '.solobot/planmem/invariants.md': '## Must Not\n\n- Touch migrations. `protect: db/**`\n',
  'db/1.sql': 'create\n',
};

/** A project, and beside it a folder of programs that have the package installed. */
function consumer(files = FILES) {
  const box = sandbox(files);
  symlinkSync(join(inject('installed').consumer, 'node_modules'), join(box.base, 'node_modules'));
  const node = (name, source, options) => {
    box.write({ [`../${name}`]: source });
    return box.start(process.execPath, [`${box.base}/${name}`], options).ended;
  };
  /** The value of an expression or, if it rejects, the error's diagnostics. */
  async function evaluate(expression, options) {
    const source = `import { check, context, handle } from 'solobot';
      console.log(JSON.stringify(await Promise.resolve(${expression}).catch((error) => error.diagnostics)));`;
    const { stdout, stderr } = await node('use.mjs', source, options);
    expect(stderr).toBe('');
    return JSON.parse(stdout);
  }
  return { box, node, evaluate };
}

test('require gives three functions, and nothing else can be reached', async () => {
  const source = `const solobot = require('solobot');
    solobot.context().then(({ text }) => console.log(JSON.stringify([Object.keys(solobot).sort(), text])));`;
  const { stdout } = await consumer().node('use.cjs', source);
  expect(JSON.parse(stdout)).toEqual([['check', 'context', 'handle'], expect.stringContaining('whole cents')]);
  const { resolve } = createRequire(join(inject('installed').consumer, 'use.cjs'));
  expect(() => resolve('solobot/dist/agent.cjs')).toThrow(/not defined by "exports"/);
});

test('context and check give what the commands give', async () => {
  const { box, evaluate } = consumer();
  box.write({ 'src/index.ts': '' });
  const context = await evaluate(`context('api/a.ts', { cwd: 'project/src' })`, { cwd: '..' });
  expect(context.text).toContain('Validate every input.');
  expect({ ...context, exit: 0 }).toEqual(await box.json(['context', 'src/api/a.ts']));

  expect(await evaluate('check()')).toMatchObject({ passed: true, checks: 1, findings: [] });
  box.write({ 'db/1.sql': 'drop\n' });
  box.commit();
  const { passed, ...document } = await evaluate(`check({ since: 'HEAD^' })`);
  expect([passed, document.findings]).toMatchObject([false, [{ code: 'protect', file: 'db/1.sql' }]]);
  expect({ ...document, exit: 1 }).toEqual(await box.json(['check', '--since', 'HEAD^']));
});

test("check runs a plan's command only with trust", async () => {
  const { box, evaluate } = consumer({ '.solobot/planmem/invariants.md': '## Must Have\n\n- It. `run: touch ran`\n' });
  expect([await evaluate('check()'), box.exists('ran')]).toMatchObject([[{ code: 'untrusted' }], false]);
  expect([await evaluate('check({ trust: true })'), box.exists('ran')]).toMatchObject([{ passed: true }, true]);
});

test('handle gives the memory, and a rule once, before the first write', async () => {
  const { evaluate } = consumer();
  const send = (event) => evaluate(`handle(${JSON.stringify(event)}, { session: 'one' })`);
  const write = { type: 'tool', edits: [{ path: 'src/api/a.ts', content: '' }] };
  expect((await send({ type: 'start' })).context).toContain('whole cents');
  expect((await send(write)).deny).toContain('Validate every input.');
  await send({ type: 'tools-done', calls: 1 });
  expect(await send(write)).toEqual({});
  await send({ type: 'start', reason: 'compact' });
  expect((await send({ type: 'tool', reads: ['src/api/a.ts'] })).context).toContain('Validate every input.');
});

test("handle holds a conversation to the rules' checks", async () => {
  const { box, evaluate } = consumer({
    'AGENTS.md': '- Made. `protect: gen/**`\n- Ours. `never-run: git tag`\n',
    'gen/a': '',
  });
  const send = (event) => evaluate(`handle(${JSON.stringify(event)}, { session: 'one' })`);
  await send({ type: 'prompt', text: 'Work' });
  expect(await send({ type: 'tool', writes: ['gen/a'] })).toEqual({ deny: expect.stringContaining('Made.') });
  expect(await send({ type: 'tool', command: 'cd gen; rm a' })).toEqual({ deny: expect.stringContaining('Made.') });
  expect(await send({ type: 'tool', command: 'git tag a', canAsk: true })).toEqual({
    ask: expect.stringContaining('Ours.'),
  });
  expect(await send({ type: 'tool', command: 'make' })).toEqual({});
  box.write({ 'gen/a': 'changed' });
  expect((await send({ type: 'stop', message: 'Done.' })).continue).toContain('Made.');
  expect(await send({ type: 'stop', message: 'It stays.' })).toEqual({ notice: expect.stringContaining('gen/a') });
});

test("as a loop's agent, a program is refused an edit that breaks the plan", async () => {
  const { box } = consumer();
  box.write({
    '../agent.mjs': `import { writeFileSync } from 'node:fs';
      import { handle } from 'solobot';
      const edits = [{ path: 'db/1.sql', replacements: [{ before: 'create', after: 'drop' }] }];
      writeFileSync('../denied', (await handle({ type: 'tool', edits }, { session: 'one' })).deny);`,
  });
  await box.cli(['run', 'Work', '--max', '1', '--agent-cmd', 'node ../agent.mjs']);
  expect(box.read('../denied')).toContain('Touch migrations.');
});

test.each([
  [`context([7])`, 'usage', /^paths\.0: /],
  [`context('a', { cwd: 'nowhere' })`, 'no-folder', /no such folder/],
  [`check({ from: 'main' })`, 'usage', /"from"/],
  [`handle({ type: 'start' })`, 'usage', /^options: /],
  [`handle({ type: 'begin' }, { session: 'one' })`, 'usage', /^event\.type: /],
  [`handle({ type: 'tool', edits: [{ path: 'a' }] }, { session: 'one' })`, 'usage', /content or replacements/],
])('%s rejects with the cause', async (expression, code, message) => {
  expect(await consumer().evaluate(expression)).toMatchObject([{ code, message: expect.stringMatching(message) }]);
});

test.each(['nodenext', 'preserve'])(
  "the manual's examples compile as module %s, and misuse does not",
  async (module) => {
    const { box } = consumer();
    const manual = readFileSync(join(REPO, 'docs/library.md'), 'utf8');
    const misuse = `import { check, handle } from 'solobot';
    // @ts-expect-error
    void handle({ type: 'begin' }, { session: 'one' });
    // @ts-expect-error
    void check().then(({ passed }): string => passed);`;
    box.write({
      '../manual.mts': [...manual.matchAll(/```ts\n(.*?)```/gs)].map(([, code]) => code).join(''),
      '../misuse.mts': misuse,
      '../misuse.cts': misuse,
      '../tsconfig.json': { compilerOptions: { module, target: 'es2022', strict: true, noEmit: true, types: [] } },
    });
    expect(box.read('../manual.mts')).toContain("from 'solobot'");
    const tsc = box.start(join(REPO, 'node_modules/.bin/tsc'), [], { cwd: '..' });
    expect(await tsc.ended).toMatchObject({ code: 0, stdout: '' });
  },
);
