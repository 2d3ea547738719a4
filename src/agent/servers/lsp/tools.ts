import type { Location, LocationLink, Position } from 'vscode-languageserver-protocol';
import * as z from 'zod';
import { diagnose, fail } from '../../../diagnostics/diagnostic.ts';
import { lines, oneLine } from '../../../diagnostics/text.ts';
import { readText } from '../../../workspace/read.ts';
import { destination, type Places, placesOf, type Spot } from '../../files/places.ts';
import type { Scene } from '../../scene.ts';
import { defineTool, type Kit } from '../../tools/tool.ts';
import { unless } from '../../waiting.ts';
import { connectLsp, extensionsOf, type LspEntry, withoutExtensions } from './connection.ts';
import { changesBelow } from './disk.ts';
import { type Documents, documentsOn, uriOf } from './documents.ts';
import { locationsText, problemsText } from './texts.ts';

const MAX_STARTS = 3;

/** A server starts when a file of its kind is first edited or asked about. After a crash, it starts again. */
function onDemand(scene: Scene, places: Places, name: string, entry: LspEntry) {
  const closing = new AbortController();
  const reported = new Set<string>();
  let current: Promise<Documents> | undefined;
  let starts = 0;
  async function start(): Promise<Documents> {
    starts++;
    const changes = await changesBelow(places, scene.workspace.root, closing.signal);
    return documentsOn(await connectLsp(scene, name, entry, closing.signal), changes);
  }
  function report(thrown: unknown): void {
    for (const diagnostic of diagnose(thrown).filter(({ message }) => !reported.has(message))) {
      reported.add(diagnostic.message);
      scene.report({ ...diagnostic, severity: 'warning' });
    }
  }
  if (!entry.extensions?.length) report(withoutExtensions(name));
  return {
    extensions: extensionsOf(entry),
    /** The user hears of each fault once. */
    async use<T>(signal: AbortSignal, work: (documents: Documents) => Promise<T>): Promise<T> {
      current =
        current?.then((known) => (known.server.gone.aborted && starts < MAX_STARTS ? start() : known)) ?? start();
      try {
        const documents = await unless(signal, current);
        documents.server.gone.throwIfAborted();
        return await work(documents);
      } catch (thrown) {
        if (!signal.aborted) report(thrown);
        throw thrown;
      }
    },
    async close(): Promise<void> {
      closing.abort();
      await (await current)?.server.close();
    },
  };
}

export function openLsp(scene: Scene): Kit {
  // The file tools have reported what is wrong with the mounts.
  const places = placesOf({ ...scene, report() {} });
  const servers = Object.entries(scene.resources.lspServers).map(([name, entry]) =>
    onDemand(scene, places, name, entry),
  );
  const covered = [...new Set(servers.flatMap(({ extensions }) => extensions))].join(' ');
  if (!covered) return { tools: [] };
  const serversFor = (file: string) =>
    servers.filter(({ extensions }) => extensions.some((extension) => file.toLowerCase().endsWith(extension)));

  /** Asks every server of the file's kind. Throws only if they all fail. */
  async function askAll<T>(file: string, signal: AbortSignal, work: (documents: Documents) => Promise<T>) {
    const answers = await Promise.allSettled(serversFor(file).map((server) => server.use(signal, work)));
    const [first] = answers;
    if (first?.status === 'rejected' && answers.every(({ status }) => status === 'rejected')) throw first.reason;
    return answers.flatMap((answer) => (answer.status === 'fulfilled' && answer.value ? [answer.value] : []));
  }

  async function problems({ real, shown }: Pick<Spot, 'real' | 'shown'>, signal: AbortSignal) {
    const answers = await askAll(real, signal, (documents) => documents.diagnostics(real, signal));
    return answers.length > 0 ? problemsText(shown, answers.flat()) : undefined;
  }

  async function locate(action: 'definition' | 'references', file: string, position: Position, signal: AbortSignal) {
    const params = { textDocument: { uri: uriOf(file) }, position, context: { includeDeclaration: true } };
    const answers = await askAll(file, signal, async ({ server, open }) => {
      if (!server.capabilities[`${action}Provider`]) return undefined;
      await open(file, signal);
      return [
        (await server.ask<Location | (Location | LocationLink)[] | null>(`textDocument/${action}`, params, signal)) ??
          [],
      ].flat();
    });
    if (answers.length === 0) fail('lsp', `The language server cannot find ${action}.`, { fix: 'Use grep.' });
    return locationsText(places, answers.find((found) => found.length > 0) ?? []) || `No ${action} found.`;
  }

  const tool = defineTool({
    name: 'lsp',
    description: `Ask a language server about a file (${covered}): its errors, or where a symbol in it is defined or used.`,
    input: z.object({
      action: z.enum(['diagnostics', 'definition', 'references']),
      path: z.string().min(1),
      symbol: z.string().optional().describe('The name, as it is written in the file'),
      line: z.int().min(1).optional().describe('The line that it is on; else its first use'),
    }),
    prepare({ action, path, symbol, line }) {
      const spot = places.locate(path, 'read');
      if (serversFor(spot.real).length === 0) {
        fail('lsp', `No language server reads this file. They read ${covered}.`, { file: path, fix: 'Use grep.' });
      }
      const text =
        readText(spot.real) ?? fail('usage', 'There is no such file.', { file: path, fix: 'Find it with glob.' });
      const position = action === 'diagnostics' ? undefined : positionOf(text, symbol, line);
      return {
        subject: [action, spot.shown, symbol].filter(Boolean).join(' '),
        touches: spot.touches,
        async run({ signal }) {
          if (position && action !== 'diagnostics') return locate(action, spot.real, position, signal);
          const found = await problems(spot, signal);
          return found === undefined ? 'The language server has said nothing of this file.' : found || 'No problems.';
        },
      };
    },
  });
  return {
    tools: [tool],
    async afterEdit(file, signal) {
      const found = await problems({ real: destination(file), shown: places.show(file) }, signal);
      return found && lines('The language server finds:', found);
    },
    close: async () => void (await Promise.allSettled(servers.map((server) => server.close()))),
  };
}

/** Models cannot count columns, so they name the symbol. Of `a.b`, they mean `b`. */
function positionOf(text: string, symbol: string | undefined, line: number | undefined): Position {
  const fix = 'Give "symbol" as it is written in the file, and its "line".';
  if (!symbol?.trim()) return fail('usage', 'There is no "symbol" to look for.', { fix });
  const name = symbol.trim();
  const word = new RegExp(
    `(?<![\\p{L}\\p{N}_$])${name.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&')}(?![\\p{L}\\p{N}_$])`,
    'u',
  );
  const all = text.split('\n');
  const index = line ? line - 1 : all.findIndex((each) => word.test(each));
  const column = (all[index] ?? '').search(word);
  if (column >= 0)
    return { line: index, character: column + Math.max(name.lastIndexOf('.'), name.lastIndexOf(':')) + 1 };
  const where = line ? `on line ${line}, which reads: ${oneLine(all[index] ?? '', 200)}` : 'in this file.';
  return fail('usage', `"${name}" is not ${where}`, { fix });
}
