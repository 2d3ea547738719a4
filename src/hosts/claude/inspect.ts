import { existsSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { hostSettings, readHostFile } from '../../config/host-files.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import type { Installation, System, Workspace } from '../../workspace/workspace.ts';

const ClaudePlugins = z.object({
  plugins: z.record(
    z.string(),
    z.array(
      z.object({
        installPath: z.string().optional(),
        projectPath: z.string().optional(),
        scope: z.string().optional(),
      }),
    ),
  ),
});
const ClaudeSettings = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  disableAllHooks: z.unknown().optional(),
});

export const claudeHome = ({ env, home }: System): string => env.CLAUDE_CONFIG_DIR || join(home, '.claude');

/**
 * Where `solobot install` puts the plugin, in each scope. The client loads it with no entry in any settings, and only
 * one plugin of a name (https://code.claude.com/docs/en/plugins-reference#skills-directory-plugins).
 */
export const claudePlugins = ({ root, system }: Workspace) => ({
  user: join(claudeHome(system), 'skills', 'solobot'),
  workspace: join(root, '.claude', 'skills', 'solobot'),
});

const pluginList = (system: System): string => join(claudeHome(system), 'plugins', 'installed_plugins.json');

/** The folders of a plugin that was installed from a marketplace. */
export const installedFolders = (workspace: Workspace, plugin: string): string[] =>
  Object.entries(hostSettings(workspace, pluginList(workspace.system), ClaudePlugins)?.plugins ?? {})
    .filter(([id]) => id.startsWith(`${plugin}@`))
    .flatMap(([, installs]) => installs.flatMap(({ installPath }) => installPath ?? []));

const isFor = (root: string, { projectPath = root }): boolean => within(root, resolveLinks(projectPath)) !== undefined;

export const marketplacePlugins = ({ root, system }: Workspace) =>
  Object.entries(readHostFile(pluginList(system), ClaudePlugins)?.plugins ?? {})
    .filter(([id]) => id.startsWith('solobot@'))
    .flatMap(([id, installs]) =>
      installs
        .filter((install) => isFor(root, install))
        .flatMap(({ installPath: folder, scope = 'user' }) => {
          const command = (verb: string) => `claude plugin ${verb} ${id} --scope ${scope}`;
          return folder ? { folder, update: command('update'), remove: command('uninstall') } : [];
        }),
    );

const fixIfSilent =
  'Start a new Claude Code session. If this stays, see that `node` 20 or later is on its PATH, and run `claude --debug`.';

export function inspectClaude(workspace: Workspace): Installation | undefined {
  const { root, system } = workspace;
  const folder = claudeHome(system);
  const list = pluginList(system);
  const listed = Object.entries(readHostFile(list, ClaudePlugins)?.plugins ?? {})
    .filter(([id, installs]) => id.startsWith('solobot@') && installs.some((install) => isFor(root, install)))
    .map(([id]) => id);
  const placed = Object.values(claudePlugins(workspace))
    .map((plugin) => join(plugin, 'hooks', 'hooks.json'))
    .find((path) => listed.length === 0 && existsSync(path));
  const [file, ids] = placed ? [placed, ['solobot@skills-dir']] : [list, listed];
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
  if (!ids.some((plugin) => decider(plugin)?.enabledPlugins?.[plugin] ?? placed)) {
    const { scope = 'user', path = file } = decider(id) ?? {};
    const details = { file: path, fix: `Run: claude plugin enable ${id} --scope ${scope}` };
    obstacles.push(warning('hooks-disabled', "SoloBot's plugin is installed in Claude Code but not enabled.", details));
  }
  return { file, fixIfSilent, obstacles };
}
