import type { AgentName } from '../config/schema.ts';
import { builtinClient } from './builtin/headless.ts';
import { claudeClient } from './claude/headless.ts';
import { claude } from './claude/install.ts';
import { codexClient } from './codex/headless.ts';
import { codex } from './codex/install.ts';
import { geminiClient } from './gemini/headless.ts';
import { gemini } from './gemini/install.ts';
import type { Host } from './host.ts';
import { opencodeClient } from './opencode/headless.ts';
import { opencode } from './opencode/install.ts';
import type { Client } from './shared/headless.ts';

/** Every host that SoloBot can be installed in, by the name that `install` and `hook` take. */
export const HOSTS: Record<string, Host> = {
  claude,
  codex,
  gemini,
  opencode,
};

export const CLIENTS: Record<AgentName, Client> = {
  claude: claudeClient,
  codex: codexClient,
  gemini: geminiClient,
  opencode: opencodeClient,
  builtin: builtinClient,
};
