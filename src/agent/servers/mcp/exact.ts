// The MCP library reads and writes JSON itself, and would round large numbers. These wrap the text on either side of it.
import { Transform, Writable } from 'node:stream';
import { SSEClientTransport, StreamableHTTPClientTransport, type Transport } from '@modelcontextprotocol/client';
import { findNodeAtLocation, type ParseError, parseTree } from 'jsonc-parser';
import { fetcher } from '../../network.ts';
import { unmark } from '../numbers.ts';
import type { Program } from '../program.ts';
import { type Blame, type Surroundings, webAddress } from '../server.ts';
import type { McpEntry } from './transport.ts';

/** A longer message is passed on as it comes, for the library to judge. */
const MAX_HELD = 16_000_000;

/** Gives a result that has only structured content that content's own text, as the protocol asks of servers. */
function withText(message: string): string {
  if (!message.includes('"structuredContent"') || !/\d{16}/.test(message)) return message;
  const [, prefix = '', json = '', end = ''] = /^(data:)?(.*?)([\r\n]*)$/s.exec(message) ?? [];
  const errors: ParseError[] = [];
  const tree = parseTree(json, errors, { disallowComments: true });
  const found = tree && errors.length === 0 && findNodeAtLocation(tree, ['result', 'structuredContent']);
  if (!found) return message;
  const parsed = JSON.parse(json);
  if (parsed.result.content?.length > 0) return message;
  parsed.result.content = [{ type: 'text', text: json.slice(found.offset, found.offset + found.length) }];
  return prefix + JSON.stringify(parsed) + end;
}

/** Applies `withText` to each line of what arrives or, without `byLine`, to the whole. No chunk marks the end. */
function rewriter(byLine: boolean): (chunk?: Uint8Array) => Buffer {
  const decoder = new TextDecoder();
  let held = '';
  return (chunk) => {
    const text = decoder.decode(chunk, { stream: chunk !== undefined });
    const end = byLine ? Math.max(text.lastIndexOf('\n'), text.lastIndexOf('\r')) + 1 : 0;
    const isReady = end > 0 || !chunk || held.length > MAX_HELD;
    const ready = isReady ? held + text.slice(0, end) : '';
    held = (isReady ? '' : held) + text.slice(end);
    return Buffer.from((byLine ? ready.split(/(?<=\n)/) : [ready]).map(withText).join(''));
  };
}

export function exactProgram(program: Program): Program {
  const rewrite = rewriter(true);
  return {
    ...program,
    stdout: program.stdout.pipe(new Transform({ transform: (chunk, _, done) => done(null, rewrite(chunk)) })),
    stdin: new Writable({
      write(message, _, done) {
        program.stdin.write(unmark(String(message)));
        done();
      },
    }),
  };
}

export function exactWebTransport(scene: Surroundings, blame: Blame, { type, url, headers }: McpEntry): Transport {
  // A stream of events may be silent for any time. Each request has its own limit.
  const send = fetcher(scene, { timeoutMs: 0 });
  const Kind = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Kind(webAddress(blame, 'url', url), {
    async fetch(address, init = {}) {
      // The newer protocol repeats some arguments in headers.
      const sent = [...new Headers(init.headers)].map(([name, value]): [string, string] => [name, unmark(value)]);
      const body = typeof init.body === 'string' ? unmark(init.body) : init.body;
      const response = await send(address, { ...init, headers: sent, body });
      if (response.status !== 200 || !response.body) return response;
      const rewrite = rewriter(response.headers.get('content-type')?.includes('event-stream') ?? false);
      const stream = new TransformStream({
        transform: (chunk, out) => out.enqueue(rewrite(chunk)),
        flush: (out) => out.enqueue(rewrite()),
      });
      return new Response(response.body.pipeThrough(stream), response);
    },
    requestInit: { headers },
    redirectPolicy: 'same-origin',
  });
}
