import { diagnose, warning } from '../../diagnostics/diagnostic.ts';
import { fetchKit } from '../fetch/kit.ts';
import { fileKit } from '../files/kit.ts';
import { extensionKit } from '../folders/extensions.ts';
import { skillKit } from '../folders/skills.ts';
import { subagentKit } from '../folders/subagents.ts';
import type { Scene } from '../scene.ts';
import { apiKit, lspKit, mcpKit } from '../servers/kits.ts';
import { shellKit } from '../shell/kit.ts';
import { engineKit } from './engine-tools.ts';
import { offered } from './offer.ts';
import type { Kit, KitLoader, Tool } from './tool.ts';

/** In the order in which a model is told of them. */
const LOADERS: KitLoader[] = [
  fileKit,
  shellKit,
  fetchKit,
  engineKit,
  skillKit,
  subagentKit,
  lspKit,
  apiKit,
  mcpKit,
  extensionKit,
];

/** The kits, less the tools that `permission.*` withholds. One that fails is reported, and the rest work. */
export async function loadKits(scene: Scene, stop: AbortSignal): Promise<Kit[]> {
  const { settings, report } = scene;
  const kits = await Promise.all(
    LOADERS.map(async (load): Promise<Kit> => {
      try {
        return await load(scene, stop);
      } catch (thrown) {
        diagnose(thrown).forEach(report);
        return { tools: [] };
      }
    }),
  );
  const all = kits.flatMap((kit) => kit.tools);
  const isFirst = (tool: Tool) => all.find(({ name }) => name === tool.name) === tool;
  for (const { name } of all.filter((tool) => !isFirst(tool))) {
    const fix = 'Rename it in its extension.';
    report(warning('tool-name', `A second tool is named "${name}", and is left out.`, { fix }));
  }
  return kits.map((kit) => ({
    ...kit,
    tools: offered(kit.tools.filter(isFirst), settings['permission.tools'], settings['permission.disallowedTools']),
  }));
}
