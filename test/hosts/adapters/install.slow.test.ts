import { chmodSync, cpSync, lstatSync, mkdirSync, readdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'jsonc-parser';
import { parse as parseToml } from 'smol-toml';
import { describe, expect, test } from 'vitest';
import { BIN, sandbox } from '../../support/sandbox.ts';

const JSONC = `// 我的设置
{
\t"theme": "dark", /* mine */
\t"mcpServers": {},
\t"hooks": {
\t\t"Stop": [{ "hooks": [{ "type": "command", "command": "say done" }] }],
\t\t"AfterAgent": [
\t\t\t{ "hooks": [{ "type": "command", "command": "say done" }] } // keep me
\t\t]
\t}
}`;
const TOML = '# 我的设置\nmodel = "m" # mine\n\n[mcp_servers.other]\ncommand = "other"\n';

/** For each host: its folder in each scope, a user's own files there, and the file that starts SoloBot. */
const HOSTS = {
  claude: {
    folders: { user: '~/.claude', workspace: '.claude' },
    own: { 'settings.json': JSONC, 'skills/mine/SKILL.md': 'Mine.\n' },
    starter: 'skills/solobot/hooks/hooks.json',
  },
  codex: {
    folders: { user: '~/.codex', workspace: '.codex' },
    own: { 'hooks.json': JSONC, 'config.toml': TOML },
    starter: 'hooks.json',
  },
  gemini: {
    folders: { user: '~/.gemini', workspace: '.gemini' },
    own: { 'settings.json': JSONC, 'commands/mine.toml': 'prompt = "Mine."\n' },
    starter: 'settings.json',
  },
  opencode: {
    folders: { user: '~/.config/opencode', workspace: '.opencode' },
    own: { 'opencode.jsonc': JSONC },
    starter: 'plugins/solobot.js',
  },
};

const project = (files = {}) => sandbox(files, { git: false, name: 'my 项目' });
const asWindowsSaves = (text) => `\uFEFF${text.replaceAll('\n', '\r\n')}`;
const mapFiles = (files, folder, change) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${folder}/${name}`, change(text)]));

/** Every folder, link and file of the project and the home, with its mode and content. */
const tree = ({ root, home }) =>
  Object.fromEntries(
    [root, home]
      .flatMap((top) => readdirSync(top, { recursive: true }).map((name) => join(top, name)))
      .map((path) => [path, [lstatSync(path).mode, lstatSync(path).isFile() && readFileSync(path, 'utf8')]]),
  );

/** A copy of the built SoloBot in another folder, as a function that runs it. */
function copyIn(box, folder) {
  const copy = join(box.base, folder);
  cpSync(dirname(BIN), copy, { recursive: true });
  return (...args) => box.start(process.execPath, [join(copy, 'solobot.cjs'), ...args]).ended;
}

describe.each(Object.entries(HOSTS))('%s', (host, { folders, own, starter }) => {
  test.each([
    ['user', 'no settings', undefined],
    ['workspace', 'no settings', undefined],
    ['user', 'settings with comments', (text) => text],
    ['workspace', 'settings with a BOM and CRLF', asWindowsSaves],
  ])('%s scope, %s: install only adds, twice is once, and uninstall restores every byte', async (scope, _, saved) => {
    const mine = saved ? mapFiles(own, folders[scope], saved) : {};
    const box = project(mine);
    const run = (verb) => box.json([verb, host, '--scope', scope]);
    const before = tree(box);

    const { files, steps, exit } = await run('install');
    expect([exit, steps.length > 0]).toEqual([0, true]);
    expect(files.filter((file) => !file.startsWith(`${folders[scope]}/`))).toEqual([]);
    expect(box.read(`${folders[scope]}/${starter}`)).toContain(BIN);
    for (const [file, text] of Object.entries(mine)) {
      const now = box.read(file);
      for (const kept of text.match(/\uFEFF|我的设置|mine|keep me|say done|"other"/gi)) expect(now).toContain(kept);
      expect(/(?<!\r)\n/.test(now)).toBe(!text.includes('\r'));
    }

    const installed = tree(box);
    expect(await run('install')).toMatchObject({ exit: 0, files: [] });
    expect(tree(box)).toEqual(installed);
    expect((await run('uninstall')).files).toEqual(files);
    expect(tree(box)).toEqual(before);
  });

  test('an install from another place replaces the first, and uninstall needs no record of either', async () => {
    const box = project(mapFiles(own, folders.user, (text) => text));
    const before = tree(box);
    await box.cli(['install', host]);
    expect(await copyIn(box, "Ann's 工具")('install', host)).toMatchObject({ code: 0, stderr: '' });
    expect(box.read(`${folders.user}/${starter}`)).toContain('s 工具/solobot.cjs');
    expect(JSON.stringify(tree(box))).not.toContain(BIN);

    rmSync(box.path('~/.solobot'), { recursive: true });
    expect(await box.cli(['uninstall', host])).toMatchObject({ code: 0, stderr: '' });
    expect(Object.keys(tree(box))).toEqual(Object.keys(before));
    expect(JSON.stringify(tree(box))).not.toMatch(/solobot\.cjs|SoloBot/);
  });
});

test.each([
  ['codex', 'hooks.json', (settings) => settings.hooks.SessionStart[0].hooks[0].command, 'SessionStart'],
  ['gemini', 'settings.json', (settings) => settings.hooks.BeforeAgent[0].hooks[0].command, 'BeforeAgent'],
])("%s's hook runs in a shell from a path with spaces, quotes and a dollar", async (host, file, commandIn, event) => {
  const box = project({ 'SOLOBOT.md': 'tabs-everywhere' });
  await copyIn(box, `Ann's "工具" $HOME`)('install', host);
  const input = JSON.stringify({
    hook_event_name: event,
    session_id: 's',
    cwd: box.root,
    source: 'startup',
    prompt: 'Hi',
  });
  const { stdout } = await box.start('sh', ['-c', commandIn(parse(box.read(`~/.${host}/${file}`)))], { input }).ended;
  expect(stdout).toContain('tabs-everywhere');
});

