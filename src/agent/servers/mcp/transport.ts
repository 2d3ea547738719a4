import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { Resources } from '../../../config/resources.ts';
import type { Program } from '../program.ts';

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
