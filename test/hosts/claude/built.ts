import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { onTestFinished } from 'vitest';
import { REPO, SHARED_CACHE } from '../../support/sandbox.ts';

export const PLUGIN = join(REPO, 'build/plugin');
export const BUNDLE = join(PLUGIN, 'dist/solobot.cjs');

/** Starts one of the plugin's command hooks as the client does. */
export function startHook(box, hook_event_name, fields = {}, { args = [], env = {}, bundle = BUNDLE } = {}) {
  return box.start(process.execPath, [...SHARED_CACHE, bundle, 'hook', ...args], {
    input: JSON.stringify({ hook_event_name, session_id: 'one', cwd: box.root, ...fields }),
    env: { CLAUDE_PROJECT_DIR: box.root, CLAUDE_PID: String(process.pid), ...env },
  });
}

/** A hook's answer, with what is specific to its event moved to the top. */
function flattened(json) {
  const { hookSpecificOutput, ...common } = JSON.parse(json);
  return { ...common, ...hookSpecificOutput };
}

export const hook = async (...given) => flattened((await startHook(...given).ended).stdout);

export const slash = (box, name, command_args = '', options = {}) =>
  hook(box, 'UserPromptExpansion', { command_name: `solobot:${name}`, command_args }, options);

/** Connects to the plugin's MCP server. Its `hook` sends every field as a string, as the client does. */
export async function connect(box) {
  const client = new Client({ name: 'test', version: '0' });
  const env = { ...box.env, CLAUDE_PROJECT_DIR: box.root };
  await client.connect(new StdioClientTransport({ command: process.execPath, args: [BUNDLE, 'mcp'], env }));
  onTestFinished(() => client.close());
  async function call(name, given = {}) {
    const { content, isError = false } = await client.callTool({ name, arguments: given });
    return { text: content[0].text, isError };
  }
  async function serverHook(hook_event_name, fields = {}) {
    const all = Object.entries({ hook_event_name, session_id: 'one', agent_id: '', ...fields });
    const strings = all.map(([key, value]) => [key, typeof value === 'string' ? value : JSON.stringify(value)]);
    return flattened((await call('hook', Object.fromEntries(strings))).text);
  }
  return { client, call, hook: serverHook };
}

export const outboxFiles = (box) =>
  readdirSync(box.path('~/.solobot/state'), { recursive: true }).filter((file) => file.includes('outbox'));

/** About `length` characters of numbered lines, so that a lost or doubled one shows. */
export function numberedLines(label, length) {
  const line = (index) => `- ${label} ${String(index).padStart(5, '0')}: keep 这一行 whole 😀.`;
  return Array.from({ length: Math.floor(length / (line(0).length + 1)) }, (_, index) => line(index));
}

/** The lines that `text` does not hold exactly once. */
export const notOnceIn = (text, lines) => lines.filter((line) => text.split(line).length !== 2);
