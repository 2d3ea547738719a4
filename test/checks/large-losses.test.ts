import { renameSync, rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { largeLosses } from '../../src/checks/large-losses.ts';
import { stateFile } from '../../src/workspace/paths.ts';
import { stored } from '../checkpoints/support.ts';

const range = (length: number, from = 0) => Array.from({ length }, (_, at) => from + at);
const source = (lines: number, from = 0) =>
  range(lines, from)
    .map((n) => `export const value${n} = compute('name${n}', ${n});\n`)
    .join('');
const pages = (amount: number, folder = 'docs') =>
  Object.fromEntries(range(amount).map((n) => [`${folder}/page${n}.md`, `# Page ${n}\n\nAll about ${folder} ${n}.\n`]));

/** The warnings, as `file: message`, that a change to these files draws. */
async function drawn(files, change, skip = (_path: string) => false) {
  const box = stored(files, { git: false });
  const before = await box.snap();
  change(box);
  const findings = await largeLosses(box.workspace, before, await box.snap(), skip);
  for (const finding of findings) {
    expect(finding).toMatchObject({
      severity: 'warning',
      code: 'large-loss',
      fix: expect.stringContaining('Put back'),
    });
  }
  return findings.map(({ file, message }) => `${file}: ${message}`);
}

describe('a large loss', () => {
  it.each([
    ['src/big.js', source(800)],
    ['说明.txt', range(800).reduce((text, n) => `${text}第${n}条，不得删除。\r\n`, '')],
    ['data.csv', range(800).reduce((text, n) => `${text}${n}\n`, '')],
  ])('is %s cut to one line', async (path, text) => {
    expect(await drawn({ [path]: text }, (box) => box.write({ [path]: '// rest unchanged\n' }))).toEqual([
      `${path}: The file was cut from 800 lines to 1 line.`,
    ]);
  });

  it('is one deleted large file, text or binary, though other code was written', async () => {
    const files = { 'big.js': source(800), 'shop.db': '\0'.repeat(300_000) };
    const change = (box) => {
      for (const path of Object.keys(files)) box.remove(path);
      box.write({ 'other.js': source(800, 1000) });
    };
    expect(await drawn(files, change)).toEqual([
      'big.js: The file was deleted, with its 800 lines.',
      'shop.db: The file was deleted, with its 300000 bytes.',
    ]);
  });

  it('is a removed folder, named once', async () => {
    const files = { ...pages(30), 'docs/api/all.md': source(800), 'stray.txt': 'x\n' };
    const change = (box) => {
      box.remove('docs');
      box.remove('stray.txt');
    };
    expect(await drawn(files, change)).toEqual([
      'docs/: 31 files were deleted, with 890 lines: docs/api/all.md, docs/page0.md, docs/page1.md and 28 more.',
    ]);
  });

  it('is many files emptied or deleted across folders', async () => {
    const change = (box) => {
      box.remove('a');
      for (const path of Object.keys(pages(15, 'b'))) box.write({ [path]: '' });
    };
    expect(await drawn({ ...pages(15, 'a'), ...pages(15, 'b') }, change)).toEqual([
      expect.stringMatching(/^null: 30 files were deleted or gutted, with 90 lines: /),
    ]);
  });

  it('is not hidden by an edit to a file that said the same all along', async () => {
    const files = { 'a.js': source(800), 'b.js': source(900) };
    const change = (box) => box.write({ 'a.js': '\n', 'b.js': source(901) });
    expect(await drawn(files, change)).toEqual(['a.js: The file was cut from 800 lines to 1 line.']);
  });

  it('is found among more changes than fit in memory at once', async () => {
    const files = Object.fromEntries(range(3).map((n) => [`data/${n}.bin`, `\0${n}`.repeat(6_000_000)]));
    expect(await drawn(files, (box) => box.remove('data'))).toHaveLength(3);
  });
});

describe('no loss', () => {
  const big = { 'src/big.js': source(800) };
  const split = Object.fromEntries(range(8).map((n) => [`src/part${n}.js`, source(100, n * 100)]));
  const rewrapped = (text: string) => text.replaceAll("('", '(\n\t"').replaceAll("', ", '",\n\t');

  it.each([
    ['a moved file', big, (box) => renameSync(box.path('src/big.js'), box.path('big.ts'))],
    ['a moved folder', pages(31), (box) => renameSync(box.path('docs'), box.path('manual'))],
    ['a split file', big, (box) => box.write({ ...split, 'src/big.js': "export * from './part0.js';\n" })],
    [
      'code that was moved into another file and reformatted',
      { ...big, 'all.js': source(900, 1000) },
      (box) => {
        box.remove('src');
        box.write({ 'all.js': source(900, 1000) + rewrapped(source(800)) });
      },
    ],
    [
      'pages joined into one',
      pages(31),
      (box) => {
        box.remove('docs');
        box.write({ 'manual.md': Object.values(pages(31)).join('') });
      },
    ],
    [
      'JSON put on one line',
      { 'a.json': JSON.stringify(range(800), null, 8) },
      (box) => box.write({ 'a.json': JSON.stringify(range(800)) }),
    ],
    ['a trimmed file', big, (box) => box.write({ 'src/big.js': source(500) })],
    ['a few small files deleted', { ...pages(5), 'docs/old.js': source(60) }, (box) => box.remove('docs')],
    ['a file that has outgrown the checkpoints', big, (box) => box.oversize('src/big.js')],
  ])('is %s', async (_, files, change) => {
    expect(await drawn(files, change)).toEqual([]);
  });

  it('is a lockfile or a generated file', async () => {
    const names = ['package-lock.json', 'pnpm-lock.yaml', 'Cargo.lock', 'go.sum', 'app.min.js', 'dist/app.js'];
    const files = {
      ...Object.fromEntries(names.map((name) => [`x/${name}`, source(800)])),
      'x/api.go': `// Code generated by stringer. DO NOT EDIT.\n${source(800)}`,
    };
    expect(await drawn(files, (box) => box.remove('x'))).toEqual([]);
  });

  it('is a path that the caller skips', async () => {
    const skip = (path: string) => path === 'src/big.js';
    expect(await drawn(big, (box) => box.remove('src'), skip)).toEqual([]);
  });
});

it('asks git nothing more when files were only added', async () => {
  const box = stored({ a: '1' }, { git: false });
  const before = await box.snap();
  box.write({ b: '2' });
  const after = await box.snap();
  await box.store.changes(before, after);
  // Without these, any git process would fail.
  rmSync(stateFile(box.workspace, 'checkpoints', 'objects'), { recursive: true });
  expect(await largeLosses(box.workspace, before, after, () => false)).toEqual([]);
});
