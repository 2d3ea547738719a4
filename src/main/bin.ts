// The entry of dist/main.cjs: the command line.
import { join } from 'node:path';
import { runCli, type Services } from '../cli/program.ts';
import { loadBundle } from './code-cache.ts';
import { processSystem } from './system.ts';
import { keepHeapSmall } from './v8-flags.ts';

const services: Services = {
  termination() {
    const ended = new AbortController();
    process.once('SIGTERM', () => ended.abort());
    return ended.signal;
  },
  async serveMcp(system) {
    keepHeapSmall();
    await (await import('../mcp/server.ts')).serveMcp(system);
  },
  startAgent: (...args) => loadBundle<typeof import('./agent.ts')>('agent.cjs').start(...args),
  serveWeb: (...args) => loadBundle<typeof import('./web.ts')>('web.cjs').serve(...args),
};

// A closed pipe, as in `solobot report | head`, or a closed terminal is no reason to die mid-write.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

void runCli(
  process.argv.slice(2),
  { ...processSystem(), launcher: [process.execPath, join(__dirname, 'solobot.cjs')] },
  process,
  services,
).then((exitCode) => {
  process.exitCode = exitCode;
});
