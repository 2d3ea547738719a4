import type { KitLoader } from '../tools/tool.ts';
import { changeTools } from './change.ts';
import { placesOf } from './places.ts';
import { readTool } from './read.ts';
import { searchTools } from './search.ts';
import { mountsText } from './texts.ts';

export const fileKit: KitLoader = (scene) => {
  const places = placesOf(scene);
  return {
    tools: [readTool(places), ...changeTools(places, scene.workspace.root), ...searchTools(places)],
    instructions: mountsText(scene.resources.mountPools),
  };
};
