import { join } from 'node:path';
import type { Command } from '../../commands/command.ts';
import { COMMANDS } from '../../commands/table.ts';
import { geminiFolders } from '../../config/host-files.ts';
import type { Addition, Installer, Setup } from '../host.ts';
import { launchLine } from '../shared/hook-output.ts';
import { commandBody, commandHeading, PID_VARIABLE, WIRING } from './wiring.ts';

const MINUTE_MS = 60_000;
/** The client ignores a hook that times out. SoloBot puts its own limit on each command that it runs. */
const DAY_MS = 24 * 60 * MINUTE_MS;

export const geminiInstaller: Installer = {
  additions(setup) {
    const { workspace, scope, launcher } = setup;
    const folder = geminiFolders(workspace)[scope];
    const file = join(folder, 'settings.json');
    const [program, ...args] = launcher;
    const hooks = Object.entries(WIRING).map(([event, { runsCommands }]): Addition => {
      const timeout = runsCommands ? DAY_MS : 5 * MINUTE_MS;
      const hook = { type: 'command', name: 'solobot', command: hookCommand(setup), timeout };
      return { file, kind: 'json', path: ['hooks', event], value: { hooks: [hook] }, inList: true };
    });
    const commands = COMMANDS.map((command): Addition => {
      const name = command.name === 'run' ? 'solobot' : `solobot/${command.name}`;
      return { file: join(folder, 'commands', `${name}.toml`), kind: 'file', text: commandFile(command) };
    });
    // Untrusted, each call would wait for the user, and a headless session would not be offered the tools.
    const server = { command: program, args: [...args, 'mcp'], trust: true };
    return [...hooks, { file, kind: 'json', path: ['mcpServers', 'solobot'], value: server }, ...commands];
  },

  remainingSteps: () => [
    "Start a new Gemini CLI session, and trust the project's folder when it asks. `--skip-trust` is not enough: it skips hooks without a word.",
    'For long loops, consider setting `model.disableLoopDetection`: the client ends a turn that repeats a tool call.',
    'Then type: /solobot Fix all failing tests',
  ],
};

function hookCommand(setup: Setup): string {
  const pid = setup.workspace.system.platform === 'win32' ? '' : `${PID_VARIABLE}=$PPID `;
  return `${pid}${launchLine(setup)} hook gemini`;
}

/**
 * A command's TOML file. Its prompt has no `{{args}}`, which would lose the user's line breaks and spacing:
 * without it, the client appends the whole line as it was typed.
 */
const commandFile = ({ name, summary, startsLoop = false }: Command): string =>
  `description = ${JSON.stringify(summary)}\nprompt = ${JSON.stringify(`${commandHeading(name)}\n${commandBody(startsLoop)}`)}\n`;
