import { createRequire } from 'node:module';
import { runCli, type Services } from '../cli/program.ts';
import { processSystem } from './system.ts';

/** Another bundle of dist/. */
const beside = <Exports>(name: string): Exports => createRequire(__filename)(`./${name}`);

const services: Services = {
  termination() {
    const ended = new AbortController();
    process.once('SIGTERM', () => ended.abort());
    return ended.signal;
  },
  serveMcp: async (system) => (await import('../mcp/server.ts')).serveMcp(system),
  startAgent: (...args) => beside<typeof import('./agent.ts')>('agent.cjs').start(...args),
  serveWeb: (...args) => beside<typeof import('./web.ts')>('web.cjs').serve(...args),
};

// A closed pipe, as in `solobot report | head`, or a closed terminal is no reason to die mid-write.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

void runCli(
  process.argv.slice(2),
  { ...processSystem(), launcher: [process.execPath, __filename] },
  process,
  services,
).then((exitCode) => {
  process.exitCode = exitCode;
});
