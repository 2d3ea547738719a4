import { setFlagsFromString } from 'node:v8';

/** For the server, which lives as long as a session. Left alone, V8 lets 50 MiB of garbage build up between collections. */
export function keepHeapSmall(): void {
  setFlagsFromString('--optimize-for-size');
  setFlagsFromString('--semi-space-growth-factor=1');
}

interface Wasm {
  compile(bytes: Uint8Array): Promise<object>;
  Module: new (bytes: Uint8Array) => object;
}

/** For the agent. V8 would optimise undici's HTTP parser, which is WebAssembly, and Node would wait for that to exit. */
export function leaveWasmUnoptimised(): void {
  const flags = ['wasm-dynamic-tiering', 'wasm-tier-up', 'wasm-lazy-compilation'];
  const { WebAssembly } = globalThis as unknown as { WebAssembly: Wasm };
  // For this one call only: under other flags, V8 refuses every code cache, Node's own included.
  WebAssembly.compile = async (bytes) => {
    for (const flag of flags) setFlagsFromString(`--no-${flag}`);
    try {
      return new WebAssembly.Module(bytes);
    } finally {
      for (const flag of flags) setFlagsFromString(`--${flag}`);
    }
  };
}