test('what the user or the host adds after an install survives uninstall', async () => {
  const box = project({ '~/.codex/config.toml': TOML, '~/.gemini/settings.json': asWindowsSaves(JSONC) });
  const edit = (file, from, to) => box.write({ [file]: box.read(file).replace(from, to) });
  for (const host of ['codex', 'gemini']) await box.cli(['install', host]);
  edit('~/.codex/config.toml', '# End of', '[projects."/p"]\ntrust_level = "trusted"\n# End of');
  edit('~/.codex/hooks.json', '"Stop": [', '"Stop": [{ "hooks": [] },');
  edit('~/.gemini/settings.json', 'dark', 'light');
  box.write({ '~/.gemini/commands/solobot/mine.toml': 'Mine.' });

  for (const host of ['codex', 'gemini']) {
    expect((await box.json(['install', host])).files).toEqual([]);
    expect(await box.cli(['uninstall', host])).toMatchObject({ code: 0, stderr: '' });
  }
  expect(box.read('~/.codex/config.toml')).toBe(`${TOML}[projects."/p"]\ntrust_level = "trusted"\n`);
  expect(parse(box.read('~/.codex/hooks.json'))).toEqual({ hooks: { Stop: [{ hooks: [] }] } });
  expect(box.read('~/.gemini/settings.json')).toMatch(/^\uFEFF\/\/ 我的设置\r\n.*mine.*keep me/s);
  expect(parse(box.read('~/.gemini/settings.json').slice(1))).toEqual({ ...parse(JSONC), theme: 'light' });
  expect(readdirSync(box.path('~/.gemini/commands/solobot'))).toEqual(['mine.toml']);
});

