import { execFile } from 'node:child_process';
import { withoutGitState } from '../checkpoints/git.ts';
import { error } from '../diagnostics/diagnostic.ts';
import { Failure } from '../diagnostics/failure.ts';
import { abridge } from '../diagnostics/text.ts';
import { gitProgram } from '../process/find.ts';
import type { Workspace } from '../workspace/workspace.ts';

const TIMEOUT_MS = 10 * 60_000;

/** Git as the user would run it, hooks and signing included. Only `--worktree` and `--commit` write to their repository. */
export function gitAsUser({ root, system }: Workspace, args: string[], fix: string, input = ''): Promise<string> {
  const env = { ...system.env, ...withoutGitState(system.env) };
  return new Promise((done, failed) => {
    const options = { cwd: root, env, timeout: TIMEOUT_MS, maxBuffer: 2 ** 28 };
    const child = execFile(gitProgram(system), args, options, (fault, stdout, stderr) => {
      if (!fault) return done(stdout);
      const cause = abridge(`${stdout}${stderr}`.trim() || fault.message, 600);
      failed(new Failure([error('git', `git ${args[0]} failed: ${cause}`, { fix })]));
    });
    child.stdin?.on('error', () => {}).end(input);
  });
}
