import type { Config } from '../../config/config.ts';
import type { Tree } from '../../memory/locations.ts';
import type { Memory } from '../../memory/memory.ts';
import type { Caller } from '../../workspace/caller.ts';

/** What the checks share, read once. */
export interface Examined extends Caller {
  config: Config;
  memory: Memory;
  tree: Tree;
}
