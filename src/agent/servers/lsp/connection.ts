import { basename } from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  CancellationTokenSource,
  createProtocolConnection,
  type InitializeParams,
  type InitializeResult,
} from 'vscode-languageserver-protocol/node';
import manifest from '../../../../package.json';
import type { Resources } from '../../../config/resources.ts';
import type { Failure } from '../../../diagnostics/diagnostic.ts';
import { duration, oneLine, printable } from '../../../diagnostics/text.ts';
import { deadline, unless } from '../../waiting.ts';
import { startProgram } from '../program.ts';
import { blamer, type Surroundings } from '../server.ts';

export type LspEntry = Resources['lspServers'][string];
export type Connection = Awaited<ReturnType<typeof connectLsp>>;

const ANSWER_MS = 30_000;
const GOODBYE_MS = 1000;

/** Without `dynamicRegistration`, a server says all that it can do in its first answer. */
const CAPABILITIES: InitializeParams['capabilities'] = {
  textDocument: {
    synchronization: { didSave: true },
    publishDiagnostics: { versionSupport: true },
    diagnostic: {},
    definition: {},
    references: {},
  },
  workspace: { configuration: true, workspaceFolders: true },
};

/** Requests that a server waits on, and that need nothing from us. */
const ACKNOWLEDGED = [
  'client/registerCapability',
  'client/unregisterCapability',
  'window/workDoneProgress/create',
  'window/showMessageRequest',
  'workspace/diagnostic/refresh',
];

/** As `.ts`, from `ts`, `*.ts` or `.TS`. */
export const extensionsOf = ({ extensions = [] }: LspEntry): string[] =>
  extensions.map((typed) =>
    typed
      .trim()
      .toLowerCase()
      .replace(/^\*?\.?/, '.'),
  );

export const withoutExtensions = (name: string): Failure =>
  blamer('language server', name, {})('has no "extensions"', 'List those of its files, as in [".ts", ".tsx"].');

/** Starts a language server on the project. If that fails, nothing is left running. */
export async function connectLsp({ workspace }: Surroundings, name: string, entry: LspEntry, stop: AbortSignal) {
  const blame = blamer('language server', name, entry);
  const program = await startProgram(workspace, blame, entry.command ?? [], entry.env);
  const rpc = createProtocolConnection(program.stdout, program.stdin);
  const folder = { uri: pathToFileURL(workspace.root).href, name: basename(workspace.root) };
  const gone = new AbortController();
  void program.ended.then((failure) => {
    gone.abort(failure);
    rpc.dispose();
  });

  const section = (path = '') =>
    path.split('.').reduce<unknown>((part, key) => (key ? Object(part)[key] : part), entry.initialization) ?? null;
  rpc.onRequest('workspace/configuration', ({ items }: { items: { section?: string }[] }) =>
    items.map((item) => section(item.section)),
  );
  rpc.onRequest('workspace/workspaceFolders', () => [folder]);
  for (const method of ACKNOWLEDGED) rpc.onRequest(method, () => null);
  rpc.listen();

  async function ask<Result>(method: string, params: object, signal: AbortSignal): Promise<Result> {
    const [timer, cancel] = [deadline(ANSWER_MS), new CancellationTokenSource()];
    try {
      const answer = rpc.sendRequest<Result>(method, params, cancel.token);
      return await unless(AbortSignal.any([signal, timer, gone.signal]), answer);
    } catch (thrown) {
      if (!gone.signal.aborted) cancel.cancel();
      signal.throwIfAborted();
      if (timer.aborted) {
        const fix = 'It may still be indexing. If it never answers, check that "command" makes it use stdio.';
        throw blame(`did not answer in ${duration(ANSWER_MS / 1000)}`, fix);
      }
      throw (await program.lastWords()) ?? blame(`refused ${method}`, 'Act on what it says.', thrown);
    }
  }

  /** If the server has gone, the next `ask` says why. */
  async function tell(method: string, params?: object): Promise<void> {
    const send = async () => (params ? rpc.sendNotification(method, params) : rpc.sendNotification(method));
    await Promise.allSettled([unless(deadline(GOODBYE_MS), send())]);
  }

  const hello: InitializeParams = {
    ...{ processId: process.pid, clientInfo: { name: manifest.name, version: manifest.version } },
    ...{ rootUri: folder.uri, workspaceFolders: [folder] },
    ...{ capabilities: CAPABILITIES, initializationOptions: entry.initialization },
  };
  const { capabilities, serverInfo } = await ask<InitializeResult>('initialize', hello, stop).catch(async (thrown) => {
    await program.stop();
    throw thrown;
  });
  await tell('initialized', {});
  // Some servers take their settings only this way, and wait for them.
  await tell('workspace/didChangeConfiguration', { settings: entry.initialization ?? {} });
  return {
    ...{ name, capabilities, serverInfo, ask, tell, rpc },
    /** Fires when the server has ended, with the `Failure` as its reason. */
    gone: gone.signal,
    async close(): Promise<void> {
      if (!gone.signal.aborted) {
        await Promise.allSettled([unless(deadline(GOODBYE_MS), (async () => rpc.sendRequest('shutdown'))())]);
        await tell('exit');
      }
      await program.stop();
    },
  };
}

export async function probeLsp(...[scene, name, entry, signal]: Parameters<typeof connectLsp>): Promise<string> {
  if (!entry.extensions?.length) throw withoutExtensions(name);
  const { serverInfo, close } = await connectLsp(scene, name, entry, signal);
  await close();
  const who = oneLine(printable(`${serverInfo?.name ?? name} ${serverInfo?.version ?? ''}`), 60);
  return `${who} started, for ${extensionsOf(entry).join(', ')}`;
}
