import type { AgentName } from '../../config/schema.ts';
import { builtinClient } from './builtin.ts';
import { claudeClient } from './claude.ts';
import type { Client } from './client.ts';
import { codexClient } from './codex.ts';
import { geminiClient } from './gemini.ts';
import { opencodeClient } from './opencode.ts';

export const CLIENTS: Record<AgentName, Client> = {
  claude: claudeClient,
  codex: codexClient,
  gemini: geminiClient,
  opencode: opencodeClient,
  builtin: builtinClient,
};
