import { rmSync } from 'node:fs';
import { describe, expect, it } from 'vitest';
import { isStillAt, readHead } from '../../src/checks/git-state.ts';
import { openWorkspace } from '../../src/workspace/workspace.ts';
import { sandbox } from '../support/sandbox.ts';

describe('whether HEAD is where it was, read from the files of git', () => {
  it.each([
    ['on a branch', '.', []],
    ['on a packed branch', '.', ['pack-refs', '--all']],
    ['on a detached head', '.', ['checkout', '--detach']],
    ['before the first commit', '.', ['checkout', '--orphan', 'fresh']],
    ['in a linked worktree', '../linked', ['worktree', 'add', '../linked']],
    ['in a project below the repository', 'app', []],
  ])('is yes %s, until the next commit', async (_, folder, setUp) => {
    const box = sandbox({ 'app/.solobot/CODE.md': '' });
    if (setUp.length > 0) box.git(...setUp);
    const workspace = openWorkspace({ ...box.system, cwd: box.path(folder) });
    const head = await readHead(workspace);
    expect(isStillAt(workspace, head)).toBe(true);
    box.git('-C', folder, 'commit', '--allow-empty', '-m', 'More');
    expect(isStillAt(workspace, head)).toBe(false);
  });

  it('is no on another branch at the same commit, and once the repository is gone', async () => {
    const box = sandbox();
    const workspace = openWorkspace(box.system);
    const head = await readHead(workspace);
    box.git('switch', '-c', 'other');
    expect(isStillAt(workspace, head)).toBe(false);
    box.git('switch', 'main');
    expect(isStillAt(workspace, head)).toBe(true);
    rmSync(box.path('.git'), { recursive: true });
    expect(isStillAt(workspace, head)).toBe(false);
  });
});
