import { homedir } from 'node:os';
import type { System } from '../workspace/workspace.ts';

/** `hosts` is given by each entry, so that a bundle without `doctor` need not hold the hosts. */
export const processSystem = (hosts: System['hosts']): System => ({
  home: homedir(),
  cwd: process.cwd(),
  env: process.env,
  platform: process.platform,
  now: () => new Date(),
  hosts,
});
