import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Installation } from '../shared/host-files.ts';

/** Where SoloBot's plugin for OpenCode goes, in each scope. */
export const opencodePlugins = ({ root, system }: Workspace) => ({
  workspace: join(root, '.opencode', 'plugins', 'solobot.js'),
  user: join(system.env.XDG_CONFIG_HOME || join(system.home, '.config'), 'opencode', 'plugins', 'solobot.js'),
});

export function inspectOpencode(workspace: Workspace): Installation | undefined {
  const file = Object.values(opencodePlugins(workspace)).find((path) => existsSync(path));
  return file ? { file, obstacles: [] } : undefined;
}
