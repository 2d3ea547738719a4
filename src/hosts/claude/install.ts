import { join } from 'node:path';
import type { Installer } from '../host.ts';
import { commandName } from '../shared/hook-output.ts';
import { claudePlugins, installedFolders } from './inspect.ts';
import { pluginFor } from './plugin-files.ts';
import { PLUGIN } from './wiring.ts';

export const claudeInstaller: Installer = {
  additions: (setup) =>
    Object.entries(pluginFor(setup.launcher, ['hook', 'claude'])).map(([name, text]) => ({
      kind: 'file',
      file: join(claudePlugins(setup.workspace)[setup.scope], name),
      text,
    })),

  remainingSteps: ({ workspace, scope }) => [
    ...(installedFolders(workspace, PLUGIN).length > 0
      ? [
          `SoloBot is also installed from a marketplace, and that copy wins. To use this one, run: claude plugin uninstall ${PLUGIN}`,
        ]
      : []),
    ...(scope === 'workspace'
      ? [
          "Start Claude Code in the project's top folder, and trust it when asked. Until then the plugin is skipped, and `claude -p` does not ask.",
        ]
      : []),
    `Start a new session, and type: ${commandName('run')} Fix all failing tests`,
  ],
};
