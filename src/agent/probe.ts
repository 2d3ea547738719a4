import { readdir } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { ResourceKind, Resources } from '../config/resources.ts';
import { errorCode, fail } from '../diagnostics/diagnostic.ts';
import { count, duration, oneLine, printable } from '../diagnostics/text.ts';
import { fromHome } from '../workspace/paths.ts';
import { connect } from './models/ask.ts';
import { findModel, type Model, modelOf } from './models/catalog.ts';
import { offeredModels } from './models/listing.ts';
import type { Scene } from './scene.ts';

type Setting = Pick<Scene, 'workspace' | 'settings' | 'resources'>;
type Probe<Kind extends ResourceKind> = (
  scene: Setting,
  name: string,
  entry: Resources[Kind][string],
  signal: AbortSignal,
) => Promise<string>;

const LIMIT_SECONDS = 60;

const PROBES: { [Kind in ResourceKind]: Probe<Kind> } = {
  models: (scene, name, _, signal) => tryModel(scene, findModel(scene, name), signal),
  providers: probeProvider,
  mcpServers: async (...given) => (await import('./servers/mcp/connection.ts')).probeMcp(...given),
  apiServers: async (...given) => (await import('./servers/api/service.ts')).probeApi(...given),
  lspServers: async (...given) => (await import('./servers/lsp/connection.ts')).probeLsp(...given),
  async mountPools({ workspace }, name, { path = '' }) {
    const file = resolve(workspace.root, fromHome(path, workspace.system.home));
    const entries = await readdir(file).catch((thrown) => {
      if (errorCode(thrown) !== 'ENOENT') throw thrown;
      return fail('no-folder', `The folder of "${name}" does not exist.`, {
        file,
        fix: 'Create it, or correct "path".',
      });
    });
    return count(entries.length, 'entry', 'entries');
  },
};

/** Tries an entry for real and says in a line what it found. Throws a `Failure`, and leaves nothing running. */
export async function probe<Kind extends ResourceKind>(
  scene: Setting,
  kind: Kind,
  name: string,
  stop?: AbortSignal,
): Promise<string> {
  const entries: Record<string, Resources[Kind][string]> = scene.resources[kind] as never;
  const entry = Object.hasOwn(entries, name) ? entries[name] : undefined;
  if (!entry) {
    return fail('no-entry', `${kind} has no entry "${name}" that is enabled and trusted.`, {
      fix: "Enable it. If it is the project's, run `solobot trust`.",
    });
  }
  const limit = AbortSignal.timeout(LIMIT_SECONDS * 1000);
  const signal = stop ? AbortSignal.any([limit, stop]) : limit;
  const settings = { ...scene.settings, 'general.modelRetries': 0, 'general.mcpRetries': 0, 'general.apiRetries': 0 };
  return PROBES[kind]({ ...scene, settings }, name, entry, signal).catch((thrown) => {
    if (!limit.aborted) throw thrown;
    return fail('timeout', `"${name}" did not answer in ${duration(LIMIT_SECONDS)}.`, {
      fix: 'Check its address or command, and the network.',
    });
  });
}

const TEST_TOOL = {
  name: 'get_word',
  description: 'Gives the word for the connection test.',
  schema: { type: 'object', properties: { language: { type: 'string', description: 'Such as English' } } },
} as const;

/** Many services answer a greeting, and refuse a tool or the request that follows a call. */
async function tryModel(scene: Setting, model: Model, signal: AbortSignal): Promise<string> {
  const { ask } = connect(scene, model);
  const question = { system: 'This is a connection test.', tools: [TEST_TOOL], signal };
  const request = { role: 'user', content: `Call ${TEST_TOOL.name}, then reply with the word that it gives.` } as const;
  const quoted = (text: string) => `"${oneLine(printable(text), 60)}"`;
  const { message, calls, text } = await ask({ ...question, messages: [request] });
  if (calls.length === 0) {
    fail('model', `The model "${model.name}" was asked to call a tool, and only answered ${quoted(text)}.`, {
      fix: 'The agent works through tools. Choose a model that can call them, or turn tool calls on in its server.',
    });
  }
  const output = { type: 'text', value: 'OK' } as const;
  const content = calls.map(({ id, name }) => ({
    type: 'tool-result' as const,
    toolCallId: id,
    toolName: name,
    output,
  }));
  const answer = await ask({ ...question, messages: [request, message, { role: 'tool', content }] });
  return `${model.id} called a tool and answered ${quoted(answer.text)}`;
}

/** Asks a model of the provider's. If it has none yet, asks it for its list. */
async function probeProvider(...[scene, name, provider, signal]: Parameters<Probe<'providers'>>): Promise<string> {
  const { models, providers } = scene.resources;
  const id = provider.models?.[0]?.id ?? Object.values(models).find((entry) => entry.provider === name)?.model;
  const timeout = provider.timeout ?? LIMIT_SECONDS * 1000;
  const model = modelOf(name, { model: id, provider: name, timeout, enabled: true }, providers);
  return id ? tryModel(scene, model, signal) : count((await offeredModels(scene, model, signal)).length, 'model');
}
