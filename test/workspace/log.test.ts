import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { logFailure } from '../../src/workspace/log.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';

const LOG = '.solobot/logs/solobot.log';

/** Logs one failure, and returns the path of the state folder's log. */
function failIn(box, workspace = openWorkspace(box.system)) {
  logFailure(workspace, 'read the notes', () => {
    throw new Error('No luck');
  });
  return join(workspace.stateDir, 'solobot.log');
}

test("a failure goes to the project's log", () => {
  const box = sandbox({ '.solobot/keep': '' }, { git: false });
  expect(box.exists(failIn(box))).toBe(false);
  expect(box.read(LOG)).toMatch(/could not read the notes: .*No luck/);
});

test('a project without .solobot/ does not get one', () => {
  const box = sandbox({}, { git: false });
  expect(box.read(failIn(box))).toMatch(/could not read the notes: .*No luck/);
  expect(box.exists('.solobot')).toBe(false);
});

test('a log that is a link is not followed, and the state folder keeps the entry and the cause', () => {
  const box = sandbox({ '.solobot/logs/keep': '', '~/mine.txt': 'mine' }, { git: false });
  symlinkSync(box.path('~/mine.txt'), box.path(LOG));
  expect(box.read(failIn(box))).toMatch(/No luck.*could not write the log: .*is a link/s);
  expect(box.read('~/mine.txt')).toBe('mine');
});

test('if no log can be written, the entry goes to stderr', () => {
  const box = sandbox({ '.solobot/logs': 'a file', '~/.solobot': 'a file' }, { git: false });
  const stderr = vi.spyOn(process.stderr, 'write').mockReturnValue(true);
  onTestFinished(() => stderr.mockRestore());
  failIn(box);
  expect(stderr).toHaveBeenCalledExactlyOnceWith(expect.stringMatching(/No luck.*could not write the log/s));
});
