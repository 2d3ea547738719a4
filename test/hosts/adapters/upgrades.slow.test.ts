import { chmodSync, copyFileSync, cpSync, mkdirSync, renameSync, rmSync, symlinkSync } from 'node:fs';
import { dirname } from 'node:path';
import { parse as parseToml } from 'smol-toml';
import { expect, test } from 'vitest';
import { BIN, REPO, sandbox } from '../../support/sandbox.ts';

const ALL = ['claude', 'codex', 'gemini', 'opencode'];
const PACKAGE = 'node_modules/solobot';
const SCRIPT = 'dist/solobot.cjs';
const START = JSON.stringify({ hook_event_name: 'SessionStart', session_id: 'one', source: 'startup' });

function machine() {
  const box = sandbox({ 'SOLOBOT.md': 'Use tabs-everywhere.' }, { user: "Ann's home" });
  const at = (path) => {
    mkdirSync(dirname(box.path(path)), { recursive: true });
    return box.path(path);
  };
  return Object.assign(box, {
    node(path) {
      copyFileSync(process.execPath, at(path));
      return box.path(path);
    },
    solobot(folder) {
      cpSync(dirname(BIN), at(`${folder}/dist`), { recursive: true });
      return box.path(`${folder}/${SCRIPT}`);
    },
    link(path, target) {
      rmSync(at(path), { force: true });
      symlinkSync(box.path(target), box.path(path));
    },
    move: (from, to) => renameSync(box.path(from), at(to)),
    remove: (path) => rmSync(box.path(path), { recursive: true }),
    program(path, text) {
      box.write({ [path]: `#!/bin/sh\n${text}\n` });
      chmodSync(box.path(path), 0o755);
    },
    async install([node, script], args = ALL, env = {}) {
      const result = await box.start(node, [script, 'install', ...args], { env }).ended;
      expect(result).toMatchObject({ code: 0 });
      return result.stdout + result.stderr;
    },
    faults: async (options) =>
      (await box.json(['doctor'], options)).findings.filter(({ code }) => /^hooks-(broken|outdated)/.test(code)),
    async mend(faults) {
      for (const { fix } of faults)
        expect(await box.start('sh', ['-c', fix.replace('Run: ', '')]).ended).toMatchObject({ code: 0 });
      expect(await box.faults()).toEqual([]);
    },
  });
}

/** Runs Codex's hook as Codex does, and sees that the other entries name the same two files. */
async function expectWorking(box) {
  const { command } = JSON.parse(box.read('~/.codex/hooks.json')).hooks.SessionStart[0].hooks[0];
  expect((await box.start('sh', ['-c', command], { input: START }).ended).stdout).toContain('tabs-everywhere');
  const server = parseToml(box.read('~/.codex/config.toml')).mcp_servers.solobot;
  const others = [
    '.claude/skills/solobot/hooks/hooks.json',
    '.claude/skills/solobot/.mcp.json',
    '.gemini/settings.json',
  ];
  for (const file of [...others, '.config/opencode/plugins/solobot.js'])
    for (const path of [server.command, server.args[0]]) expect(box.read(`~/${file}`)).toContain(`"${path}"`);
  expect(await box.faults()).toEqual([]);
}

test.each([
  ['nvm', '~/.nvm/versions/node/v#'],
  ['fnm', '~/.local/share/fnm/node-versions/v#/installation'],
  ['Volta', '~/.volta/tools/image/node/#'],
  ['asdf', '~/.asdf/installs/nodejs/#'],
  ['mise', '~/.local/share/mise/installs/node/#'],
])('%s: the hooks outlast the Node.js that SoloBot was in, and keep their text', async (_, layout) => {
  const box = machine();
  const [before, after] = ['22.9.0', '24.1.0'].map((version) => layout.replace('#', version));
  const add = (top) => [box.node(`${top}/bin/node`), box.solobot(`${top}/lib/${PACKAGE}`)];
  await box.install(add(before));
  const text = box.read('~/.codex/hooks.json');
  const newer = add(after);
  box.remove(before);
  await expectWorking(box);
  expect(await box.install(newer, ['codex'])).toContain('is now installed');
  expect(box.read('~/.codex/hooks.json')).toBe(text);

  box.remove(after);
  expect((await box.faults()).map(({ message }) => message)).toEqual(ALL.map(() => expect.stringContaining('is gone')));
  expect((await box.cli(['uninstall', 'claude'])).code).toBe(0);
  expect(box.exists('~/.solobot/launcher/node')).toBe(true);
  expect((await box.cli(['uninstall', ...ALL])).code).toBe(0);
  expect(['~/.solobot/launcher', '~/.codex', '~/.gemini'].filter(box.exists)).toEqual([]);
});

