// The Windows branches. The shims are real; shell scripts stand in for cmd.exe, taskkill.exe and Git Bash.
import { chmodSync, mkdirSync, symlinkSync } from 'node:fs';
import { delimiter, dirname } from 'node:path';
import pnpmShim from '@zkochan/cmd-shim';
import npmShim from 'cmd-shim';
import { expect, test } from 'vitest';
import { programOf } from '../../src/config/programs.ts';
import { detectTestCommand } from '../../src/ecosystems/ecosystems.ts';
import { wrapPrograms } from '../../src/ecosystems/results/wrapper.ts';
import { runProgram, runShell } from '../../src/process/run.ts';
import { gitBash } from '../../src/process/shell.ts';
import { isRunning, sandbox, until } from '../support/sandbox.ts';

const TOOL = '~/npm/node_modules/tool/cli.js';
const REPORT = `#!/usr/bin/env node
const input = require('fs').readFileSync(0, 'utf8');
console.log(JSON.stringify({ args: process.argv.slice(2), input, flags: process.execArgv, path: process.env.NODE_PATH }));
process.exitCode = 3;`;
const TEXTS = ['a & b', '%PATH%', '{"a":"b \\" c"}', 'two\nlines', '', '^!x!', '中文', 'C:\\dir\\'];
/** Given a socket for its input, as Node gives it here, bash would read ~/.bashrc. */
const BASH = '#!/bin/sh\nPATH=/usr/bin:/bin exec bash --norc "$@"\n';
const CMD = '#!/bin/sh\nprintf "%s\\n" "cmd$NoDefaultCurrentDirectoryInExePath" "$@"\n';

function windows(files = {}) {
  const box = sandbox({}, { git: false, user: '李 (R&D) 100%' });
  const install = (programs) => {
    box.write(programs);
    for (const file of Object.keys(programs)) chmodSync(box.path(file), 0o755);
  };
  install({ [TOOL]: REPORT, '~/Windows/System32/cmd.exe': CMD, ...files });
  mkdirSync(box.path('~/node'));
  symlinkSync(process.execPath, box.path('~/node/node.exe'));
  const Path = ['.', '~/npm', '~/node', '~/Windows/System32'].map((each) => (each === '.' ? each : box.path(each)));
  const env = { Path: Path.join(delimiter), SYSTEMROOT: box.path('~/Windows'), PROGRAMFILES: box.path('~/Programs') };
  const options = { cwd: box.root, env, platform: 'win32' };
  return { box, install, options, with: (more) => ({ ...options, env: { ...env, ...more } }) };
}

const byPnpm = (box, options) =>
  pnpmShim(box.path(TOOL), box.path('~/npm/claude'), { createCmdFile: true, ...options });

test.each(
  Object.entries({
    npm: ({ box }) => npmShim(box.path(TOOL), box.path('~/npm/claude')),
    'npm, to an .exe': ({ box }) =>
      npmShim(box.path('~/node/node.exe'), box.path('~/npm/claude')).then(() => [box.path(TOOL)]),
    'pnpm and Corepack': ({ box }) => byPnpm(box),
    'pnpm, with its own Node': ({ box }) => byPnpm(box, { nodeExecPath: process.execPath }),
    async 'Yarn, which leads to a second shim'({ box, install }) {
      await npmShim(box.path(TOOL), box.path('~/yarn/.bin/claude'));
      install({ '~/npm/claude.cmd': '@"%~dp0\\..\\yarn\\.bin\\claude.cmd"   %*\r\n' });
    },
    'Yarn itself': ({ install }) =>
      install({ '~/npm/claude.cmd': '@echo off\r\nnode "%~dp0\\node_modules\\tool\\cli.js" %*\r\n' }),
  }),
)('a shim by %s is found and started, and arguments stay text', async (_, write) => {
  const decoy = '#!/bin/sh\necho decoy';
  const machine = windows({ 'claude.exe': decoy, 'claude.cmd': decoy, 'node.exe': decoy });
  const { box, options } = machine;
  const first = [await write(machine)].flat().filter((each) => each === box.path(TOOL));
  expect(programOf('claude', options)).toEqual([box.path('~/npm/claude.cmd')]);
  const { exitCode, stdout } = await runProgram('claude', [...first, ...TEXTS], { ...options, input: '"%x%"\n' });
  expect([exitCode, JSON.parse(stdout)]).toEqual([3, { args: TEXTS, input: '"%x%"\n', flags: [] }]);
});

test("a shim's flags for Node and its variables are kept, also when it is named by its path", async () => {
  const { box, options, with: given } = windows({ [TOOL]: REPORT.replace('env node', 'env -S node --no-warnings') });
  await byPnpm(box, { nodePath: ['store'] });
  const run = async (place) => JSON.parse((await runProgram(box.path('~/npm/claude'), [], place)).stdout);
  expect(await run(options)).toMatchObject({ flags: ['--no-warnings'], path: 'store' });
  expect((await run(given({ Node_Path: 'mine' }))).path).toBe('store;mine');
});

test("a program that only the project's folder has is not started", async () => {
  const { options } = windows({ 'server.exe': '#!/bin/sh\necho mine' });
  await expect(runProgram('server', [], options)).rejects.toThrow('There is no program server.');
  expect((await runProgram('./server', [], options)).stdout).toBe('mine\n');
});

