import { fail } from '../diagnostics/diagnostic.ts';
import { abridge } from '../diagnostics/text.ts';
import { gitProgram } from '../process/find.ts';
import { runProgram, type ShellOptions, verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { withoutGitState } from './git.ts';

const TIMEOUT_MS = 10 * 60_000;

/** Git as the user would run it, hooks and signing included. Only `--worktree`, `--commit` and `pr` write to their repository. */
export async function gitAsUser(
  { root, system: { env, platform } }: Workspace,
  args: string[],
  fix: string | null,
  { index, ...more }: Pick<ShellOptions, 'input' | 'signal'> & { index?: string } = {},
): Promise<string> {
  const options = {
    cwd: root,
    env: { ...env, ...withoutGitState(env), GIT_INDEX_FILE: index },
    platform,
    timeoutMs: TIMEOUT_MS,
    ...more,
  };
  const result = await runProgram(gitProgram({ env, platform }), args, options);
  if (result.exitCode === 0) return result.stdout;
  const cause = `git ${args[0]} ${verdictOf({ ...result, passed: false })}. ${abridge(result.output.trim(), 600)}`;
  return fail('git', cause.trim(), { fix });
}
