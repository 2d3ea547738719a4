import { claude } from './claude/install.ts';
import { codex } from './codex/install.ts';
import { gemini } from './gemini/install.ts';
import type { Host } from './host.ts';
import { opencode } from './opencode/install.ts';

/** Every host that SoloBot can be installed in, by the name that `install` and `hook` take. */
export const HOSTS: Record<string, Host> = {
  claude,
  codex,
  gemini,
  opencode,
};
