import { homedir } from 'node:os';
import type { System } from '../workspace/workspace.ts';

export const processSystem = (): System => ({
  home: homedir(),
  cwd: process.cwd(),
  env: process.env,
  platform: process.platform,
  now: () => new Date(),
  hosts: async () => (await import('../hosts/hosts.ts')).HOSTS,
});
