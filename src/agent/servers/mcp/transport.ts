import {
  ReadBuffer,
  SSEClientTransport,
  StreamableHTTPClientTransport,
  serializeMessage,
  type Transport,
} from '@modelcontextprotocol/client';
import type { Resources } from '../../../config/resources.ts';
import { fetcher } from '../../network.ts';
import type { Program } from '../program.ts';
import { type Blame, type Surroundings, webAddress } from '../server.ts';

export type McpEntry = Resources['mcpServers'][string];

/** The library's own stdio transport starts the program itself, and would leave it running if we were killed. */
export function pipeTransport(program: Program): Transport {
  const buffer = new ReadBuffer();
  const transport: Transport = {
    async start() {
      program.stdout.on('data', (chunk) => {
        try {
          buffer.append(chunk);
        } catch {
          // A message over the library's limit is lost, and its caller would wait in vain.
          return void program.stop();
        }
        deliver();
      });
      void program.ended.then(() => transport.onclose?.());
    },
    send: async (message) => void program.stdin.write(serializeMessage(message)),
    close: program.stop,
  };
  function deliver(): void {
    for (;;) {
      try {
        const message = buffer.readMessage();
        if (!message) return;
        transport.onmessage?.(message);
      } catch {
        // Servers log to stdout by mistake. The line is dropped, and the next one read.
      }
    }
  }
  return transport;
}

export function webTransport(scene: Surroundings, blame: Blame, { type, url, headers }: McpEntry): Transport {
  const Kind = type === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  return new Kind(webAddress(blame, 'url', url), {
    // A stream of events may be silent for any time. Each request has its own limit.
    fetch: fetcher(scene, { timeoutMs: 0 }),
    requestInit: { headers },
    redirectPolicy: 'same-origin',
  });
}
