import type { Readable, Writable } from 'node:stream';
import { serverEnvironment } from '../../config/environment.ts';
import { maskSecrets } from '../../config/redact.ts';
import { abridge } from '../../diagnostics/text.ts';
import { runProgram } from '../../process/run.ts';
import { fromHome } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { deadline, unless } from '../waiting.ts';
import type { Blame } from './server.ts';

export type Program = Awaited<ReturnType<typeof startProgram>>;

/** How long a server has to leave by itself, once its input is closed. */
const LEAVE_MS = 500;
/** The shell's codes for a program that is missing or cannot be run. */
const NOT_RUN = [126, 127];

/** A value that is just `${NAME}` passes that variable on, also in a settings.json, which has no placeholders. */
function filled(asked: Record<string, string>, env: NodeJS.ProcessEnv, blame: Blame): NodeJS.ProcessEnv {
  const fill = (whole: string, name: string) => {
    if (env[name] !== undefined) return env[name];
    throw blame(`asks for ${whole}, which is not set`, `Set the variable ${name}, or take it out of "env".`);
  };
  return Object.fromEntries(Object.entries(asked).map(([name, value]) => [name, value.replace(/^\$\{(\w+)\}$/, fill)]));
}

/** Starts a server in the project's root. It ends, with all that it started, when we do: even by SIGKILL. */
export async function startProgram(
  workspace: Workspace,
  blame: Blame,
  words: string[],
  asked: Record<string, string> = {},
) {
  const { root, system } = workspace;
  const env = { ...serverEnvironment(workspace, words), ...filled(asked, system.env, blame) };
  const [command = '', ...args] = words.map((word) => fromHome(word, system.home));
  const fix = /\s/.test(command)
    ? 'Give the program and each of its arguments as a string of its own.'
    : 'Install it, or correct "command".';
  const killer = new AbortController();
  let attach: (pipes: { stdin: Writable; stdout: Readable }) => void = () => {};
  const attached = new Promise<Parameters<typeof attach>[0]>((resolve) => {
    attach = resolve;
  });
  const ended = runProgram(command, args, {
    ...{ cwd: root, env, platform: system.platform },
    ...{ signal: killer.signal, endStrays: true, attach },
  }).then(
    ({ exitCode, output }) =>
      NOT_RUN.includes(exitCode ?? 0)
        ? blame('cannot be started', fix, output.replace(/^sh: (line )?\d+: (exec: )?/, ''))
        : blame(
            exitCode === null ? 'was killed' : `exited with code ${exitCode}`,
            `Run its command in a terminal to see what it needs. To pass it a variable, add "NAME": "\${NAME}" to its "env".`,
            abridge(maskSecrets(workspace, output), 550),
          ),
    (thrown) => blame('cannot be started', fix, thrown),
  );
  const { stdin, stdout } = await Promise.race([attached, ended.then((failure) => Promise.reject(failure))]);
  return {
    stdin,
    stdout,
    /** Resolves, when it has ended, to what the user should hear if that was not expected. */
    ended,
    /** That same failure, if it is ending now: a pipe breaks a moment before the exit is known. */
    lastWords: () =>
      unless(deadline(LEAVE_MS * 2), ended).catch((thrown) =>
        Object(thrown).name === 'TimeoutError' ? undefined : Promise.reject(thrown),
      ),
    async stop(): Promise<void> {
      stdin.end();
      await unless(deadline(LEAVE_MS), ended).catch(() => killer.abort());
      await ended;
    },
  };
}
