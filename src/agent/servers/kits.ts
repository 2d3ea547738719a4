// Each kind of server brings large libraries, so its code is loaded only when there is an entry for it.
import type { Scene } from '../scene.ts';
import { offered } from '../tools/offer.ts';
import type { KitLoader, Tool } from '../tools/tool.ts';

const NONE = { tools: [] };

/** Whether `permission.*` could let through any tool of this group. If not, its servers are never started. */
function isWanted({ settings }: Scene, entries: object, group: string, prefix: string): boolean {
  const named = settings['permission.tools'].filter((name) => name.toLowerCase().startsWith(prefix));
  const likely = [group, ...named].map((name) => ({ name, group }) as Tool);
  const left = offered(likely, settings['permission.tools'], settings['permission.disallowedTools']);
  return Object.keys(entries).length > 0 && left.length > 0;
}

export const mcpKit: KitLoader = async (scene, stop) =>
  scene.settings['general.mcpEnabled'] && isWanted(scene, scene.resources.mcpServers, 'mcp', 'mcp__')
    ? (await import('./mcp/tools.ts')).openMcp(scene, stop)
    : NONE;

export const apiKit: KitLoader = async (scene) =>
  scene.settings['general.openApiEnabled'] && isWanted(scene, scene.resources.apiServers, 'openapi', 'api_')
    ? (await import('./api/tools.ts')).openApis(scene)
    : NONE;

export const lspKit: KitLoader = async (scene) =>
  scene.settings['general.lspEnabled'] && isWanted(scene, scene.resources.lspServers, 'lsp', 'lsp')
    ? (await import('./lsp/tools.ts')).openLsp(scene)
    : NONE;