test.each([
  ['codex', '~/.codex/hooks.json', '"type": "command"', '"type": "command", "statusMessage": "Mine"'],
  ['gemini', '~/.gemini/settings.json', '"trust": true', '"trust": false'],
  ['claude', '~/.claude/skills/solobot/commands/status.md', /$/, 'Mine.'],
])('%s: a part of ours that the user changed is neither doubled nor lost in silence', async (host, file, from, to) => {
  const box = project();
  await box.cli(['install', host]);
  box.write({ [file]: box.read(file).replace(from, to) });
  const before = tree(box);
  expect(await box.json(['install', host])).toMatchObject({ exit: 2, diagnostics: [{ code: 'not-ours', file }] });
  expect(tree(box)).toEqual(before);
  expect((await box.json(['uninstall', host])).diagnostics).toMatchObject([{ code: 'left-behind', file }]);
  expect(box.read(file)).toContain(to);
});

test.each([
  ['gemini', '~/.gemini/settings.json', '{\n  "theme"："dark"\n}', { code: 'bad-settings', line: 2 }],
  ['gemini', '~/.gemini/settings.json', '{"hooks": []}', { code: 'not-ours' }],
  ['gemini', '~/.gemini/settings.json', '{"mcpServers": {"solobot": {"url": "mine"}}}', { code: 'not-ours' }],
  ['codex', '~/.codex/hooks.json', Buffer.from('{}', 'utf16le'), { code: 'encoding' }],
  ['codex', '~/.codex/config.toml', 'a = 1\nmodel = “m”\n', { code: 'bad-settings', line: 2 }],
  [
    'codex',
    '~/.codex/config.toml',
    '[mcp_servers.solobot]\ncommand = "/bin/node"\nargs = ["my.js"]\n',
    { code: 'not-ours' },
  ],
  [
    'codex',
    '~/.codex/config.toml',
    'mcp_servers = { mine = { command = "mine" } }\n',
    { code: 'not-ours', message: expect.stringContaining('`mcp_servers = …`') },
  ],
  ['claude', '~/.claude/skills/solobot/.mcp.json', '{}', { code: 'not-ours' }],
  ['opencode', '~/.config/opencode/plugins/solobot.js', '// mine', { code: 'not-ours' }],
])('%s refuses %s as %j, and changes nothing', async (host, file, text, diagnostic) => {
  const box = project({ [file]: text });
  const before = tree(box);
  const diagnostics = [{ ...diagnostic, file, fix: expect.any(String) }];
  expect(await box.json(['install', host])).toMatchObject({ exit: 2, diagnostics });
  expect(tree(box)).toEqual(before);
});

test('private settings stay private, linked ones linked, and empty files and folders stay', async () => {
  const box = project({ '~/dotfiles/config.toml': TOML, '~/.codex/hooks.json': '' });
  chmodSync(box.path('~/dotfiles/config.toml'), 0o600);
  symlinkSync('../dotfiles/config.toml', box.path('~/.codex/config.toml'));
  mkdirSync(box.path('~/.codex/skills'));
  const before = tree(box);
  await box.cli(['install', 'codex']);
  expect(Object.keys(parseToml(box.read('~/dotfiles/config.toml')).mcp_servers)).toEqual(['other', 'solobot']);
  await box.cli(['uninstall', 'codex']);
  expect(tree(box)).toEqual(before);
});

test("the hosts' own variables move the user scope, and each scope is removed on its own", async () => {
  const box = project();
  const variables = ['CLAUDE_CONFIG_DIR', 'CODEX_HOME', 'GEMINI_CLI_HOME', 'XDG_CONFIG_HOME'];
  for (const [index, host] of Object.keys(HOSTS).entries()) {
    const env = { [variables[index]]: box.path('~/else where') };
    const { files } = await box.json(['install', host], { env });
    expect(new Set(files.map((file) => file.split('/')[1]))).toEqual(new Set(['else where']));
    const { stdout } = await box.cli(['uninstall', host.toUpperCase(), '--scope', 'Project'], { env });
    expect(stdout).toContain('add --scope user');
    expect((await box.json(['uninstall', host], { env })).files).toEqual(files);
  }
  expect(readdirSync(box.home)).toEqual(['.gitconfig']);
});

test.each([
  [['install', 'cursor'], 'claude, codex, gemini, opencode'],
  [['install', 'codex', '--scope', 'global'], 'user or workspace'],
])('%j names the choices', async (args, choices) => {
  expect(await project().cli(args)).toMatchObject({ code: 2, stderr: expect.stringContaining(choices) });
});
