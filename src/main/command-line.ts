import { join } from 'node:path';
import * as z from 'zod';
import { runCli, type Services } from '../cli/program.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { loadBundle } from './code-cache.ts';
import { processSystem } from './system.ts';

/** An interface that this bundle lacks has a bundle of its own, which reads the command line anew and ends the process. */
const handOver = (bundle: string) => () => new Promise<never>(() => loadBundle(bundle));

const services: Services = {
  termination() {
    const ended = new AbortController();
    process.once('SIGTERM', () => ended.abort());
    return ended.signal;
  },
  serveMcp: handOver('main.cjs'),
  startAgent: handOver('agent.cjs'),
  serveWeb: handOver('web.cjs'),
};

/** Runs this process's command line. `own` are the large interfaces that the calling bundle holds. */
export async function runCommandLine(own: Partial<Services> = {}): Promise<void> {
  // A closed pipe, as in `solobot report | head`, or a closed terminal is no reason to die mid-write. There is nowhere left to report it.
  for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});
  // Most schemas are used once, which does not repay compiling them.
  z.config({ jitless: true });
  const launcher = [process.execPath, join(__dirname, 'solobot.cjs')];
  const system = { ...processSystem(async () => HOSTS), launcher, calledAs: process.argv[1] };
  process.exitCode = await runCli(process.argv.slice(2), system, process, { ...services, ...own });
}
