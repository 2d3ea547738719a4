import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import type { AddressInfo } from 'node:net';
import { join } from 'node:path';
import { createAdaptorServer, type HttpBindings } from '@hono/node-server';
import { Hono } from 'hono';
import { bodyLimit } from 'hono/body-limit';
import { probe } from '../agent/probe.ts';
import type { Outcome } from '../commands/command.ts';
import { status } from '../commands/status.ts';
import { perform } from '../commands/table.ts';
import { type Mask, maskWithin, redactor } from '../config/redact.ts';
import { diagnose, errorCode, fail } from '../diagnostics/diagnostic.ts';
import { lines } from '../diagnostics/text.ts';
import type { Caller } from '../workspace/caller.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import { OPERATIONS, VERBATIM, type Visitor } from './api/operations.ts';
import { inWorktree } from './api/worktrees.ts';
import { refuse, requireToken, sameOrigin, strictHeaders } from './guards.ts';

const USUAL_PORT = 4747;
const MAX_BODY = 16 * 1024 * 1024;

const ASSETS = {
  'index.html': 'text/html',
  'main.js': 'text/javascript',
  'main.css': 'text/css',
  'icon.svg': 'image/svg+xml',
};

const STATUSES: Record<string, 403 | 409 | 500> = {
  conflict: 409,
  untrusted: 403,
  'out-of-reach': 403,
  'read-only': 403,
  internal: 500,
};

/** A worktree has secrets of its own, and may quote those of the checkout. */
function maskFor(...callers: Caller[]): Mask {
  const masks = [...new Set(callers)].map(({ workspace }) => redactor(workspace));
  return (text) => masks.reduce((rest, mask) => mask(rest), text);
}

function routes(caller: Omit<Visitor, 'mask'>, token: string, folder: string) {
  const app = new Hono<{ Bindings: HttpBindings; Variables: { acting?: Caller } }>().use(strictHeaders, sameOrigin);
  for (const [name, type] of Object.entries(ASSETS)) {
    const text = readFileSync(join(folder, name), 'utf8');
    const headers = { 'content-type': `${type}; charset=utf-8` };
    app.get(name === 'index.html' ? '/' : `/${name}`, (context) => context.body(text, 200, headers));
  }
  const onError = (context: Parameters<typeof refuse>[0]) => refuse(context, 413, 'too-large', 'This is over 16 MiB.');
  app.use('/api/*', requireToken(token), bodyLimit({ maxSize: MAX_BODY, onError }));
  app.get('/api/status', async (context) => {
    const { data, diagnostics } = await perform(status, caller, { args: [], flags: {} });
    return context.json({ ...data, diagnostics });
  });
  for (const [name, operation] of Object.entries(OPERATIONS)) {
    app.post(`/api/page/${name}`, async (context) => {
      const input = await context.req.json().catch(() => fail('usage', 'The request is not JSON.'));
      const worktree = context.req.query('worktree');
      const acting = worktree === undefined ? caller : inWorktree(caller, worktree);
      context.set('acting', acting);
      const answer = await operation({ ...acting, mask: maskFor(acting, caller) }, input);
      // Anew, since the operation may have saved a secret.
      return context.json(VERBATIM.includes(name) ? answer : maskWithin(maskFor(acting, caller), answer));
    });
  }
  app.notFound((context) => refuse(context, 404, 'no-route', 'There is no such route.'));
  app.onError((thrown, context) => {
    const acting = context.get('acting') ?? caller;
    const diagnostics = withDisplayPaths(acting.workspace, diagnose(thrown));
    return context.json(
      maskWithin(maskFor(acting, caller), { diagnostics }),
      STATUSES[diagnostics[0]?.code ?? ''] ?? 400,
    );
  });
  return app;
}

/** Resolves once the server listens. `folder` holds the built page. */
export async function serveWeb(
  { workspace, commandName }: Caller,
  wanted: number | undefined,
  folder: string,
): Promise<Outcome> {
  const token = randomBytes(24).toString('base64url');
  const { fetch } = routes({ workspace, commandName, probe }, token, folder);
  // The agent's connection tests need the real Request and Response.
  const server = createAdaptorServer({ fetch, overrideGlobalObjects: false });
  const listen = (port: number) => once(server.listen(port, '127.0.0.1'), 'listening');
  await listen(wanted ?? USUAL_PORT).catch((thrown) => {
    if (wanted === undefined) return listen(0);
    const why = errorCode(thrown) === 'EADDRINUSE' ? 'is in use' : `cannot be opened (${errorCode(thrown)})`;
    return fail('port', `Port ${wanted} ${why}.`, { fix: `Name another, or let ${commandName('web')} 0 pick one.` });
  });
  const { port } = server.address() as AddressInfo;
  const url = `http://127.0.0.1:${port}/?token=${token}`;
  return {
    data: { url, port, token },
    text: lines(url, 'Whoever has this address can act as you. Ctrl+C stops the server.'),
  };
}
