import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { RUN_VARIABLE } from '../../engine/ownership.ts';
import type { Addition, Host, Setup } from '../host.ts';
import { answerHook } from './hook.ts';
import { SKILL } from './text.ts';
import { codexHome, HOOK_ARGUMENTS, HOOKS, NAME, PROJECT_HOOK, spell } from './wiring.ts';

/** Codex gives this to the user's shell. */
function hookCommand({ workspace, scope, launcher }: Setup): string {
  if (workspace.system.platform === 'win32') {
    const quoted = launcher.map((word) => `'${word.replaceAll("'", "''")}'`).join(' ');
    return `${scope === 'workspace' ? `$env:${PROJECT_HOOK}=1; ` : ''}& ${quoted} ${HOOK_ARGUMENTS}`;
  }
  const quoted = launcher.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
  return `${scope === 'workspace' ? `env ${PROJECT_HOOK}=1 ` : ''}${quoted} ${HOOK_ARGUMENTS}`;
}

function additions(setup: Setup): Addition[] {
  const { workspace, scope, launcher } = setup;
  const folder = scope === 'user' ? codexHome(workspace.system) : join(workspace.root, '.codex');
  const [command, ...args] = launcher;
  // A server gets only the variables that it names.
  const server = { command, args: [...args, 'mcp'], env_vars: [RUN_VARIABLE, 'SOLOBOT_POLICY_DIR'] };
  const skill = (name: string, text: string): Addition => ({
    kind: 'file',
    file: join(folder, 'skills', NAME, name),
    text,
  });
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
    skill('SKILL.md', SKILL),
    skill('agents/openai.yaml', 'policy:\n  allow_implicit_invocation: false\n'),
  ];
}

export const codex: Host = {
  title: 'Codex',
  answerHook,
  additions,
  remainingSteps: ({ scope }) => [
    ...(scope === 'workspace' ? ['Start Codex in this project, and trust the project when it asks.'] : []),
    "In Codex, open /hooks and trust SoloBot's hooks. Until then Codex skips them, and `codex exec` does not say so.",
    `Start a new session, and type: ${spell('run')} Fix all failing tests`,
  ],
};
