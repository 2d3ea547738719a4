// The entry of dist/agent.cjs, which only `solobot cli` loads.
import type { startAgent } from '../cli/agent-start.ts';
import { diagnose } from '../diagnostics/failure.ts';
import { leaveWasmUnoptimised } from './v8-flags.ts';

/** Each bundle has a `Failure` class of its own, so none may be thrown from one into another. */
export const start: typeof startAgent = async (...args) => {
  // Before undici is loaded.
  leaveWasmUnoptimised();
  const agent = await import('../cli/agent-start.ts');
  return agent
    .startAgent(...args)
    .catch((thrown) => ({ data: {}, text: '', diagnostics: diagnose(thrown), exitCode: 2 }));
};
