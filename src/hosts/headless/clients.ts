import type { AgentName } from '../../config/schema.ts';
import { builtinClient } from '../builtin/headless.ts';
import { claudeClient } from '../claude/headless.ts';
import { codexClient } from '../codex/headless.ts';
import { opencodeClient } from '../opencode/headless.ts';
import type { Client } from '../shared/headless.ts';
import { geminiClient } from './gemini.ts';

export const CLIENTS: Record<AgentName, Client> = {
  claude: claudeClient,
  codex: codexClient,
  gemini: geminiClient,
  opencode: opencodeClient,
  builtin: builtinClient,
};
