import { setFlagsFromString } from 'node:v8';

/** For the server, which lives as long as a session. Left alone, V8 lets 50 MiB of garbage build up between collections. */
export function keepHeapSmall(): void {
  setFlagsFromString('--optimize-for-size');
  setFlagsFromString('--semi-space-growth-factor=1');
}

/** For the agent. V8 would optimise undici's HTTP parser, which is WebAssembly, and Node would wait for that to exit. */
export function leaveWasmUnoptimised(): void {
  const flags = ['wasm-dynamic-tiering', 'wasm-tier-up'];
  for (const flag of flags) setFlagsFromString(`--no-${flag}`);
  // The code cache is written at the exit, and only under the flags that the next start will have.
  process.prependOnceListener('exit', () => {
    for (const flag of flags) setFlagsFromString(`--${flag}`);
  });
}
