import { delimiter, dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { REPO } from '../../support/sandbox.ts';
import { PLUGIN } from '../claude/built.ts';
import { bash, call, scriptedModel } from './model.ts';

export const CLIENT = join(REPO, 'test/hosts/clients/node_modules/.bin/claude');

const QUIET = {
  CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL: '1',
  DISABLE_TELEMETRY: '1',
  DISABLE_AUTOUPDATER: '1',
};

/** Points the client at a scripted model, and at nothing else. The reviewer is the `claude` on the PATH. */
export const clientEnv = (box, model) => ({
  ...QUIET,
  PATH: `${dirname(CLIENT)}${delimiter}${box.env.PATH}`,
  ANTHROPIC_BASE_URL: model.url,
  ANTHROPIC_API_KEY: 'scripted',
  CLAUDE_CODE_MAX_RETRIES: '0',
});

/** What the manual recommends for an unattended loop. */
export const UNATTENDED = ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'];

/** Runs `claude plugin ...`. */
export const claudePlugin = (box, ...args) => box.start(CLIENT, ['plugin', ...args], { env: QUIET }).ended;

/**
 * Runs one `claude -p PROMPT` in the sandbox against the scripted model.
 * Gives its exit `code`, the `requests` that the model got, what the user was `shown`, the `denied` calls and the `session` id.
 */
export async function claude(box, prompt, script = () => 'ok', options = {}) {
  const { args = [], permissions = UNATTENDED, plugin = PLUGIN, cwd, env, started } = options;
  const model = await scriptedModel(script);
  const flags = ['--output-format', 'stream-json', '--verbose', ...(plugin ? ['--plugin-dir', plugin] : [])];
  const client = box.start(CLIENT, ['-p', prompt, ...flags, ...permissions, ...args], {
    cwd,
    env: { ...clientEnv(box, model), ...env },
  });
  started?.(client.child);
  const { code, stdout, stderr } = await client.ended.finally(model.close);
  if (model.faults.length > 0) throw model.faults[0];
  if (!stdout) throw new Error(`The client printed nothing:\n${stderr}`);
  const events = stdout
    .trim()
    .split('\n')
    .map((line) => JSON.parse(line));
  const shown = events.flatMap((event) => (event.type === 'system' ? event.content : event.result) ?? []).join('\n');
  const { session_id: session, permission_denials: denied } =
    events.findLast(({ type }) => type === 'result') ?? events.at(-1);
  return { code, requests: model.requests, shown, denied, session };
}

export const driver = {
  name: 'claude',
  package: '@anthropic-ai/claude-code',

  async prepare(box, script) {
    const model = await scriptedModel(script);
    onTestFinished(model.close);
    return { env: clientEnv(box, model), requests: model.requests, faults: model.faults };
  },

  write: (box, path, content) => call('Write', { file_path: box.path(path), content }),
  read: (box, path) => call('Read', { file_path: box.path(path) }),
  shell: bash,
  own: (name, input) => call(`mcp__plugin_solobot_solobot__${name}`, input),
  delegate: (prompt) => call('Agent', { description: 'Help', prompt, run_in_background: false }),

  async converse(box, input, script, { scope = 'user', args = [] } = {}) {
    const installed = await box.cli(['install', 'claude', '--scope', scope]);
    if (installed.code !== 0) throw new Error(`SoloBot was not installed:\n${installed.stderr}`);
    const name = input.command === 'run' ? '/solobot' : `/solobot:${input.command}`;
    const ran = await claude(box, input.command ? `${name} ${input.args}` : input, script, { plugin: null, args });
    // The client only names a server's tools in the conversation, and leaves their schemas to `ToolSearch`.
    for (const { all, tools } of ran.requests) tools.push(...(all.match(/^mcp__[\w-]+/gm) ?? []));
    return ran;
  },

  allowAll: (box) => ({
    '~/.claude/settings.json': {
      permissions: {
        allow: ['Bash', 'Read', 'Edit', 'Write', 'Agent', 'mcp__plugin_solobot_solobot'],
        additionalDirectories: [box.base],
      },
    },
  }),

  gaps: [],
};
