import { join } from 'node:path';
import type { Host, Setup } from '../host.ts';
import source from './plugin.js' with { type: 'text' };

function folderOf({ scope, workspace: { root, system } }: Setup): string {
  if (scope === 'workspace') return join(root, '.opencode');
  return join(system.env.XDG_CONFIG_HOME || join(system.home, '.config'), 'opencode');
}

export const opencode: Host = {
  title: 'OpenCode',
  answerHook: async (...given) => (await import('./hook.ts')).answerHook(...given),
  // The plugin registers the commands and the MCP server itself, so no file of the user's is edited.
  additions: (setup) => [
    {
      kind: 'file',
      file: join(folderOf(setup), 'plugins', 'solobot.js'),
      text: source.replace(/(?<=^const LAUNCHER = ).*(?=;)/m, () => JSON.stringify(setup.launcher)),
    },
  ],
  remainingSteps: () => ['Restart OpenCode if it is running.'],
};