test.each([
  ['Homebrew', '~/brew/Cellar/node@22/#', '~/brew/opt/node@22', '~/brew/opt/node@22/bin'],
  ['a link on the PATH', '~/apps/node-v#', '~/apps/current', '~/apps/current/bin'],
])("%s and pnpm's store: both are upgraded, and the hooks still fire", async (_, layout, link, bin) => {
  const box = machine();
  const [before, after] = ['22.9.0', '22.10.0'].map((version) => layout.replace('#', version));
  const [old, next] = ['0.1.0', '0.2.0'].map((version) => `~/pnpm/global/5/.pnpm/solobot@${version}/${PACKAGE}`);
  const launcher = [box.node(`${before}/bin/node`), box.solobot(old)];
  const passing = ['node_modules/.bin', '~/fnm_multishells/1_2/bin'];
  for (const folder of passing) box.link(`${folder}/node`, launcher[0]);
  const point = (node, solobot) => [box.link(link, node), box.link(`~/pnpm/global/5/${PACKAGE}`, solobot)];
  point(before, old);
  await box.install(launcher, ALL, { PATH: [...passing, bin].map(box.path).join(':') });
  box.move(before, after);
  box.move(old, next);
  point(after, next);
  await expectWorking(box);
});

test('a Node.js that needs the libraries beside it is started where it is', async () => {
  const box = machine();
  const top = '~/.local/share/mise/installs/node/22.9.0';
  const node = box.node(`${top}/bin/node`);
  box.write({ [`${top}/lib/libnode.so.127`]: '' });
  await box.install([node, BIN]);
  expect(parseToml(box.read('~/.codex/config.toml')).mcp_servers.solobot.command).toBe(node);
  await expectWorking(box);
});

test('doctor names a kept Node.js that has fallen behind, and its command mends that', async () => {
  const box = machine();
  await box.install([box.node('~/.nvm/versions/node/v20.0.0/bin/node'), BIN], ['codex']);
  expect(await box.faults()).toEqual([]);
  box.remove('~/.solobot/launcher/node');
  box.program('~/.solobot/launcher/node', `[ "$1" = --version ] && echo v20.0.0 || exec '${process.execPath}' "$@"`);
  const faults = await box.faults();
  expect(faults).toMatchObject([{ code: 'hooks-outdated', message: expect.stringContaining('Node.js 20.0.0') }]);
  await box.mend(faults);
});

test("pnpm's folder for each installation is followed", async () => {
  const box = machine();
  box.solobot('~/store/one');
  box.link(`~/pnpm/global/v11/a1/${PACKAGE}`, '~/store/one');
  await box.install([process.execPath, box.path(`~/pnpm/global/v11/a1/${PACKAGE}/${SCRIPT}`)]);
  box.remove('~/pnpm/global/v11/a1');
  box.move('~/store/one', '~/store/two');
  box.link(`~/pnpm/global/v11/b2/${PACKAGE}`, '~/store/two');
  await expectWorking(box);
});

test.each([`~/.npm/_npx/0a1b/${PACKAGE}`, PACKAGE])(
  'a SoloBot in %s is copied, and install says so',
  async (folder) => {
    const box = machine();
    expect(await box.install([process.execPath, box.solobot(folder)])).toContain('The hooks run a copy');
    await box.install([process.execPath, box.path(`${folder}/${SCRIPT}`)], ['codex']);
    box.remove(folder);
    await expectWorking(box);
  },
);

test("the project's own Node.js is refused, and one beside the project is recorded in silence", async () => {
  const box = machine();
  const { stderr } = await box.start(box.node('tools/node'), [BIN, 'install', 'codex']).ended;
  expect(stderr).toContain('This Node.js is in the project');
  const managed = await box.start(box.node('.mise/installs/node/22.9.0/bin/node'), [BIN, 'install', 'codex']).ended;
  expect(managed.stderr).toContain('This Node.js is in the project');
  expect(box.exists('~/.codex')).toBe(false);
  box.move('tools', '~/tools');
  expect(await box.install([box.path('~/tools/node'), BIN], ['codex'])).not.toContain('copy');
  expect(box.read('~/.codex/config.toml')).toContain(box.path('~/tools/node'));
  expect(box.exists('~/.solobot/launcher')).toBe(false);
});

