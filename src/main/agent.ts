// The entry of dist/agent.cjs: `solobot cli`.
import { runCommandLine } from './command-line.ts';

void runCommandLine({
  async startAgent(...args) {
    // The first use of Node's own `Headers` would load a second copy of undici.
    const { Headers } = await import('undici');
    Object.defineProperty(globalThis, 'Headers', { value: Headers, configurable: true, writable: true });
    return (await import('../cli/agent-start.ts')).startAgent(...args);
  },
});
