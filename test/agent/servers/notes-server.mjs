// A real MCP server. Run as a program, it serves stdio, and lists its process and a helper's in the file named by PIDS.
import { spawn } from 'node:child_process';
import { appendFileSync, existsSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { fromJsonSchema, McpServer } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';

const said = (text) => ({ content: [{ type: 'text', text }] });

export function notesServer() {
  const server = new McpServer({ name: 'notes', version: '1' }, { instructions: 'Notes are short.' });
  const tool = (name, run, more = {}) => server.registerTool(name, { description: `The ${name} tool`, ...more }, run);
  tool('add', ({ text }) => said(`Added ${text} for ${process.env.OWNER}`), {
    inputSchema: z.object({ text: z.string() }),
  });
  const either = fromJsonSchema({ type: 'object', anyOf: [{ required: ['id'] }, { required: ['title'] }] });
  tool('find', () => said('Found'), { inputSchema: either });
  tool('refuse', () => ({ ...said('The notebook is full'), isError: true }));
  tool('draw', () => ({ content: [{ type: 'image', mimeType: 'image/png', data: 'AAAA' }] }));
  tool('hang', () => new Promise(() => {}));
  tool('crash', () => {
    console.error('Out of ink');
    process.exit(3);
  });
  const crashOnce = () => {
    if (existsSync('crashed')) return said('Three notes');
    writeFileSync('crashed', '');
    process.exit(3);
  };
  tool('count', crashOnce, { annotations: { readOnlyHint: true } });
  return server;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.log('A banner that is no JSON\n{"nor":"a message"}');
  if (process.env.PIDS) {
    // The worst kind: it ignores the end of its input and SIGTERM, and its helper leaves the process group.
    process.on('SIGTERM', () => {});
    setInterval(() => {}, 1000);
    const helper = spawn('sleep', ['120'], { detached: true, stdio: 'ignore' });
    appendFileSync(process.env.PIDS, `${process.pid} ${helper.pid}`);
  }
  serveStdio(notesServer, process.argv.includes('--modern') ? { legacy: 'reject' } : {});
}
