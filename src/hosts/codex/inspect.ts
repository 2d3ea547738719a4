import { join } from 'node:path';
import * as z from 'zod';
import { codexFolders, readHostFile } from '../../config/host-files.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import { resolveLinks } from '../../workspace/paths.ts';
import type { Installation, Workspace } from '../../workspace/workspace.ts';

export const HOOK_ARGUMENTS = 'hook codex';

const Hooks = z.object({
  hooks: z.record(z.string(), z.array(z.object({ hooks: z.array(z.object({ command: z.string().default('') })) }))),
});

const Config = z.object({
  features: z.object({ hooks: z.boolean().optional() }).optional(),
  hooks: z
    .object({
      state: z
        .record(z.string(), z.object({ trusted_hash: z.string().optional(), enabled: z.boolean().optional() }))
        .optional(),
    })
    .optional(),
});

/** SoloBot's hooks in one of those folders. Codex records a hook's trust under its file and its `place`. */
export function ownHooks(folder: string): { event: string; command: string; place: string }[] {
  const events = Object.entries(readHostFile(join(folder, 'hooks.json'), Hooks)?.hooks ?? {});
  const all = events.flatMap(([event, groups]) => {
    const name = event.replace(/\B(?=[A-Z])/g, '_').toLowerCase();
    return groups.flatMap(({ hooks }, group) =>
      hooks.map(({ command }, index) => ({ event, command, place: `${name}:${group}:${index}` })),
    );
  });
  return all.filter(({ command }) => command.endsWith(`' ${HOOK_ARGUMENTS}`));
}

const fixIfSilent =
  'Start a new Codex session, and send a message. If this stays, see that Codex trusts the project and, in /hooks, each hook.';

export function inspectCodex(workspace: Workspace): Installation | undefined {
  const folders = Object.values(codexFolders(workspace));
  const folder = folders.find((each) => ownHooks(each).length > 0);
  if (!folder) return undefined;
  const file = join(folder, 'hooks.json');
  const layers = folders
    .map((each) => join(each, 'config.toml'))
    .map((path) => ({ path, ...readHostFile(path, Config) }));

  const decider = layers.findLast(({ features }) => features?.hooks !== undefined);
  if (decider?.features?.hooks === false) {
    const details = { file: decider.path, fix: 'Remove that key from [features], and start a new session.' };
    return {
      file,
      fixIfSilent,
      obstacles: [warning('hooks-disabled', '"hooks = false" keeps Codex from calling SoloBot.', details)],
    };
  }

  // Only the user's own settings can trust a hook.
  const state = layers[0]?.hooks?.state ?? {};
  const hooks = ownHooks(folder).map(({ event, place }) => ({
    event,
    ...(state[`${file}:${place}`] ?? state[`${join(resolveLinks(folder), 'hooks.json')}:${place}`]),
  }));
  const skipped = (code: string, cause: string, verb: string, found: typeof hooks) =>
    found.length === 0
      ? []
      : warning(code, `Codex skips SoloBot's hooks that are ${cause}: ${found.map(({ event }) => event).join(', ')}.`, {
          file,
          fix: `Start Codex in this project, open /hooks and ${verb} them.`,
        });
  const obstacles = [
    skipped(
      'hooks-untrusted',
      'not trusted',
      'trust',
      hooks.filter(({ trusted_hash }) => !trusted_hash),
    ),
    skipped(
      'hooks-disabled',
      'switched off',
      'enable',
      hooks.filter(({ enabled }) => enabled === false),
    ),
  ];
  return { file, fixIfSilent, obstacles: obstacles.flat() };
}
