import { driver as claude } from './claude.ts';
import { driver as codex } from './codex.ts';
import { driver as gemini } from './gemini.ts';
import { driver as opencode } from './opencode.ts';

/** One driver per real client. The contract suite runs on each. */
export const DRIVERS = [claude, codex, gemini, opencode];
