import type { AgentName } from '../../config/schema.ts';
import { builtin } from './builtin.ts';
import { claude } from './claude.ts';
import type { Client } from './client.ts';
import { codex } from './codex.ts';
import { gemini } from './gemini.ts';
import { opencode } from './opencode.ts';

export const CLIENTS: Record<AgentName, Client> = { claude, codex, gemini, opencode, builtin };