test.each([
  ['does something first', 'call setup.bat\r\nnode "%~dp0\\cli.js" %*'],
  ['does something afterwards', 'node "%~dp0\\cli.js" %*\r\ndel log'],
  ['redirects', 'node "%~dp0\\cli.js" 2>nul %*'],
  ['uses its own name', '"volta" run %~n0 %*'],
])('a batch file that %s goes to cmd.exe, with its arguments quoted', async (_, text) => {
  const { box, options } = windows({ '~/npm/tool.bat': text });
  const { stdout } = await runProgram('tool', ['a & "b"', '%x%'], options);
  const file = box.path('~/npm/tool.bat').replace('%', '%%cd:~,%');
  const line = `""${file}" "a & ""b""" "%%cd:~,%x%%cd:~,%""`;
  expect(stdout.trimEnd().split('\n')).toEqual(['cmd1', '/d', '/e:on', '/v:off', '/s', '/c', line]);
  await expect(runProgram('tool', ['a\nb'], options)).rejects.toThrow('an argument of several lines');
});

test.each([
  ['~/Programs/Git', '~/other/cmd'],
  ['~/D/Git', '~/D/Git/cmd'],
  ['~/D/Git', '~/D/Git/mingw64/bin'],
])('Git Bash in %s is found, with git in %s', (git, onPath) => {
  const bash = `${git}/bin/bash.exe`;
  const machine = windows({ [bash]: BASH, [`${onPath}/git.exe`]: '', '~/Windows/System32/bash.exe': '' });
  const Path = machine.options.env.Path + delimiter + machine.box.path(onPath);
  expect(gitBash(machine.with({ Path }))).toBe(machine.box.path(bash));
});

const GIT_BASH = { '~/Programs/Git/bin/bash.exe': BASH };

test('Git Bash reads a line as it was written', async () => {
  const { options } = windows(GIT_BASH);
  const line = `A='x\\\\y "z"'; printf '%s|' "$A" "$SOLOBOT_LINE" "$#"\ncat; exit 4`;
  const result = await runShell(line, { ...options, input: '你好' });
  expect(result).toMatchObject({ exitCode: 4, stdout: 'x\\\\y "z"||0|你好' });
});

test("cmd.exe is the shell where there is only WSL's bash, or where the user keeps it", async () => {
  const onlyWsl = windows({ '~/Windows/System32/bash.exe': BASH }).options;
  for (const options of [onlyWsl, windows(GIT_BASH).with({ SOLOBOT_SHELL: 'cmd' })]) {
    expect((await runShell('.\\a.bat "%X%"', options)).stdout).toBe('cmd\n/d\n/s\n/c\n".\\a.bat "%X%""\n');
  }
});

test("Claude Code's variable names the shell, but not WSL's or a missing one", async () => {
  const machine = windows({ '~/my/bash.exe': BASH, '~/Windows/System32/bash.exe': BASH });
  const run = (file) => runShell('echo $0', machine.with({ CLAUDE_CODE_GIT_BASH_PATH: machine.box.path(file) }));
  expect((await run('~/my/bash.exe')).stdout).toBe('bash\n');
  for (const file of ['~/Windows/System32/bash.exe', '~/gone.exe'])
    await expect(run(file)).rejects.toThrow('CLAUDE_CODE_GIT_BASH_PATH does not name Git Bash.');
});

test('cmd.exe is not started in a network folder, and Git Bash is', async () => {
  const { box, install, options } = windows();
  await expect(runShell('npm test', { ...options, cwd: '\\\\wsl$\\Ubuntu\\shop' })).rejects.toThrow('network folder');
  // A POSIX system takes two slashes for one.
  const share = { ...options, cwd: `/${box.root}` };
  await expect(runShell('true', share)).rejects.toThrow('network folder');
  install(GIT_BASH);
  expect((await runShell('true', share)).exitCode).toBe(0);
});

test("what taskkill misses of a stopped line is ended by Git Bash's own kill", async () => {
  const { options } = windows({ ...GIT_BASH, '~/Windows/System32/taskkill.exe': '#!/bin/sh\nkill -9 "$2"' });
  const stop = new AbortController();
  const line = 'sleep 100 >/dev/null 2>&1 & echo $!; wait';
  const { stdout } = await runShell(line, { ...options, signal: stop.signal, onOutput: () => stop.abort() });
  expect(stdout).toMatch(/^\d+\n$/);
  await until(() => !isRunning(stdout), 'the job to end');
});

test.each([
  [{ 'build.gradle': '', gradlew: '', 'gradlew.bat': '' }, './gradlew test', '.\\gradlew.bat test'],
  [{ 'pytest.ini': '', '.venv/pyvenv.cfg': '' }, '.venv/Scripts/python -m pytest', '.venv\\Scripts\\python -m pytest'],
  [{ 'composer.json': '{}', 'phpunit.xml': '' }, 'vendor/bin/phpunit', 'vendor\\bin\\phpunit'],
])('the test command of %j is written for the shell that will read it', (files, forBash, forCmd) => {
  const { box, options, with: given } = windows({ ...GIT_BASH, ...files });
  expect(detectTestCommand(box.root, options).command).toBe(forBash);
  expect(detectTestCommand(box.root, given({ SOLOBOT_SHELL: 'cmd' })).command).toBe(forCmd);
});

test("a version manager's script for Git Bash gets no wrapper, which would replace the Path", () => {
  const { box, options } = windows({ '~/npm/python': '', '~/npm/python.bat': '' });
  const run = { ...options, root: box.root, folder: dirname(box.root) };
  expect(wrapPrograms(run, ['python'], '')).toEqual({});
});
