import { stripVTControlCharacters } from 'node:util';
import * as z from 'zod';
import { modelKeyVariables, without } from '../../config/environment.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import { lines } from '../../diagnostics/text.ts';
import { findProgram } from '../../process/find.ts';
import { bounded, runProgram, runShell, type ShellOptions, UNATTENDED } from '../../process/run.ts';
import { usesCmd } from '../../process/shell.ts';
import { filesNamedIn } from '../../process/shell-line.ts';
import { defineTool, type KitLoader, type Use } from '../tools/tool.ts';
import { partsOf } from './parts.ts';
import { aboutBash, exitText, MIDDLE_LEFT_OUT, timedOutText } from './texts.ts';

const DEFAULT_SECONDS = 120;
const MAX_SECONDS = 3600;
const [HEAD, TAIL] = [10_000, 20_000];

export const shellKit: KitLoader = ({ workspace, settings, report }) => {
  const { system } = workspace;
  // Other settings without effect get a note in `solobot config`. With this one, the user believes that they are safe.
  if (settings['general.sandboxSystemRestrict']) {
    const fix = 'To confine them, run SoloBot in a container.';
    report(warning('no-sandbox', 'Commands have all your rights, despite "general.sandboxSystemRestrict".', { fix }));
  }
  // `env` or a failing script would print them into the conversation.
  const env = without({ ...UNATTENDED, ...system.env }, modelKeyVariables(workspace));
  const { cwd, platform } = system;
  const isCmd = usesCmd(system);
  const bash = platform === 'win32' ? undefined : findProgram('bash', system.env, platform);

  async function run(command: string, seconds: number, { caller, signal }: Use): Promise<string> {
    const output = bounded(HEAD, TAIL);
    let size = 0;
    const options: ShellOptions = {
      ...{ cwd, platform, signal, timeoutMs: seconds * 1000, endStrays: true },
      // By this, the engine refuses the user's own commands to a loop's agent.
      env: { ...env, SOLOBOT_SESSION: caller.session?.id },
      onOutput(text) {
        size += text.length;
        output.add(text);
      },
    };
    const { exitCode, timedOut } = await (bash
      ? runProgram(bash, ['-c', command], options)
      : runShell(command, options));
    signal.throwIfAborted();
    return lines(
      stripVTControlCharacters(output.text()).trimEnd(),
      size > HEAD + TAIL && MIDDLE_LEFT_OUT,
      timedOut ? timedOutText(seconds) : exitCode !== 0 && exitText(exitCode),
    );
  }

  const tool = defineTool({
    name: 'bash',
    description: aboutBash(
      isCmd ? 'cmd.exe' : platform === 'win32' ? 'Git Bash' : bash ? 'bash' : 'sh',
      DEFAULT_SECONDS,
    ),
    input: z.object({ command: z.string().min(1), timeout: z.number().positive().max(MAX_SECONDS).optional() }),
    prepare: ({ command, timeout = DEFAULT_SECONDS }) => ({
      subject: command,
      touches: filesNamedIn(command, system),
      shell: { command, cwd: system.cwd },
      asks: partsOf(command, isCmd),
      run: (use) => run(command, timeout, use),
    }),
  });
  return { tools: [tool] };
};
