import type { Installer } from '../host.ts';
import { opencodePlugins } from './inspect.ts';
import source from './plugin.js' with { type: 'text' };

export const opencodeInstaller: Installer = {
  // The plugin registers the commands and the MCP server itself, so no file of the user's is edited.
  additions: (setup) => [
    {
      kind: 'file',
      file: opencodePlugins(setup.workspace)[setup.scope],
      text: source.replace(/(?<=^const LAUNCHER = ).*(?=;)/m, () => JSON.stringify(setup.launcher)),
    },
  ],
  remainingSteps: () => ['Restart OpenCode if it is running, and type: /solobot Fix all failing tests'],
};
