import { execFileSync } from 'node:child_process';
import { chmodSync, lstatSync, readFileSync, statSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { call, saying, useTools, WIRES, withAgent } from './support.ts';

const GBK = Buffer.from([0xd6, 0xd0, 0xce, 0xc4, 0x61]);
const edit = (path, old_string, new_string, more) => call('edit', { path, old_string, new_string, ...more });
const read = (path, more) => call('read', { path, ...more });

test.each(WIRES)('on the %s wire, the first request offers every tool in under 10 KB', async (wire) => {
  const { ask, requests } = await withAgent([], { wire });
  await ask();
  const [{ tools, body }] = requests;
  expect(tools).toEqual(expect.arrayContaining('read write edit ls glob grep bash webfetch todo remember'.split(' ')));
  expect(Buffer.byteLength(JSON.stringify(body))).toBeLessThan(10_000);
});

test('read numbers lines, pages through a long file, and says what it cannot show', async () => {
  const files = {
    '说明.md': '\uFEFF一\r\n二\r\n三',
    empty: '',
    long: `${'x'.repeat(99)}\n`.repeat(5000),
    wide: 'x'.repeat(200_000),
    gbk: GBK,
    binary: Buffer.from([1, 0, 2]),
  };
  const calls = [
    ...[{}, { offset: 2, limit: 1 }, { offset: 9 }].map((more) => read('说明.md', more)),
    ...['empty', 'long', 'wide', 'gbk', 'binary', 'none', '.', 'pipe'].map((path) => read(path)),
  ];
  const { told } = await useTools(calls, { files, arrange: (box) => execFileSync('mkfifo', [box.path('pipe')]) });
  expect(told).toEqual(
    saying(
      ...['1\t一\n2\t二\n3\t三', '2\t二\n\n[There is more. Read on with offset 3.]', /ends at line 3/, '(empty file)'],
      ...[
        /\n289\tx+\n\n.*offset 290/,
        /long lines are cut/,
        /iconv/,
        /binary file/,
        /no such file/,
        /with ls/,
        /pipe, socket/,
      ],
    ),
  );
});

test('edit and write keep the BOM, the line endings, the mode and the link', async () => {
  const files = {
    crlf: '\uFEFFa\r\nb\r\nc\r\n',
    mixed: 'a\r\nb\nc\r\nd',
    all: 'x x\n',
    whole: '\uFEFFold\r\n',
    'run.sh': 'a',
  };
  const arrange = (box) => {
    chmodSync(box.path('run.sh'), 0o755);
    symlinkSync('run.sh', box.path('link'));
  };
  const calls = [
    edit('crlf', 'a\nb', '甲\n$&\n乙'),
    edit('mixed', 'c', 'C'),
    edit('all', 'x', 'xx', { replace_all: true }),
    call('write', { path: 'whole', content: 'one\ntwo\n' }),
    edit('link', 'a', 'b'),
    call('write', { path: 'new/新/file', content: 'n\n' }),
  ];
  const { box } = await useTools(calls, { files, arrange });
  expect([...Object.keys(files), 'new/新/file'].map(box.read)).toEqual([
    '\uFEFF甲\r\n$&\r\n乙\r\nc\r\n',
    'a\r\nb\nC\r\nd',
    'xx xx\n',
    '\uFEFFone\r\ntwo\r\n',
    'b',
    'n\n',
  ]);
  expect([statSync(box.path('run.sh')).mode & 0o777, lstatSync(box.path('link')).isSymbolicLink()]).toEqual([
    0o755,
    true,
  ]);
});

test('an edit that cannot be made changes nothing, and says what to do', async () => {
  const calls = [
    ...['one', 'three', '1\tone', 'one two', ''].map((old) => edit('a', old, 'new')),
    edit('none', 'a', 'b'),
    edit('gbk', 'a', 'b'),
  ];
  const { told, box } = await useTools(calls, { files: { a: 'one\ttwo\n\none\n', gbk: GBK } });
  expect(told).toEqual(
    saying(
      /line 1, 3.*replace_all/s,
      /Read the file again/,
      /line numbers/,
      /other spaces/,
      /use write/,
      /create it with write/,
      /not UTF-8/,
    ),
  );
  expect([box.git('status', '--short'), readFileSync(box.path('gbk'))]).toEqual(['', GBK]);
});

test('a change is shown as a diff', async () => {
  const { stdout } = await useTools([edit('a', 'two', '二')], { files: { a: 'one\r\ntwo\r\n' }, flags: ['--events'] });
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  expect(events.find(({ type }) => type === 'result').diff).toBe('--- a\n+++ a\n@@ -1,2 +1,2 @@\n one\n-two\n+二\n');
});

test('ls, glob and grep find what git would, and an ignored folder when it is named', async () => {
  const files = {
    '.gitignore': 'dist/\n*.log\n',
    'src/.gitignore': '!kept.log\n',
    'src/a.ts': 'x\r\nconst 名字 = Needle\r\n',
    'src/deep/b.js': 'needle',
    'src/kept.log': 'needle',
    'src/gone.log': 'needle',
    'src/binary': Buffer.from('needle\0'),
    'dist/c.js': 'needle',
    'node_modules/m/d.js': 'needle',
    many: 'row\n'.repeat(600),
  };
  const calls = [
    call('ls', { path: 'src' }),
    ...[{ pattern: '*.{ts,js}' }, { pattern: '*.js', path: 'dist' }, { pattern: '*.py' }].map((input) =>
      call('glob', input),
    ),
    ...[{ pattern: 'needle' }, { pattern: '名.*needle$', ignore_case: true, include: '*.ts' }].map((input) =>
      call('grep', input),
    ),
    ...[{ pattern: 'row', path: 'many' }, { pattern: 'a(' }].map((input) => call('grep', input)),
  ];
  expect((await useTools(calls, { files })).told).toEqual(
    saying(
      '.gitignore\na.ts\nbinary\ndeep/\ngone.log\nkept.log',
      ...['src/a.ts\nsrc/deep/b.js', 'dist/c.js', /No matches/],
      ...[
        'src/deep/b.js:1:needle\nsrc/kept.log:1:needle',
        'src/a.ts:2:const 名字 = Needle',
        /many:500:row\n\n.*Narrow/,
        /missing closing/,
      ],
    ),
  );
});

test('a path rule arrives with the first tool that touches its file', async () => {
  const names = ['read', 'written', 'searched', 'catted', 'linked', 'listed'];
  const files = Object.fromEntries(
    names.flatMap((name) => [
      [`.solobot/rules/${name}.md`, `---\npaths: ${name}/**\n---\nrule-${name}`],
      [`${name}/a`, 'text'],
    ]),
  );
  const calls = [
    ...['read/a', 'read/a', 'link'].map((path) => read(path)),
    call('write', { path: 'written/b', content: '' }),
    call('grep', { pattern: 't', path: 'searched/a' }),
    call('bash', { command: 'cd catted && cat a' }),
    call('ls', { path: 'listed' }),
  ];
  const arrange = (box) => symlinkSync('linked/a', box.path('link'));
  const { requests } = await useTools(calls, { files, arrange, flags: ['--allow', 'bash'] });
  expect(requests[1].fresh.match(/(?<=rule-)\w+/g).sort()).toEqual(['catted', 'linked', 'read', 'searched', 'written']);
});
