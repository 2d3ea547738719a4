// The entry of dist/agent.cjs, which only `solobot cli` loads.
import { startAgent } from '../cli/agent-start.ts';
import { diagnose } from '../diagnostics/failure.ts';

/** Each bundle has a `Failure` class of its own, so none may be thrown from one into another. */
export const start: typeof startAgent = (...args) =>
  startAgent(...args).catch((thrown) => ({ data: {}, text: '', diagnostics: diagnose(thrown), exitCode: 2 }));
