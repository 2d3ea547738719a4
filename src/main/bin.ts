import { runCli, type Services } from '../cli/program.ts';
import { processSystem } from './system.ts';

const services: Services = {
  launcher: [process.execPath, __filename],
  termination() {
    const ended = new AbortController();
    process.once('SIGTERM', () => ended.abort());
    return ended.signal;
  },
  serveMcp: async (system) => (await import('../mcp/server.ts')).serveMcp(system),
};

// A closed pipe, as in `solobot report | head`, or a closed terminal is no reason to die mid-write.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

void runCli(process.argv.slice(2), processSystem(), process, services).then((exitCode) => {
  process.exitCode = exitCode;
});
