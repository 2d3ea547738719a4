import { ReadBuffer, serializeMessage, type Transport } from '@modelcontextprotocol/client';
import type { Resources } from '../../../config/resources.ts';
import { writeLog } from '../../../workspace/log.ts';
import type { Workspace } from '../../../workspace/workspace.ts';
import type { Program } from '../program.ts';

export type McpEntry = Resources['mcpServers'][string];

/** The library's own stdio transport starts the program itself, and would leave it running if we were killed. */
export function pipeTransport(workspace: Workspace, program: Program): Transport {
  const buffer = new ReadBuffer();
  const transport: Transport = {
    async start() {
      program.stdout.on('data', (chunk) => {
        try {
          buffer.append(chunk);
        } catch (thrown) {
          // A message over the library's limit is lost, and its caller would wait in vain.
          writeLog(workspace, `stopped an MCP server: ${thrown}`);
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
      } catch (thrown) {
        // Servers log to stdout by mistake. The line may hold a secret, so only the kind of error is logged.
        writeLog(workspace, `skipped a line from an MCP server: ${Object(thrown).name}`);
      }
    }
  }
  return transport;
}