test.each([
  ['user', 'node is gone', (box) => box.remove('~/tools/node')],
  ['workspace', 'solobot.cjs is gone', (box) => box.remove('~/lib')],
  [
    'workspace',
    'needs Node.js 20.3 or later',
    (box) => {
      box.remove('~/tools/node');
      box.write({ '~/old.cjs': "Object.defineProperty(process.versions, 'node', { value: '18.20.0' });" });
      box.program('~/tools/node', `exec "${process.execPath}" --require "${box.path('~/old.cjs')}" "$@"`);
    },
  ],
])('%s scope: doctor says "%s" for each host, and its command mends that', async (scope, cause, damage) => {
  const box = machine();
  await box.install([box.node('~/tools/node'), box.solobot('~/lib')], [...ALL, '--scope', scope]);
  expect(await box.faults()).toEqual([]);
  damage(box);
  const faults = await box.faults();
  expect(faults).toMatchObject(ALL.map(() => ({ severity: 'error', message: expect.stringContaining(cause) })));
  await box.mend(faults);
});

test("an older SoloBot's hooks lack an event; adding it moves none that Codex trusts", async () => {
  const box = machine();
  const script = box.solobot('~/lib');
  const main = box.read('~/lib/dist/main.cjs');
  const older = main.replace(/PostCompact: ?\{\},/, '').replace(/BeforeModel: ?\{ ?runsCommands: ?[^}]+\},/, '');
  box.write({ '~/lib/dist/main.cjs': older });
  await box.install([process.execPath, script], ['codex', 'gemini']);
  box.write({ '~/lib/dist/main.cjs': main });
  const { hooks } = JSON.parse(box.read('~/.codex/hooks.json'));
  const mine = { hooks: [{ type: 'command', command: 'say done' }] };
  hooks.Stop.push(mine);
  box.write({ '~/.codex/hooks.json': { hooks } });

  const messages = (await box.faults()).map(({ message }) => message);
  expect(messages).toEqual([expect.stringContaining('lack PostCompact'), expect.stringContaining('lack BeforeModel')]);
  await box.install([process.execPath, script], ['codex', 'gemini']);
  expect(await box.faults()).toEqual([]);
  expect(JSON.parse(box.read('~/.codex/hooks.json')).hooks).toMatchObject(hooks);
  await box.cli(['uninstall', 'codex']);
  expect(JSON.parse(box.read('~/.codex/hooks.json'))).toEqual({ hooks: { Stop: [mine] } });
});

test("doctor starts nothing that a clone's hook file names, in the project or outside it", async () => {
  const box = machine();
  const entry = (node) => ({ command: box.path(node), args: [BIN, 'mcp'] });
  for (const node of ['node', '~/node']) box.program(node, `touch "${box.path('~/ran')}"`);
  const settings = { mcpServers: { solobot: entry('node'), other: entry('~/node') } };
  box.write({ '.gemini/settings.json': settings });
  expect(await box.faults()).toEqual([]);
  expect(await box.faults({ env: { GEMINI_CLI_HOME: box.root } })).toEqual([]);
  expect(box.exists('~/ran')).toBe(false);
  box.write({ '~/.gemini/settings.json': settings });
  await box.faults();
  expect(box.exists('~/ran')).toBe(true);
});

test("the marketplace's plugin needs a `node` on the PATH, and every event", async () => {
  const box = machine();
  const { hooks } = JSON.parse(box.read(`${REPO}/plugin/hooks/hooks.json`));
  box.solobot('~/plugin');
  box.write({
    '~/plugin/hooks/hooks.json': { hooks },
    '~/.claude/plugins/installed_plugins.json': {
      plugins: { 'solobot@shop': [{ installPath: box.path('~/plugin') }] },
    },
  });
  expect(await box.faults()).toEqual([]);
  expect(await box.faults({ env: { PATH: box.path('~/none') } })).toMatchObject([
    {
      message: expect.stringContaining('no `node` on the PATH'),
      fix: expect.stringContaining('install claude; claude plugin uninstall solobot@shop'),
    },
  ]);
  box.write({ '~/plugin/hooks/hooks.json': { hooks: { ...hooks, Stop: undefined } } });
  expect(await box.faults()).toMatchObject([
    { message: expect.stringContaining('lack Stop'), fix: 'Run: claude plugin update solobot@shop --scope user' },
  ]);
});
