import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { parse, stringify } from 'smol-toml';
import { onTestFinished } from 'vitest';
import { REPO } from '../../support/sandbox.ts';
import { call, scriptedModel, textIn } from './model.ts';

const CLIENTS = join(REPO, 'test/hosts/clients/node_modules/.bin');
const CONFIG = '~/.codex/config.toml';

/** The scratch home is in the temporary folder, and must be as closed to the agent's shell as a real one. */
const SANDBOX = ['--sandbox', 'workspace-write', '--config', 'sandbox_workspace_write.exclude_slash_tmp=true'];

const isReply = ({ role, type }) => role === 'assistant' || /_call$/.test(type);

function item(block) {
  const id = crypto.randomUUID();
  if (typeof block === 'string')
    return { type: 'message', role: 'assistant', id, content: [{ type: 'output_text', text: block }] };
  const { name, namespace, input } = block;
  return typeof input === 'string'
    ? { type: 'custom_tool_call', call_id: id, name, input }
    : { type: 'function_call', call_id: id, name, namespace, arguments: JSON.stringify(input) };
}

const RESPONSES = {
  path: '/v1/responses',
  asksForSummary: 'CONTEXT CHECKPOINT COMPACTION',
  read: ({ input, tools = [] }) => ({
    all: textIn(input),
    fresh: textIn(input.slice(input.findLastIndex(isReply) + 1)),
    // The client names an MCP server in its instructions, and leaves its tools to `tool_search`.
    tools: [...tools.map(({ name, type }) => name ?? type), ...(textIn(input).match(/(?<=^- )mcp__\w+/gm) ?? [])],
  }),
  *events(_, { reply, tokens, cached = 0 }) {
    const id = crypto.randomUUID();
    yield { type: 'response.created', response: { id } };
    for (const block of [reply].flat()) yield { type: 'response.output_item.done', item: item(block) };
    const usage = {
      input_tokens: tokens,
      input_tokens_details: { cached_tokens: cached },
      output_tokens: 5,
      total_tokens: tokens + 5,
    };
    yield { type: 'response.completed', response: { id, usage } };
  },
  error: ({ message, fields }) => ({ error: { message, ...fields } }),
};

const settings = (box, url) => ({
  model: 'gpt-5.5',
  model_provider: 'scripted',
  approval_policy: 'never',
  check_for_update_on_startup: false,
  // On a busy machine, the client would make its first request before SoloBot's server is up.
  mcp_optional_startup_grace_ms: 30_000,
  model_providers: {
    scripted: {
      name: 'scripted',
      base_url: `${url}/v1`,
      env_key: 'SCRIPTED_KEY',
      wire_api: 'responses',
      request_max_retries: 0,
      stream_max_retries: 0,
    },
  },
  analytics: { enabled: false },
  features: { plugins: false, apps: false },
  tools: { update_plan: { enabled: true } },
  projects: { [box.root]: { trust_level: 'trusted' } },
});

export const patch = (...lines) => call('apply_patch', ['*** Begin Patch', ...lines, '*** End Patch'].join('\n'));

/** Trusts each hook in the scratch home as `/hooks` does, by the key and the hash that the client itself gives it. */
export async function trustHooks(box) {
  const { env } = await driver.prepare(box, () => 'ok');
  const options = { cwd: box.root, env: { ...box.env, ...env }, stdio: ['pipe', 'pipe', 'ignore'] };
  const server = spawn(join(CLIENTS, 'codex'), ['app-server'], options);
  const closed = once(server, 'close');
  onTestFinished(() => void server.kill());
  const send = (message) => server.stdin.write(`${JSON.stringify(message)}\n`);
  send({ id: 1, method: 'initialize', params: { clientInfo: { name: 'test', version: '1' } } });
  send({ method: 'initialized' });
  send({ id: 2, method: 'hooks/list', params: { cwds: [box.root] } });
  for await (const line of createInterface(server.stdout)) {
    const { id, result } = JSON.parse(line);
    if (id !== 2) continue;
    const state = result.data[0].hooks.map(({ key, currentHash }) => [key, { trusted_hash: currentHash }]);
    box.write({ [CONFIG]: `${box.read(CONFIG)}\n${stringify({ hooks: { state: Object.fromEntries(state) } })}` });
    server.stdin.end();
  }
  await closed;
}

export const driver = {
  name: 'codex',
  package: '@openai/codex',

  async prepare(box, script) {
    const model = await scriptedModel(script, RESPONSES);
    onTestFinished(model.close);
    const present = box.exists(CONFIG) ? parse(box.read(CONFIG)) : {};
    box.write({ [CONFIG]: stringify({ ...present, ...settings(box, model.url) }) });
    const env = { SCRIPTED_KEY: 'scripted', PATH: `${CLIENTS}${delimiter}${box.env.PATH}` };
    return { env, requests: model.requests, faults: model.faults };
  },

  write: (_, path, content) => patch(`*** Add File: ${path}`, ...content.split('\n').map((line) => `+${line}`)),
  read: (_, path) => driver.shell(`cat '${path}'`),
  shell: (cmd, more = {}) => call('exec_command', { cmd, login: false, ...more }),
  own: (name, input) => ({ ...call(name.replace('-', '_'), input), namespace: 'mcp__solobot' }),
  delegate: (message) => ({ ...call('spawn_agent', { message }), namespace: 'multi_agent_v1' }),

  async converse(box, input, script, { scope = 'user', args = [], trust = ['--dangerously-bypass-hook-trust'] } = {}) {
    const installed = await box.cli(['install', 'codex', '--scope', scope]);
    if (installed.code !== 0) throw new Error(`SoloBot was not installed:\n${installed.stderr}`);
    const { env, requests, faults } = await driver.prepare(box, script);
    const name = input.command === 'run' ? '$solobot' : `$solobot:${input.command}`;
    const prompt = input.command ? `${name} ${input.args}` : input;
    const flags = [...trust, ...SANDBOX, ...args];
    const { code, stdout, stderr } = await box.start(join(CLIENTS, 'codex'), ['exec', ...flags, prompt], { env }).ended;
    if (faults.length > 0) throw faults[0];
    return { code, requests, shown: stderr + stdout };
  },

  allowAll: () => ({
    [CONFIG]: stringify({ sandbox_mode: 'danger-full-access' }),
    '~/.codex/rules/all.rules': ['touch', 'node']
      .map((name) => `prefix_rule(pattern=["${name}"], decision="allow")\n`)
      .join(''),
  }),

  gaps: ['one-shot-answer'],
};
