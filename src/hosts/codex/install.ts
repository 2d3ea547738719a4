import { join } from 'node:path';
import { stringify } from 'smol-toml';
import type { Command } from '../../commands/command.ts';
import { COMMANDS } from '../../commands/table.ts';
import { codexFolders } from '../../config/host-files.ts';
import { RUN_VARIABLE } from '../../loop/owner.ts';
import type { Addition, Installer, Setup } from '../host.ts';
import { launchLine } from '../shared/hook-output.ts';
import { HOOK_ARGUMENTS } from './inspect.ts';
import { commandName, HOOKS, NAME, PROJECT_HOOK, skillText } from './wiring.ts';

/** Codex gives this to the user's shell. */
function hookCommand(setup: Setup): string {
  const mark = setup.workspace.system.platform === 'win32' ? `$env:${PROJECT_HOOK}=1; ` : `env ${PROJECT_HOOK}=1 `;
  return `${setup.scope === 'workspace' ? mark : ''}${launchLine(setup)} ${HOOK_ARGUMENTS}`;
}

/** Codex offers its skills after a `$`, and will not send a message that ends in a name that it lacks. */
function skillOf({ name, summary }: Command, top: string): Addition[] {
  const folder = name === 'run' ? top : join(top, name);
  return [
    { kind: 'file', file: join(folder, 'SKILL.md'), text: skillText(commandName(name).slice(1), summary) },
    { kind: 'file', file: join(folder, 'agents/openai.yaml'), text: 'policy:\n  allow_implicit_invocation: false\n' },
  ];
}

function additions(setup: Setup): Addition[] {
  const { workspace, scope, launcher } = setup;
  const folder = codexFolders(workspace)[scope];
  const [command, ...args] = launcher;
  // A server gets only the variables that it names.
  const server = { command, args: [...args, 'mcp'], env_vars: [RUN_VARIABLE, 'SOLOBOT_POLICY_DIR'] };
  return [
    ...Object.entries(HOOKS).map(
      ([event, handler]): Addition => ({
        kind: 'json',
        file: join(folder, 'hooks.json'),
        path: ['hooks', event],
        value: { hooks: [{ type: 'command', command: hookCommand(setup), ...handler }] },
        inList: true,
      }),
    ),
    { kind: 'toml', file: join(folder, 'config.toml'), text: stringify({ mcp_servers: { [NAME]: server } }) },
    ...COMMANDS.flatMap((command) => skillOf(command, join(folder, 'skills', NAME))),
  ];
}

export const codexInstaller: Installer = {
  additions,
  remainingSteps: ({ scope }) => [
    ...(scope === 'workspace' ? ['Start Codex in this project, and trust the project when it asks.'] : []),
    "In Codex, open /hooks and trust SoloBot's hooks. Until then Codex skips them, and `codex exec` does not say so.",
    `Start a new session, and type: ${commandName('run')} Fix all failing tests`,
  ],
};
