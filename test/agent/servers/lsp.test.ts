import { expect, test } from 'vitest';
import { call, WIRES, withAgent } from '../support.ts';
import { PUSHING, TYPESCRIPT } from './support.ts';

const files = {
  'tsconfig.json': { compilerOptions: { strict: true, types: [] } },
  '价格 表.ts': '\uFEFF// Prices\r\nexport const total = (n: number) => n * 2;\r\n',
  'main.ts': "import { total } from './价格 表';\nexport const subtotal = '😀'.length + total(1);\n",
};
const withServers = (replies, lspServers, options = {}) =>
  withAgent(replies, { ...options, files, settings: { lspServers } });
const write = (path, content) => call('write', { path, content });
const lsp = (action, path, symbol, line) => call('lsp', { action, path, symbol, line });

test.each(WIRES)("an edit's result holds its type errors until they are fixed, on the %s wire", async (wire) => {
  const using = (argument) => write('new.ts', `import { total } from './价格 表';\ntotal(${argument});\n`);
  const { ask, results } = await withServers(
    [using('"1"'), using('1'), lsp('diagnostics', 'new.ts')],
    { ts: TYPESCRIPT },
    { wire },
  );
  expect((await ask()).code).toBe(0);
  const [broken, fixed, asked] = results();
  expect(broken).toContain("new.ts:2:7 error: Argument of type 'string' is not assignable");
  expect(fixed).not.toMatch(/language server|error/);
  expect(asked).toBe('No problems.');
});

test('definitions and references are found by name, and a wrong question says what to do', async () => {
  const { ask, box, results } = await withServers(
    [
      lsp('definition', 'main.ts', 'total', 2),
      lsp('references', '价格 表.ts', 'total'),
      lsp('definition', 'main.ts', 'subtotal', 1),
      lsp('diagnostics', 'tsconfig.json'),
      lsp('diagnostics', '../outside.ts'),
    ],
    { ts: TYPESCRIPT },
  );
  box.write({ '../outside.ts': 'export {};' });
  await ask();
  const [definition, references, ...refusals] = results();
  expect(definition).toBe('价格 表.ts:2: export const total = (n: number) => n * 2;');
  expect(references.match(/^.+?:\d/gm).sort()).toEqual(['main.ts:1', 'main.ts:2', '价格 表.ts:2']);
  expect(refusals).toEqual(
    ['is not on line 1, which reads: import', 'They read .ts', 'outside the project'].map((said) =>
      expect.stringContaining(said),
    ),
  );
});

test.each([
  ['has been asked about', [lsp('diagnostics', '价格 表.ts')]],
  ['has only been imported', []],
])('a change by the shell is seen, in a file that %s', async (_, before) => {
  const check = lsp('diagnostics', 'main.ts');
  const change = call('bash', { command: "echo 'export const sum = 1;' > '价格 表.ts'" });
  const { ask, results } = await withServers([...before, check, change, check], { ts: TYPESCRIPT });
  await ask('Work', '--allow', 'bash');
  expect(results().at(-3)).toBe('No problems.');
  expect(results().at(-1)).toContain("has no exported member 'total'");
});

test('a package that the shell installs ends the error about it', async () => {
  const command = "mkdir -p node_modules/left && echo 'export const pad: 1;' > node_modules/left/index.d.ts";
  const replies = [
    write('new.ts', "export { pad } from 'left';"),
    call('bash', { command }),
    lsp('diagnostics', 'new.ts'),
  ];
  const { ask, results } = await withServers(replies, { ts: TYPESCRIPT });
  await ask('Work', '--allow', 'bash');
  expect(results()[0]).toContain("Cannot find module 'left'");
  expect(results()[2]).toBe('No problems.');
});

test('pushed diagnostics arrive, a crashed server starts again, and a missing one is reported once', async () => {
  const replies = ['a\nb TODO', 'fine', 'CRASH', 'TODO'].map((content) => write('a.txt', content));
  const { ask, box, results } = await withServers(replies, {
    missing: { command: ['no-such-program'], extensions: ['txt'] },
    lint: PUSHING,
    unused: { command: ['touch', 'started'], extensions: ['.py'] },
    aimless: { command: ['touch', 'started'] },
  });
  const { code, stderr } = await ask();
  expect(code).toBe(0);
  expect(results().map((text) => text.match(/a\.txt:\d.*/)?.[0])).toEqual([
    'a.txt:2:3 warning: Avoid TODO',
    undefined,
    undefined,
    'a.txt:1:1 warning: Avoid TODO',
  ]);
  expect(stderr.match(/"missing" cannot be started/g)).toHaveLength(1);
  expect(stderr).toContain('"lint" exited with code 7');
  expect(stderr).toContain('"aimless" has no "extensions"');
  expect(box.exists('started')).toBe(false);
});
