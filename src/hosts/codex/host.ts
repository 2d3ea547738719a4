import { join } from 'node:path';
import { stringify } from 'smol-toml';
import { codexFolders, HOOK_ARGUMENTS } from '../../engine/doctor/codex.ts';
import { RUN_VARIABLE } from '../../engine/ownership.ts';
import type { Addition, Host, Setup } from '../host.ts';
import { launchLine } from '../shared/launch.ts';
import { SKILL } from './text.ts';
import { HOOKS, NAME, PROJECT_HOOK, spell } from './wiring.ts';

/** Codex gives this to the user's shell. */
function hookCommand(setup: Setup): string {
  const mark = setup.workspace.system.platform === 'win32' ? `$env:${PROJECT_HOOK}=1; ` : `env ${PROJECT_HOOK}=1 `;
  return `${setup.scope === 'workspace' ? mark : ''}${launchLine(setup)} ${HOOK_ARGUMENTS}`;
}

function additions(setup: Setup): Addition[] {
  const { workspace, scope, launcher } = setup;
  const folder = codexFolders(workspace)[scope];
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
  answerHook: async (system, input, signal) => (await import('./hook.ts')).answerHook(system, input, signal),
  additions,
  remainingSteps: ({ scope }) => [
    ...(scope === 'workspace' ? ['Start Codex in this project, and trust the project when it asks.'] : []),
    "In Codex, open /hooks and trust SoloBot's hooks. Until then Codex skips them, and `codex exec` does not say so.",
    `Start a new session, and type: ${spell('run')} Fix all failing tests`,
  ],
};
