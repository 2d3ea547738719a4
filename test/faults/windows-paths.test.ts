import { expect, test, vi } from 'vitest';
import { compileGlobs } from '../../src/patterns/globs.ts';
import { pathFolders } from '../../src/process/find.ts';
import { filesNamedIn } from '../../src/process/shell-line.ts';
import { displayPath, policyFolders, projectPath } from '../../src/workspace/paths.ts';

// On Windows, Node's `path` is `path.win32`. No file of these names exists.
vi.mock('node:path', async (original) => (await original()).win32);

const system = { home: 'C:\\Users\\李', cwd: 'C:\\Users\\李\\my shop\\src', platform: 'win32', env: {} };
const workspace = { root: 'C:\\Users\\李\\my shop', system };

test.each([
  ['C:\\Users\\李\\my shop\\db\\a.sql', 'db/a.sql'],
  ['c:/users/李/MY SHOP/db/a.sql', 'db/a.sql'],
  ['..\\db\\a.sql', 'db/a.sql'],
  ['\\Users\\李\\my shop\\db\\a.sql', 'db/a.sql'],
  ['..a\\b.ts', 'src/..a/b.ts'],
  ['D:\\Users\\李\\my shop\\db\\a.sql', undefined],
  ['C:\\Users\\李\\my shop 2\\a.sql', undefined],
  ['..\\..\\a.sql', undefined],
  ['\\\\server\\share\\a.sql', undefined],
])('in the project, %s is %s', (path, expected) => {
  expect(projectPath(workspace, path)).toBe(expected);
});

test('a project may be on a share, or be a whole drive', () => {
  expect(projectPath({ root: '\\\\server\\share\\shop', system }, '//server/share/shop/a.ts')).toBe('a.ts');
  expect(projectPath({ root: 'D:\\', system }, 'd:\\src\\a.ts')).toBe('src/a.ts');
});

test.each([
  ['C:\\Users\\李\\my shop', '.'],
  ['c:\\Users\\李\\.solobot\\SOLOBOT.md', '~/.solobot/SOLOBOT.md'],
  ['D:\\notes.md', 'D:\\notes.md'],
])('%s is shown as %s', (path, expected) => {
  expect(displayPath(workspace, path)).toBe(expected);
});

test.each([
  'cat ../db/a.sql',
  "cat 'C:\\Users\\李\\my shop\\db\\a.sql'",
  'cat "/c/Users/李/my shop/db/a.sql" 2>/dev/null',
  'cd /c && cat Users/李/my\\ shop/db/a.sql',
  'cat ~/my\\ shop/db/a.sql',
])('in Git Bash, %s names the file', (line) => {
  expect(filesNamedIn(line, system).map(({ path }) => projectPath(workspace, path))).toEqual(['db/a.sql']);
});

test('a pattern may have backslashes, and no drive', () => {
  expect(compileGlobs(['.\\db\\**\\*.sql'])(projectPath(workspace, '..\\db\\old\\a.sql'))).toBe(true);
  expect(() => compileGlobs(['C:\\shop\\**'])).toThrow('outside the project');
});

test('the search path and the policy folders', () => {
  expect(pathFolders({ Path: 'C:\\Windows;"D:\\My Tools"' })).toEqual(['C:\\Windows', 'D:\\My Tools']);
  expect(policyFolders(system)).toEqual(['C:\\ProgramData\\solobot', 'C:\\ProgramData\\hawacode']);
});
