import { join } from 'node:path';
import * as z from 'zod';
import { geminiFolders, readHostFile } from '../../config/host-files.ts';
import { warning } from '../../diagnostics/diagnostic.ts';
import type { Installation, Workspace } from '../../workspace/workspace.ts';

const GeminiSettings = z.object({
  hooks: z.unknown().optional(),
  hooksConfig: z.object({ enabled: z.boolean().optional(), disabled: z.array(z.string()).optional() }).optional(),
});

const fixIfSilent = 'Start a new Gemini CLI session, without --skip-trust, and trust the folder.';

export function inspectGemini(workspace: Workspace): Installation | undefined {
  const layers = [...new Set(Object.values(geminiFolders(workspace)))]
    .map((folder) => join(folder, 'settings.json'))
    .map((file) => ({ file, ...readHostFile(file, GeminiSettings) }));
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
  return installed && { file: installed.file, fixIfSilent, obstacles };
}
