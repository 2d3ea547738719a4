import { claude } from './claude/host.ts';
import { codex } from './codex/host.ts';
import { gemini } from './gemini/host.ts';
import type { Host } from './host.ts';
import { opencode } from './opencode/host.ts';

/** Every host that SoloBot can be installed in, by the name that `install` and `hook` take. */
export const HOSTS: Record<string, Host> = {
  claude,
  codex,
  gemini,
  opencode,
};
