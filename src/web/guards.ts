import { timingSafeEqual } from 'node:crypto';
import type { HttpBindings } from '@hono/node-server';
import type { Context, MiddlewareHandler } from 'hono';
import { secureHeaders } from 'hono/secure-headers';
import { error } from '../diagnostics/diagnostic.ts';
import { digest } from '../workspace/read.ts';

export const refuse = (context: Context, status: 401 | 403 | 404 | 413, code: string, message: string, fix?: string) =>
  context.json({ diagnostics: [error(code, message, { fix })] }, status);

const SELF = ["'self'"];
const NONE = ["'none'"];

export const strictHeaders = secureHeaders({
  contentSecurityPolicy: {
    defaultSrc: NONE,
    scriptSrc: SELF,
    styleSrc: SELF,
    imgSrc: SELF,
    connectSrc: SELF,
    baseUri: NONE,
    formAction: NONE,
    frameAncestors: NONE,
    // No script may turn text into markup, not even ours.
    requireTrustedTypesFor: ["'script'"],
    trustedTypes: NONE,
  },
  strictTransportSecurity: false,
});

/** Keeps out other sites, and a name of theirs that was pointed at loopback. Any port will do, for an SSH tunnel. */
export const sameOrigin: MiddlewareHandler<{ Bindings: HttpBindings }> = async (context, next) => {
  const { host = '', origin } = context.env.incoming.headers;
  if (!/^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/.test(host)) {
    return refuse(context, 403, 'host', 'This server answers only as 127.0.0.1 or localhost.');
  }
  if (origin !== undefined && origin !== `http://${host}`) {
    return refuse(context, 403, 'origin', 'This server answers only its own page.');
  }
  context.header('cache-control', 'no-store');
  return next();
};

export const requireToken =
  (token: string): MiddlewareHandler =>
  async (context, next) => {
    const given = context.req.header('authorization')?.replace(/^Bearer /i, '') ?? context.req.query('token') ?? '';
    if (timingSafeEqual(Buffer.from(digest(given)), Buffer.from(digest(token)))) return next();
    return refuse(
      context,
      401,
      'token',
      'The token is missing or wrong.',
      'Open the address that `solobot web` printed.',
    );
  };
