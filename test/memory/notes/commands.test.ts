import { readdirSync, symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { remember } from '../../../src/commands/notes.ts';
import { grantTrust } from '../../../src/config/trust.ts';
import { listNotes } from '../../../src/memory/notes/notes.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { sandbox } from '../../support/sandbox.ts';
import { noteFile } from './support.ts';

const asAgent = { env: { CLAUDE_CODE_SESSION_ID: 'abc' } };
const notesOf = (box) => listNotes(openWorkspace(box.system)).notes;
const codeOf = ({ exit, diagnostics }) => [exit, diagnostics[0]?.code];

test('a fact is remembered, found with the decisions, and forgotten', async () => {
  const box = sandbox();
  await box.cli(['remember', 'Orders are stored in PostgreSQL.', '--key', 'DB choice', '--importance', '７']);
  expect(box.read('.solobot/memory/shared__db-choice.md')).toMatch(
    /^---\nname: "shared__db-choice"\ntime: "[\d-]{10} [\d:]{8}"\nimportance: 7\nttl: -1\n.*\nscope: "workspace"\nauthor: "user"\n---\n\nOrders are stored in PostgreSQL\.\n$/,
  );
  expect(box.read('.solobot/.gitignore')).toContain('sessions');
  await box.cli(['log', 'An order is never deleted']);
  const { results } = await box.json(['recall', 'postgres order']);
  expect(results).toMatchObject([{ kind: 'note', key: 'db-choice', author: 'user' }, { kind: 'decision' }]);
  expect((await box.cli(['forget', 'db-chioce'])).stderr).toContain('The nearest key is "db-choice"');
  expect((await box.cli(['forget', 'DB-Choice'])).stdout).toContain('Orders are stored');
  expect(notesOf(box)).toEqual([]);
});

test('facts that start alike keep their own files, even when written at once, and a repeat adds none', async () => {
  const box = sandbox();
  const texts = ['a', 'b', 'c', 'a'].map((end) => `The staging server of this team is ${end}`);
  await Promise.all([...texts, '？？？'].map((text) => box.cli(['remember', text])));
  expect(
    notesOf(box)
      .map(({ text }) => text)
      .sort(),
  ).toEqual([...texts.slice(0, 3), '？？？']);
});

test("the project's note wins over the user's, and forget takes one scope or both", async () => {
  const box = sandbox({ '.solobot/memory/shared__indent.md': noteFile('Tabs.') });
  const saved = await box.json(['remember', 'Spaces.', '--key', 'indent', '--scope', 'user']);
  expect([saved.note.path, ...codeOf(saved)]).toEqual(['~/.solobot/memory/shared__indent.md', 0, 'shadowed']);
  expect(notesOf(box)).toMatchObject([{ text: 'Tabs.' }]);
  await box.cli(['forget', 'indent', '--scope', 'workspace']);
  expect(notesOf(box)).toMatchObject([{ text: 'Spaces.', scope: 'user' }]);
  await box.cli(['remember', 'Here only.', '--key', 'indent']);
  expect(box.read('~/.solobot/memory/shared__indent.md')).toContain('Spaces.');
  expect((await box.json(['forget', 'indent'])).forgotten).toHaveLength(2);
});

test("the agent changes its own notes, and neither replaces, hides nor forgets a person's", async () => {
  const files = {
    '~/.solobot/memory/shared__mine.md': noteFile('Never push.', { author: 'user' }),
    '.soloncode/memory/shared__old.md': noteFile('No author.'),
  };
  const box = sandbox(files);
  const attempts = await Promise.all([
    box.json(['remember', 'Push.', '--key', 'MINE', '--scope', 'workspace'], asAgent),
    box.json(['remember', 'Push.', '--key', 'old'], { env: { SOLOBOT_RUN: 'run' } }),
    box.json(['forget', 'mine'], asAgent),
  ]);
  expect(attempts.map(codeOf)).toEqual(Array(3).fill([2, 'users-note']));
  expect((await box.json(['remember', 'Never push.', '--scope', 'user'], asAgent)).note.author).toBe('user');
  for (const [file, text] of Object.entries(files)) expect(box.read(file)).toBe(text);

  await box.cli(['remember', 'Port 80.', '--key', 'port'], asAgent);
  const second = await box.json(['remember', 'Port 81.', '--key', 'port'], asAgent);
  expect(second).toMatchObject({ note: { author: 'agent' }, replaced: 'Port 80.' });
  expect((await box.cli(['recall', 'port'], asAgent)).stdout).toMatch(/below every tier.*by the agent/s);
  expect((await box.cli(['forget', 'port'], asAgent)).code).toBe(0);
});

test("in a host, a tool call is the agent's and a slash command is the user's", async () => {
  const { system } = sandbox();
  const workspace = openWorkspace({ ...system, env: { ...system.env, ...asAgent.env } });
  const caller = { workspace, session: { id: 'abc' }, commandName: String };
  const typed = await remember.run(caller, { args: ['One.'], flags: {} });
  const called = await remember.run({ ...caller, byModel: true }, { args: ['Two.'], flags: {} });
  expect([typed, called].map(({ data }) => data.note.author)).toEqual(['user', 'agent']);
});

test('a key is never a path, and bad flags write nothing', async () => {
  const box = sandbox({ 'README.md': 'Keep.' });
  const tries = [
    ...['../../README', '/tmp/x', 'a\\b', '..', 'a__b', ' '].map((key) => ['remember', 'x', '--key', key]),
    ['remember', 'x', '--scope', 'team'],
    ['remember', 'x', '--importance', '11'],
    ['forget', '../../README'],
  ];
  const results = await Promise.all(tries.map((args) => box.json(args)));
  expect(results.map(codeOf)).toEqual([...Array(6).fill('bad-key'), 'usage', 'usage', 'no-note'].map((c) => [2, c]));
  expect(box.git('status', '--porcelain')).toBe('');
});

test("SolonCode's note is replaced where it lies, with its comments, keys, BOM and line endings", async () => {
  const file = '.soloncode/memory/alice__db.md';
  const before = '\uFEFF---\r\nname: "alice__db"\r\n# 备注\r\nttl: 60\r\ntags:\r\n  - sql\r\n---\r\n\r\nMySQL.\r\n';
  const box = sandbox({ [file]: before });
  await box.cli(['remember', '订单存在 PostgreSQL。', '--key', 'db']);
  expect(box.read(file)).toMatch(
    /^\uFEFF---\r\nname: "alice__db"\r\n.*ttl: -1\r\n.*# 备注\r\ntags:\r\n {2}- sql\r\n---\r\n\r\n订单存在 PostgreSQL。\r\n$/s,
  );
  expect([box.read(file).includes('ttl: 60'), box.exists('.solobot')]).toEqual([false, false]);
});

test('a folder that links out of the project is neither read nor written until it is trusted', async () => {
  const box = sandbox({ '~/private/shared__pin.md': noteFile('1234'), '.solobot/.gitignore': '' });
  symlinkSync(box.path('~/private'), box.path('.solobot/memory'));
  expect(await box.json(['recall'])).toMatchObject({ results: [], diagnostics: [{ code: 'untrusted' }] });
  expect(codeOf(await box.json(['remember', 'x']))).toEqual([2, 'untrusted']);
  expect(codeOf(await box.json(['forget', 'pin']))).toEqual([2, 'no-note']);
  expect(readdirSync(box.path('~/private'))).toEqual(['shared__pin.md']);
  const workspace = openWorkspace(box.system);
  await grantTrust(workspace, listNotes(workspace).untrusted);
  await box.cli(['remember', 'x']);
  expect(notesOf(box)).toHaveLength(2);
});

test('a file that links out of the project is neither read nor written', async () => {
  const box = sandbox({ '~/secret': 'Secret.', '.solobot/memory/shared__a.md': 'A.' });
  symlinkSync(box.path('~/secret'), box.path('.solobot/memory/shared__b.md'));
  expect(codeOf(await box.json(['remember', 'x', '--key', 'b']))).toEqual([2, 'untrusted']);
  expect([notesOf(box).map(({ key }) => key), box.read('~/secret')]).toEqual([['a'], 'Secret.']);
});

test.each(['CODEX_THREAD_ID', 'GEMINI_CLI', 'SOLOBOT_SESSION'])(
  "a note from a shell with %s is the agent's",
  async (name) => {
    const { note } = await sandbox().json(['remember', 'Use sqlite.'], { env: { [name]: '1' } });
    expect(note.author).toBe('agent');
  },
);
