import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Installation, Workspace } from '../../workspace/workspace.ts';

/** Where SoloBot's plugin for OpenCode goes, in each scope. */
export const opencodePlugins = ({ root, system }: Workspace) => ({
  workspace: join(root, '.opencode', 'plugins', 'solobot.js'),
  user: join(system.env.XDG_CONFIG_HOME || join(system.home, '.config'), 'opencode', 'plugins', 'solobot.js'),
});

const fixIfSilent =
  'Restart OpenCode without --pure, and send a message. If this stays, run `solobot install opencode` again.';

export function inspectOpencode(workspace: Workspace): Installation | undefined {
  const file = Object.values(opencodePlugins(workspace)).find((path) => existsSync(path));
  return file ? { file, fixIfSilent, obstacles: [] } : undefined;
}
