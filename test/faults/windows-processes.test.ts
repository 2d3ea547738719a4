import { chmodSync } from 'node:fs';
import { expect, test } from 'vitest';
import { launchLine } from '../../src/hosts/shared/hook-output.ts';
import { gitProgram } from '../../src/process/find.ts';
import { runProgram } from '../../src/process/run.ts';
import { sandbox } from '../support/sandbox.ts';

/** The Windows branches, with shell scripts standing in for its programs. */
function windows(programs) {
  const box = sandbox({}, { git: false });
  for (const [file, script] of Object.entries(programs)) {
    box.write({ [file]: `#!/bin/sh\n${script}\n` });
    chmodSync(box.path(file), 0o755);
  }
  const options = { cwd: box.root, env: { ...box.env, SystemRoot: box.path('~/Windows') }, platform: 'win32' };
  return { box, options };
}

const TASKKILL = { '~/Windows/System32/taskkill.exe': 'echo "$@" >> "$(dirname "$0")/calls"; kill -9 "$2"' };
const CALLS = '~/Windows/System32/calls';

test("a stopped command's whole tree is ended, once, by the system's taskkill", async () => {
  const { box, options } = windows(TASKKILL);
  const stop = new AbortController();
  const waiting = ['-c', 'echo $$; exec sleep 600'];
  const { aborted, stdout } = await runProgram('/bin/sh', waiting, {
    ...options,
    signal: stop.signal,
    onOutput: () => stop.abort(),
  });
  expect([aborted, box.read(CALLS)]).toEqual([true, `/pid ${stdout.trim()} /t /f\n`]);
});

test('without taskkill, the command itself is still ended', async () => {
  const { options } = windows({});
  expect(await runProgram('/bin/sleep', ['600'], { ...options, timeoutMs: 1 })).toMatchObject({
    timedOut: true,
    exitCode: null,
  });
});

test('arguments pass through no shell, and the exit code comes back', async () => {
  const { options } = windows({ 'echo.exe': 'printf "%s|" "$@"; exit 3' });
  const result = await runProgram('./echo.exe', ['a & b', '%PATH%'], options);
  expect(result).toMatchObject({ exitCode: 3, stdout: 'a & b|%PATH%|' });
});

test("git is never the project's own git.exe", () => {
  const { box } = windows({ 'git.exe': '', '~/Git/git.exe': '' });
  const find = (Path) => gitProgram({ env: { Path }, platform: 'win32' });
  expect(find(`.:${box.path('~/Git')}`)).toBe(box.path('~/Git/git.exe'));
  expect(find('.')).toBe('C:\\Program Files\\Git\\cmd\\git.exe');
});

test("a hook's line is quoted for PowerShell", () => {
  const launcher = ['C:\\Program Files\\node.exe', "C:\\O'Neil\\$x\\solobot.cjs"];
  expect(launchLine({ workspace: { system: { platform: 'win32' } }, launcher })).toBe(
    "& 'C:\\Program Files\\node.exe' 'C:\\O''Neil\\$x\\solobot.cjs'",
  );
});
