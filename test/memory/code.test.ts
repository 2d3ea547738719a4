import { rmSync, symlinkSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { refreshCode, writeCode } from '../../src/memory/code.ts';
import { mergeLines } from '../../src/memory/code-merge.ts';
import { readStamp, withoutStamp } from '../../src/memory/code-stamp.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';

const FILE = '.solobot/CODE.md';
const manifest = { scripts: { build: 'tsc', test: 'jest' } };

function project(files = {}) {
  const box = sandbox({ 'package.json': manifest, ...files }, { git: false });
  const workspace = openWorkspace(box.system);
  return {
    ...box,
    code: () => writeCode(workspace, { mayAdopt: true }),
    refresh: () => refreshCode(workspace),
    edit: (change) => box.write({ [FILE]: change(box.read(FILE)) }),
  };
}

test('code writes the file once, and names a manifest that it cannot read', async () => {
  const box = project({ 'web/package.json': '{' });
  expect(await box.json(['code'])).toMatchObject({
    exit: 0,
    path: FILE,
    change: 'created',
    diagnostics: [{ code: 'bad-manifest', file: 'web/package.json' }],
  });
  expect(withoutStamp(box.read(FILE))).toMatch(/^# Build.*\n- Test: `npm test`\n.*## Guidelines\n.*add it to/s);
  expect((await box.json(['code'])).change).toBe('unchanged');
});

test('a refresh gives what a first run would', () => {
  const box = project({ 'api/go.mod': 'go 1.22' });
  box.code();
  rmSync(box.path('api'), { recursive: true });
  box.write({ 'package.json': { scripts: { test: 'x', lint: 'x' } }, 'pnpm-lock.yaml': '', 'cli/Cargo.toml': '' });
  box.refresh();
  const refreshed = box.read(FILE);
  rmSync(box.path(FILE));
  box.code();
  expect(refreshed).toBe(box.read(FILE));
});

test('additions, corrections, the BOM and CRLF survive a refresh, each in its place', () => {
  const box = project({ 'api/go.mod': '' });
  box.code();
  box.edit((text) =>
    `\uFEFF先读我\n${text}\n\`\`\`\n- Build: \`npm run build\`\n\`\`\`\n`
      .replace('`npm test`\n', '$&  - 需要 Docker\n')
      .replace('`npm install`', '`npm ci`')
      .replace(/- Build: `npm run build`\n/, '')
      .replace('(Go)\n', '$&Needs a proxy.\n')
      .replaceAll('\n', '\r\n'),
  );
  rmSync(box.path('api'), { recursive: true });
  box.write({ 'package.json': { scripts: { test: 'jest' } }, 'yarn.lock': '' });
  box.refresh();
  const text = box.read(FILE);
  expect(text).toMatch(/^\uFEFF先读我\r\n/);
  expect(text).not.toMatch(/[^\r]\n|go test|`npm test`/);
  const kept = [
    '`yarn test`\r\n  - 需要 Docker',
    '`npm ci`',
    '(Go)\r\nNeeds a proxy.',
    '```\r\n- Build: `npm run build`',
  ];
  for (const part of kept) expect(text).toContain(part);
});

test('a line that someone removed stays away', () => {
  const box = project();
  box.code();
  box.edit((text) => text.replace(/- Read a file.*\n/, ''));
  expect(box.code().change).toBe('unchanged');
});

test('whatever is added wherever, no refresh loses or reorders it', () => {
  const pool = ['## A', '- Test: `a`', '- Test: `b`', '- Script: `c`', '## B', '- Test: `d`', '- Script: `e`'];
  const fresh = fc.subarray(pool).map((lines) => ['# Title', ...lines]);
  const shape = fc.constantFrom('- Test: `mine N`', '  - mine N', '## mine N', 'mine N', '```mine N\n```');
  const round = fc.tuple(fc.array(fc.tuple(fc.nat(), shape), { maxLength: 4 }), fresh);
  const mine = (text) => text.split('\n').filter((line) => line.includes('mine'));
  const property = fc.property(fresh, fc.array(round, { maxLength: 4 }), (first, rounds) => {
    let text = mergeLines('<!-- solobot:code none -->\n', first, 'm');
    for (const [additions, lines] of rounds) {
      for (const [at, line] of additions) {
        const rows = text.split(/\n(?!```$)/m);
        text = rows.toSpliced(at % (rows.length + 1), 0, line.replace('N', at)).join('\n');
      }
      const after = mergeLines(text, lines, 'm');
      expect(mine(after)).toEqual(mine(text));
      const bullets = (all) => all.filter((line) => pool.includes(line) && line.startsWith('-')).sort();
      expect(bullets(after.split('\n'))).toEqual(bullets(lines));
      expect(mergeLines(after, lines, 'm')).toBe(after);
      text = after;
    }
  });
  fc.assert(property, { seed: 1, numRuns: 300 });
});

test('a refresh creates nothing, and writes only when a manifest has changed a command', () => {
  const box = project({ 'pytest.ini': '' });
  box.refresh();
  expect(box.exists('.solobot')).toBe(false);
  box.code();
  const before = box.read(FILE);
  box.write({ '.venv/pyvenv.cfg': '' });
  box.refresh();
  expect(box.read(FILE)).toBe(before);
  rmSync(box.path('.venv'), { recursive: true });
  box.write({ 'package.json': { ...manifest, version: '2.0.0' } });
  box.refresh();
  expect(box.read(FILE)).toBe(before);
});

test("SolonCode's file is left alone until the user runs code, and then loses nothing", async () => {
  const file = '.soloncode/CODE.md';
  const theirs = '## 构建与测试指令\n\n- Test: `npm test`\n\n## Guidelines\n\n- 先读后改';
  const box = project({ [file]: theirs });
  box.refresh();
  expect((await box.cli(['code'], { env: { SOLOBOT_RUN: 'run' } })).code).toBe(2);
  expect(box.read(file)).toBe(theirs);
  expect(await box.json(['code'])).toMatchObject({
    path: file,
    change: 'appended',
    diagnostics: [{ code: 'shared-file' }],
  });
  box.write({ 'yarn.lock': '' });
  box.refresh();
  expect(box.read(file).startsWith(`${theirs}\n\n`)).toBe(true);
  expect([box.read(file).includes('`yarn test`'), box.exists('.solobot')]).toEqual([true, false]);
});

test('a file that lost its stamp gets it back, and no line twice', () => {
  const box = project();
  box.code();
  const before = box.read(FILE);
  box.edit(withoutStamp);
  box.code();
  expect([withoutStamp(box.read(FILE)), readStamp(box.read(FILE))]).toEqual([withoutStamp(before), readStamp(before)]);
});

test('a link out of the project and a file in another encoding are not written', () => {
  const gbk = Buffer.from([0xd6, 0xd0, 0xce, 0xc4]);
  const box = project({ '~/CODE.md': '<!-- solobot:code old -->\n', [FILE]: gbk });
  box.refresh();
  expect(box.code).toThrow('not UTF-8');
  rmSync(box.path(FILE));
  symlinkSync(box.path('~/CODE.md'), box.path(FILE));
  box.refresh();
  expect(box.code).toThrow('Not trusted');
  expect(box.read('~/CODE.md')).toBe('<!-- solobot:code old -->\n');
});

test('odd names reach the tool as they are when a listed command is pasted into a shell', async () => {
  const [folder, script] = ["-我的 app's $(touch pasted)", 'lint; touch `pasted`'];
  const scripts = { [script]: 'echo ran > result', 'lint\n- Test: `x`': 'x' };
  const box = project({ [`${folder}/package.json`]: { scripts } });
  box.code();
  const listed = [...box.read(FILE).matchAll(/^- Script: (`+) ?(.*?) ?\1$/gm)].map((match) => match[2]);
  expect(listed).toHaveLength(1);
  expect((await box.start('sh', ['-c', listed[0]], { env: { npm_config_update_notifier: 'false' } }).ended).code).toBe(
    0,
  );
  expect(box.read(`${folder}/result`)).toBe('ran\n');
  expect(['pasted', `${folder}/pasted`].filter(box.exists)).toEqual([]);
});

test('a large workspace is cut short in the file, and whole in the result', () => {
  const members = Array.from({ length: 25 }, (_, n) => [`libs/m${n}/go.mod`, '']);
  const box = project(Object.fromEntries(members));
  expect(box.code().modules).toHaveLength(26);
  expect(box.read(FILE)).toContain('Not listed: 5 modules.');
});
