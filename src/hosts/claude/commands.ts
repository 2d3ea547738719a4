import { join } from 'node:path';
import * as z from 'zod';
import { claudeHome } from '../../commands/doctor-claude.ts';
import { attempt } from '../../diagnostics/diagnostic.ts';
import { parseFrontMatter } from '../../markdown/front-matter.ts';
import { readText } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { PLUGIN } from './names.ts';
import { useSkill } from './text.ts';

/** Commands that act on the client itself, or that only the user may start. The Skill tool runs none of them. */
const USER_ONLY = new Set(
  `add-dir agents auto-mode-setup autocompact batch branch btw bug clear color compact config context copy cost
  debug deep-research diff doctor effort exit export fast feedback focus fork goal heapdump help hooks ide
  insights keybindings list-agents login logout mcp memory model output-style permissions plan plugin quit recap
  release-notes reload-plugins reload-skills rename resume rewind run-skill-generator sandbox skills stats status
  statusline tasks team-onboarding terminal-setup theme todos upgrade usage verify vim`.split(/\s+/),
);

const InstalledPlugins = z.object({ plugins: z.record(z.string(), z.array(z.object({ installPath: z.string() }))) });

/** The words that make the model run a slash command; undefined for one that it is known to be unable to run. */
export function invokeSkill(workspace: Workspace, typed: string, args: string): string | undefined {
  const name = typed.replace(/^\//, '');
  if (name.split(':')[0] === PLUGIN) return undefined;
  const definition = definitionFiles(workspace, name)
    .map(readIfPossible)
    .find((text) => text !== undefined);
  const callable = definition === undefined ? !USER_ONLY.has(name) : !isMarkedUserOnly(definition);
  return callable ? useSkill(name, args) : undefined;
}

const isMarkedUserOnly = (definition: string): boolean =>
  /^(true|yes|on|1)$/i.test(String(parseFrontMatter(definition).data['disable-model-invocation']));

/** Where the client looks for a command, in its order. A colon in the name stands for a plugin or a folder. */
function definitionFiles({ system }: Workspace, name: string): string[] {
  const userFolder = claudeHome(system);
  const [first = '', ...rest] = name.split(':');
  const filesIn = (folder: string, parts: string[]) => [
    join(folder, 'skills', ...parts, 'SKILL.md'),
    `${join(folder, 'commands', ...parts)}.md`,
  ];
  return [
    ...[userFolder, join(system.cwd, '.claude')].flatMap((folder) => filesIn(folder, [first, ...rest])),
    ...installedFolders(userFolder, first).flatMap((folder) => filesIn(folder, rest.length > 0 ? rest : [first])),
  ];
}

/** Where a plugin from a marketplace stands. */
export function installedFolders(userFolder: string, plugin: string): string[] {
  const list = readIfPossible(join(userFolder, 'plugins', 'installed_plugins.json')) ?? '{}';
  const plugins = attempt([], () => InstalledPlugins.parse(JSON.parse(list)).plugins) ?? {};
  return Object.entries(plugins)
    .filter(([id]) => id.startsWith(`${plugin}@`))
    .flatMap(([, installs]) => installs.map(({ installPath }) => installPath));
}

/** These are the client's files, and it reports their faults itself. */
const readIfPossible = (file: string): string | undefined => attempt([], () => readText(file));
