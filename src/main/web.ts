// The entry of dist/web.cjs, which only `solobot web` loads.
import { join } from 'node:path';
import { diagnose } from '../diagnostics/failure.ts';
import type { Caller, Outcome } from '../engine/command.ts';
import { serveWeb } from '../web/server.ts';

/** Each bundle has a `Failure` class of its own, so none may be thrown from one into another. */
export const serve = (caller: Caller, port: number | undefined): Promise<Outcome> =>
  serveWeb(caller, port, join(__dirname, 'page')).catch((thrown) => ({
    data: {},
    text: '',
    diagnostics: diagnose(thrown),
    exitCode: 2,
  }));
