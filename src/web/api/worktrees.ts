// The loops in the project's worktrees. The page names one, and only a name in SoloBot's own list leads anywhere.
import { commandNameFor } from '../../commands/worktree-flag.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { linkedWorktrees, worktreeLoops } from '../../loop/worktrees.ts';
import type { Caller } from '../../workspace/caller.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export async function worktreesOverview(workspace: Workspace) {
  const loops = await worktreeLoops(workspace);
  return { loops: loops.map(({ workspace: its, ...loop }) => ({ ...loop, opens: its !== undefined })) };
}

/** The caller in the worktree of exactly that name. */
export function inWorktree<Who extends Caller>(caller: Who, name: string): Who {
  const found =
    linkedWorktrees(caller.workspace).find((each) => each.name === name) ??
    fail('no-worktree', `No worktree with a loop is called "${name}".`);
  const workspace =
    found.workspace ??
    fail('worktree-missing', found.problem ?? `The folder of the worktree ${name} is gone.`, { file: found.folder });
  return { ...caller, workspace, commandName: commandNameFor(caller, found) };
}
