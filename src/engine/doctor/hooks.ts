import { join } from 'node:path';
import { parse } from 'jsonc-parser';
import * as z from 'zod';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { attempt } from '../../diagnostics/failure.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import { readText } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { hookActivity } from '../context/activity.ts';
import type { Examined } from './examined.ts';
import { inspectOpencode } from './opencode.ts';

interface Installation {
  /** Where the host records it. */
  file: string;
  /** The host's settings that keep the hooks from firing. */
  obstacles: Diagnostic[];
}

interface Host {
  title: string;
  /** Undefined if SoloBot is not installed there for this project. */
  inspect(workspace: Workspace): Installation | undefined;
  /** How to get the hooks to fire. */
  fix: string;
}

const HOSTS: Record<string, Host> = {
  claude: {
    title: 'Claude Code',
    inspect: inspectClaude,
    fix: 'Start a new Claude Code session. If this stays, see that `node` 20 or later is on its PATH, and run `claude --debug`.',
  },
  opencode: {
    title: 'OpenCode',
    inspect: inspectOpencode,
    fix: 'Restart OpenCode without --pure, and send a message. If this stays, run `solobot install opencode` again.',
  },
  gemini: {
    title: 'Gemini CLI',
    inspect: inspectGemini,
    fix: 'Start a new Gemini CLI session, without --skip-trust, and trust the folder.',
  },
};

export function silentHooks({ workspace }: Examined): Diagnostic[] {
  const activity = hookActivity(workspace);
  return Object.entries(HOSTS).flatMap(([host, { title, inspect, fix }]) => {
    const found = inspect(workspace);
    if (!found) return [];
    if (found.obstacles.length > 0 || activity[host]) return found.obstacles;
    const message = `SoloBot is installed in ${title}, but its hooks have never fired.`;
    return [warning('hooks-silent', message, { file: found.file, fix })];
  });
}

/** Another program's file. If it is broken, that program says so. */
const readJson = <T>(file: string, schema: z.ZodType<T>): T | undefined =>
  attempt([], () => schema.parse(parse(readText(file) ?? '')));

const ClaudePlugins = z.object({
  plugins: z.record(z.string(), z.array(z.object({ projectPath: z.string().optional() }))),
});
const ClaudeSettings = z.object({
  enabledPlugins: z.record(z.string(), z.unknown()).optional(),
  disableAllHooks: z.unknown().optional(),
});

function inspectClaude({ root, system }: Workspace): Installation | undefined {
  const folder = system.env.CLAUDE_CONFIG_DIR || join(system.home, '.claude');
  const file = join(folder, 'plugins', 'installed_plugins.json');
  const isHere = ({ projectPath = root }) => within(root, resolveLinks(projectPath)) !== undefined;
  const ids = Object.entries(readJson(file, ClaudePlugins)?.plugins ?? {})
    .filter(([id, installs]) => id.startsWith('solobot@') && installs.some(isHere))
    .map(([id]) => id);
  const [id] = ids;
  if (!id) return undefined;

  const layers = Object.entries({
    local: join(root, '.claude', 'settings.local.json'),
    project: join(root, '.claude', 'settings.json'),
    user: join(folder, 'settings.json'),
  }).map(([scope, path]) => ({ scope, path, ...readJson(path, ClaudeSettings) }));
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

const GeminiSettings = z.object({
  hooks: z.unknown().optional(),
  hooksConfig: z.object({ enabled: z.boolean().optional(), disabled: z.array(z.string()).optional() }).optional(),
});

function inspectGemini({ root, system }: Workspace): Installation | undefined {
  const layers = [...new Set([root, system.env.GEMINI_CLI_HOME || system.home])]
    .map((folder) => join(folder, '.gemini', 'settings.json'))
    .map((file) => ({ file, ...readJson(file, GeminiSettings) }));
  const installed = layers.find(({ hooks = {} }) => JSON.stringify(hooks).includes('"name":"solobot"'));
  const decider = layers.find(({ hooksConfig }) => hooksConfig?.enabled !== undefined);
  const obstacles = layers
    .filter(
      (layer) => layer.hooksConfig?.disabled?.includes('solobot') || (layer === decider && !layer.hooksConfig?.enabled),
    )
    .map(({ file }) =>
      warning('hooks-disabled', '"hooksConfig" keeps Gemini CLI from calling SoloBot.', {
        file,
        fix: 'Remove "enabled": false, and "solobot" from "disabled", and start a new session.',
      }),
    );
  return installed && { file: installed.file, obstacles };
}
