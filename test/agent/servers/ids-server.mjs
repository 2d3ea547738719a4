// An MCP server that works on the text of its messages, so that it rounds nothing itself. As a program, it serves stdio.
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';

const inputSchema = {
  type: 'object',
  properties: { id: { $ref: '#/$defs/Id' }, label: { type: 'string' } },
  $defs: { Id: { type: 'integer' } },
};
const outputSchema = { type: 'object', properties: { id: { type: 'integer' } } };

/** `echo` gives back its arguments as they arrived, as structured content alone. */
export function answer(message) {
  const { id, method, params } = JSON.parse(message);
  if (id === undefined) return undefined;
  const serverInfo = { name: 'ids', version: '1' };
  const results = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo },
    'tools/list': { tools: ['echo', 'drop'].map((name) => ({ name, inputSchema, outputSchema })) },
  };
  const echo = `{"content":[],"structuredContent":${/"arguments":(\{.*?\})/.exec(message)?.[1]}}`;
  return `{"jsonrpc":"2.0","id":${JSON.stringify(id)},"result":${JSON.stringify(results[method]) ?? echo}}`;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  for await (const line of createInterface({ input: process.stdin })) console.log(answer(line) ?? '');
}
