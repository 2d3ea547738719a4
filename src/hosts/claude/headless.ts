// https://code.claude.com/docs/en/headless

import { join } from 'node:path';
import * as z from 'zod';
import { hostSettings } from '../../config/host-files.ts';
import { type Client, callLine, callText, sum } from '../shared/headless.ts';
import { claudeHome } from './inspect.ts';

interface Event {
  type: string;
  subtype?: string;
  message?: {
    id: string;
    content?: { type: string; id?: string; text?: string; name?: string; input?: Record<string, unknown> }[];
    usage?: Record<`${'input' | 'output' | 'cache_read_input' | 'cache_creation_input'}_tokens`, number>;
  };
  parent_tool_use_id?: string | null;
  tool_use_id?: string;
  tool_name?: string;
  error?: string;
  error_status?: number | null;
  attempt?: number;
  rate_limit_info?: { status: string; resetsAt?: number };
  result?: string;
  errors?: string[];
  is_error?: boolean;
  api_error_status?: number | null;
  total_cost_usd?: number;
  modelUsage?: Record<string, Record<`${'input' | 'output' | 'cacheReadInput' | 'cacheCreationInput'}Tokens`, number>>;
}

/** It retries a refused key for minutes. The first retries may renew a token that has expired, so those are allowed. */
const TRIES_OF_A_KEY = 3;

const Settings = z.object({ permissions: z.object({ defaultMode: z.string() }) });

/** In a rule, `*` is any text and cannot be escaped. A bracket would end the rule, and what follows would be another. */
const fitsRule = (command: string): boolean => !/[*()\\\n]/.test(command);

/** A hook that allows a call whose command is in the list that it is given. The user's "deny" and "ask" rules still come first. */
const ALLOW_EXACTLY = `
  const { tool_input } = JSON.parse(require('fs').readFileSync(0, 'utf8'));
  const hookSpecificOutput = { hookEventName: 'PreToolUse', permissionDecision: 'allow' };
  const isProof = JSON.parse(Buffer.from(process.argv[1], 'base64')).includes(tool_input.command.trim());
  if (isProof) console.log(JSON.stringify({ hookSpecificOutput }));`;

function proofArgs(commands: string[], node: string): string[] {
  const rules = commands.filter(fitsRule).map((command) => `--allowedTools=Bash(${command})`);
  const others = commands.filter((command) => !fitsRule(command));
  if (others.length === 0) return rules;
  // Encoded, since the client fills in variables in a hook's arguments.
  const args = ['-e', ALLOW_EXACTLY, Buffer.from(JSON.stringify(others)).toString('base64')];
  const hooks = { PreToolUse: [{ matcher: 'Bash', hooks: [{ type: 'command', command: node, args }] }] };
  return [...rules, `--settings=${JSON.stringify({ hooks })}`];
}

export const claudeClient: Client = {
  reportsCost: true,
  headless: ['-p', '--output-format', 'stream-json', '--verbose'],
  unrestricted: ['--dangerously-skip-permissions'],
  permissionFlags: ['--permission-mode', '--dangerously-skip-permissions'],
  allow({ workspace, commands }) {
    const { root, system } = workspace;
    const modeIn = (file: string) => hostSettings(workspace, file, Settings)?.permissions.defaultMode;
    const own = modeIn(join(claudeHome(system), 'settings.json'));
    const inForce = modeIn(join(root, '.claude/settings.local.json')) ?? modeIn(join(root, '.claude/settings.json'));
    const wider = (own === 'auto' || own === 'bypassPermissions') && (inForce ?? own) === own;
    const mode = wider ? [] : ['--permission-mode', 'acceptEdits'];
    return { args: [...mode, ...proofArgs(commands, system.launcher?.[0] ?? 'node')] };
  },
  reader(turn) {
    const calls = new Map<string | undefined, string>();
    const counted = new Set<string>();
    let resetAt: number | undefined;

    // A reply comes as one event per block, each with the whole reply's usage. This count serves a run that is cut short.
    function reply({ id, content = [], usage }: NonNullable<Event['message']>, fromSubagent: boolean): string {
      if (usage && !counted.has(id)) {
        const { input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens } = usage;
        turn.tokens += sum(input_tokens, output_tokens, cache_read_input_tokens, cache_creation_input_tokens);
      }
      counted.add(id);
      Object.assign(turn, { begun: true, error: null });
      const shown = content.map((block) => {
        if (block.type === 'tool_use') calls.set(block.id, callText(block.name, block.input));
        if (block.text && !fromSubagent) turn.message = block.text;
        return block.type === 'tool_use' ? callLine(block.name, block.input) : block.text ? `${block.text}\n` : '';
      });
      return shown.join('');
    }

    // `usage` leaves out subagents, and `inputTokens` the cache. An API error still has the subtype "success".
    function result(event: Event): void {
      const used = Object.values(event.modelUsage ?? {}).map((model) =>
        sum(model.inputTokens, model.outputTokens, model.cacheReadInputTokens, model.cacheCreationInputTokens),
      );
      if (used.length > 0) turn.tokens = sum(...used);
      turn.cost = sum(event.total_cost_usd);
      turn.finished = true;
      const text = event.result ?? event.errors?.join(' ') ?? event.subtype ?? '';
      turn.error = event.is_error ? { text, status: event.api_error_status ?? undefined, resetAt } : null;
      if (!event.is_error) turn.message = event.result ?? '';
    }

    return {
      event(event: Event) {
        const { type, subtype, message, rate_limit_info: limit } = event;
        if (type === 'assistant' && message && !event.error) return reply(message, !!event.parent_tool_use_id);
        if (type === 'result') result(event);
        if (limit) resetAt = limit.status === 'rejected' && limit.resetsAt ? limit.resetsAt * 1000 : undefined;
        // The result's `permission_denials` would count the refusals of hooks too.
        if (subtype === 'permission_denied')
          turn.denied.push(calls.get(event.tool_use_id) ?? callText(event.tool_name));
        if (subtype !== 'api_retry') return undefined;
        const status = event.error_status ?? undefined;
        const futile = status === 401 && sum(event.attempt) >= TRIES_OF_A_KEY;
        const text = futile ? 'The API key or the login was refused (401).' : `API error: ${event.error}`;
        turn.error = { text, status, futile };
        return futile ? undefined : `${text}. Trying again.\n`;
      },
    };
  },
};
