import { once } from 'node:events';
import { createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { REPO, until } from '../../support/sandbox.ts';
import { call, scriptedModel } from './model.ts';
import { CHAT } from './opencode-model.ts';

const CLIENTS = join(REPO, 'test/hosts/clients/node_modules/.bin');

const QUIET = {
  OPENCODE_DISABLE_AUTOUPDATE: '1',
  OPENCODE_DISABLE_MODELS_FETCH: '1',
  OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
  OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
  npm_config_offline: 'true',
};

/** Under this name, the model gets `apply_patch` in place of `write` and `edit`. */
export const PATCHING_MODEL = 'mock/gpt-5';

const slashName = (command) => (command === 'run' ? 'solobot' : `solobot:${command}`);

async function prepare(box, script) {
  const model = await scriptedModel(script, CHAT);
  onTestFinished(() => {
    model.close();
    if (model.faults.length > 0) throw model.faults[0];
  });
  const limits = { limit: { context: 200_000, output: 4000 }, cost: { input: 1, output: 2 } };
  const options = { baseURL: `${model.url}/v1`, apiKey: 'scripted' };
  box.write({
    '~/.config/opencode/opencode.json': {
      model: 'mock/m',
      share: 'disabled',
      enabled_providers: ['mock'],
      provider: { mock: { npm: '@ai-sdk/openai-compatible', options, models: { m: limits, 'gpt-5': limits } } },
    },
  });
  return { env: { ...QUIET, PATH: `${CLIENTS}${delimiter}${box.env.PATH}` }, requests: model.requests };
}

export async function install(box, ...flags) {
  const { code, stderr } = await box.cli(['install', 'opencode', ...flags]);
  if (code !== 0) throw new Error(stderr);
}

/** Runs one `opencode run`. */
export async function opencodeRun(box, args, script, input = '') {
  const { env, requests } = await prepare(box, script);
  const { code, stdout, stderr } = await box.start('opencode', ['run', ...args], { env, input }).ended;
  return { code, requests, shown: stdout + stderr };
}

/** Starts `opencode serve` with one session, and makes the calls that OpenCode's own interface would. */
export async function opencodeServe(box, script) {
  const { env, requests } = await prepare(box, script);
  const server = box.start('opencode', ['serve', '--hostname', '127.0.0.1', '--port', await freePort()], { env });
  const close = () => server.child.kill() && server.ended;
  onTestFinished(close);
  const url = () => /http:\S+(?=\n)/.exec(server.output.stdout)?.[0];
  await until(url, 'opencode serve');
  async function api(path, body) {
    const post = body && {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(body),
    };
    return (await fetch(url() + path, post)).json();
  }
  const { id } = await api('/session', {});
  const messages = () => api(`/session/${id}/message`);
  return {
    id,
    requests,
    close,
    say: (text) => api(`/session/${id}/message`, { parts: [{ type: 'text', text }] }),
    command: (name, args = '', more = {}) =>
      api(`/session/${id}/command`, {
        command: slashName(name),
        arguments: args,
        ...more,
      }),
    abort: () => api(`/session/${id}/abort`, {}),
    /** Waits until SoloBot has had the last word, and gives all that it wrote for the user alone. */
    async settled() {
      await until(
        async () =>
          (await messages())
            .at(-1)
            ?.parts.map(({ ignored }) => ignored)
            .join() === 'true',
        'a notice',
        // A review is one more start of the client, which takes long on a busy machine.
        300_000,
      );
      return (await messages())
        .flatMap(({ parts }) => parts.flatMap(({ ignored, text }) => (ignored ? text : [])))
        .join('\n');
    },
  };
}

/** Given port 0, OpenCode would take its usual one. */
async function freePort() {
  const probe = createServer();
  await once(probe.listen(0, '127.0.0.1'), 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return String(port);
}

export const driver = {
  name: 'opencode',
  package: 'opencode-ai',
  prepare,
  write: (box, path, content) => call('write', { filePath: box.path(path), content }),
  read: (box, path) => call('read', { filePath: box.path(path) }),
  shell: (command) => call('bash', { command, description: 'Run it' }),
  own: (name, input) => call(`solobot_${name}`, input),
  delegate: (prompt) => call('task', { description: 'Help', prompt, subagent_type: 'general' }),
  async converse(box, input, script, { oneShot = false } = {}) {
    await install(box);
    if (typeof input === 'string') return opencodeRun(box, [], script, input);
    if (oneShot) return opencodeRun(box, ['--command', slashName(input.command)], script, input.args);
    const session = await opencodeServe(box, script);
    await session.command(input.command, input.args);
    const shown = await session.settled();
    await session.close();
    return { code: 0, requests: session.requests, shown };
  },
  allowAll: () => ({
    '~/.config/opencode/config.json': {
      permission: { '*': 'allow', bash: 'allow', edit: 'allow', external_directory: 'allow' },
    },
  }),
  gaps: ['one-shot-loop'],
};
