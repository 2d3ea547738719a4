import { join } from 'node:path';
import * as z from 'zod';
import { warning } from '../../diagnostics/diagnostic.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Installation, readHostFile } from './installation.ts';

const ClaudePlugins = z.object({
  plugins: z.record(z.string(), z.array(z.object({ projectPath: z.string().optional() }))),
});
const ClaudeSettings = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  disableAllHooks: z.unknown().optional(),
});

export function inspectClaude({ root, system }: Workspace): Installation | undefined {
  const folder = system.env.CLAUDE_CONFIG_DIR || join(system.home, '.claude');
  const file = join(folder, 'plugins', 'installed_plugins.json');
  const isHere = ({ projectPath = root }) => within(root, resolveLinks(projectPath)) !== undefined;
  const ids = Object.entries(readHostFile(file, ClaudePlugins)?.plugins ?? {})
    .filter(([id, installs]) => id.startsWith('solobot@') && installs.some(isHere))
    .map(([id]) => id);
  const [id] = ids;
  if (!id) return undefined;

  const layers = Object.entries({
    local: join(root, '.claude', 'settings.local.json'),
    project: join(root, '.claude', 'settings.json'),
    user: join(folder, 'settings.json'),
  }).map(([scope, path]) => ({ scope, path, ...readHostFile(path, ClaudeSettings) }));
  const decider = (plugin: string) => layers.find(({ enabledPlugins }) => enabledPlugins?.[plugin] !== undefined);
  // Unlike a plugin, hooks that one file has switched off stay off whatever a higher one says.
  const obstacles = layers
    .filter(({ disableAllHooks }) => disableAllHooks === true)
    .map(({ path }) =>
      warning('hooks-disabled', '"disableAllHooks" keeps Claude Code from calling SoloBot.', {
        file: path,
        fix: 'Remove that key, and start a new session.',
      }),
    );
  if (!ids.some((plugin) => decider(plugin)?.enabledPlugins?.[plugin])) {
    const { scope = 'user', path = file } = decider(id) ?? {};
    const details = { file: path, fix: `Run: claude plugin enable ${id} --scope ${scope}` };
    obstacles.push(warning('hooks-disabled', "SoloBot's plugin is installed in Claude Code but not enabled.", details));
  }
  return { file, obstacles };
}
