import { diagnose } from '../../diagnostics/failure.ts';
import { fetchKit } from '../fetch/kit.ts';
import { fileKit } from '../files/kit.ts';
import type { Scene } from '../scene.ts';
import { apiKit, lspKit, mcpKit } from '../servers/kits.ts';
import { shellKit } from '../shell/kit.ts';
import { engineKit } from './engine-tools.ts';
import { offered } from './offer.ts';
import type { Kit, KitLoader } from './tool.ts';

/** In the order in which a model is told of them. */
const LOADERS: KitLoader[] = [fileKit, shellKit, fetchKit, engineKit, lspKit, apiKit, mcpKit];

/** The kits, less the tools that `permission.*` withholds. One that fails is reported, and the rest work. */
export async function loadKits(scene: Scene): Promise<Kit[]> {
  const { settings, report } = scene;
  const kits = await Promise.all(
    LOADERS.map(async (load): Promise<Kit> => {
      try {
        return await load(scene);
      } catch (thrown) {
        diagnose(thrown).forEach(report);
        return { tools: [] };
      }
    }),
  );
  return kits.map((kit) => ({
    ...kit,
    tools: offered(kit.tools, settings['permission.tools'], settings['permission.disallowedTools']),
  }));
}
