import { createHash } from 'node:crypto';
import {
  Client,
  ProtocolError,
  ProtocolErrorCode,
  SdkError,
  SdkErrorCode,
  SdkHttpError,
  SseError,
  StreamableHTTPClientTransport,
  UnauthorizedError,
} from '@modelcontextprotocol/client';
import manifest from '../../../../package.json';
import type { Failure } from '../../../diagnostics/diagnostic.ts';
import { count, duration, listUpTo, oneLine, printable } from '../../../diagnostics/text.ts';
import { deadline, unless } from '../../waiting.ts';
import { startProgram } from '../program.ts';
import { blamer, chooseTools, type Surroundings, withWarnings } from '../server.ts';
import { exactProgram, exactWebTransport } from './exact.ts';
import { type McpEntry, pipeTransport } from './transport.ts';

const START_MS = 30_000;
const MAX_NAME = 64;
const GOODBYE_MS = 1000;

export const statusOf = (thrown: unknown): number | undefined =>
  thrown instanceof SdkHttpError
    ? thrown.status
    : thrown instanceof SseError
      ? thrown.code
      : thrown instanceof UnauthorizedError
        ? 401
        : undefined;

export const isTimeout = (thrown: unknown): boolean =>
  thrown instanceof SdkError ? thrown.code === SdkErrorCode.RequestTimeout : Object(thrown).name === 'TimeoutError';

const wantsNewer = (thrown: unknown): boolean =>
  thrown instanceof ProtocolError
    ? thrown.code === ProtocolErrorCode.UnsupportedProtocolVersion
    : statusOf(thrown) === 400 && String(thrown).includes(`${ProtocolErrorCode.UnsupportedProtocolVersion}`);

/** Models' services take only short ASCII names. A hash keeps apart those that had to change. */
export function toolName(server: string, tool: string): string {
  const whole = `mcp__${server}__${tool}`;
  const plain = whole.replace(/[^\w-]+/g, '_');
  if (plain === whole && whole.length <= MAX_NAME) return whole;
  return `${plain.slice(0, MAX_NAME - 7)}_${createHash('sha256').update(whole).digest('hex').slice(0, 6)}`;
}

/** Connects and lists the tools. If that fails, nothing is left running. */
export async function connectMcp(scene: Surroundings, name: string, entry: McpEntry, stop?: AbortSignal) {
  const blame = blamer('MCP server', name, entry);
  const timeout = entry.timeout || START_MS;
  const signal = deadline(timeout, stop);

  async function greet(mode: 'legacy' | 'auto') {
    const { type, command, args = [], env } = entry;
    if (type === 'stdio' && !command) throw blame('has no "command"', 'Add one, or remove "type" to use its "url".');
    const program = type === 'stdio' && (await startProgram(scene.workspace, blame, [command ?? '', ...args], env));
    const transport = program
      ? pipeTransport(scene.workspace, exactProgram(program))
      : exactWebTransport(scene, blame, entry);
    const client = new Client({ name: manifest.name, version: manifest.version }, { versionNegotiation: { mode } });
    let isOpen = true;
    client.onclose = () => {
      isOpen = false;
    };
    return {
      client,
      isOpen: () => isOpen,
      async explain(thrown: unknown, limitMs: number): Promise<Failure> {
        if (isTimeout(thrown)) return blame(`did not answer in ${duration(limitMs / 1000)}`, 'Raise its "timeout".');
        if (thrown instanceof ProtocolError) return blame('refused', 'Act on what it says.', thrown);
        if (program) return (await program.lastWords()) ?? blame('failed', 'Check its "command" and "args".', thrown);
        const status = statusOf(thrown);
        if (!status) return blame('failed', 'Check that it is running, its "url" and the network.', thrown);
        const fix = [401, 403].includes(status)
          ? 'Check the key in its "headers".'
          : 'Check its "url" and "type". An address that ends in /sse needs the type sse.';
        return blame(`answered ${status}`, fix, thrown);
      },
      connect: () => client.connect(transport, { timeout }),
      async close(): Promise<void> {
        isOpen = false;
        if (transport instanceof StreamableHTTPClientTransport) {
          await Promise.allSettled([unless(deadline(GOODBYE_MS), transport.terminateSession())]);
        }
        await Promise.allSettled([client.close(), transport.close()]);
      },
    };
  }

  // Some servers exit on any first message but the older handshake, so the newer one is used only on demand.
  for (let mode: 'legacy' | 'auto' = 'legacy'; ; mode = 'auto') {
    const { connect, ...link } = await greet(mode);
    try {
      await unless(signal, connect());
      const hasTools = link.client.getServerCapabilities()?.tools;
      const listed = hasTools ? (await unless(signal, link.client.listTools({}, { timeout }))).tools : [];
      const { offered, warnings } = chooseTools(name, entry, listed, (tool) => ({
        names: [tool.name, toolName(name, tool.name)],
      }));
      return { ...link, tools: offered, warnings };
    } catch (thrown) {
      const failure = stop?.aborted
        ? blame('was still starting, and is left out', 'Start again to use it.')
        : await link.explain(thrown, timeout);
      await link.close();
      if (mode === 'auto' || !wantsNewer(thrown)) throw failure;
    }
  }
}

export async function probeMcp(...given: Parameters<typeof connectMcp>): Promise<string> {
  const { tools, warnings, close } = await connectMcp(...given);
  await close();
  const names = tools.map(({ name }) => oneLine(printable(name), 64));
  return withWarnings(`${count(names.length, 'tool')}${names.length > 0 ? `: ${listUpTo(names, 8)}` : ''}`, warnings);
}
