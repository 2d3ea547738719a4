// What the three kinds of server have in common.
import { maskText } from '../../config/secrets.ts';
import { error } from '../../diagnostics/diagnostic.ts';
import { Failure } from '../../diagnostics/failure.ts';
import { oneLine, printable } from '../../diagnostics/text.ts';
import { causesOf } from '../network.ts';
import type { Scene } from '../scene.ts';

export type Surroundings = Pick<Scene, 'workspace' | 'settings'>;

interface Entry {
  headers?: Record<string, string>;
  env?: Record<string, string>;
  allowedTools?: string[];
  disallowedTools?: string[];
}

export type Blame = ReturnType<typeof blamer>;

/** A shorter value, such as `1` or `debug`, is no secret, and masking it would garble the message. */
const MIN_SECRET = 8;

export const secretsAmong = (values: string[]): string[] =>
  values.map((value) => value.trim().replace(/^(Bearer|Basic) +/i, '')).filter((value) => value.length >= MIN_SECRET);

/** Words the faults of one server. Servers quote what they were sent, so the entry's secrets are masked. */
export function blamer(kind: string, name: string, { headers, env }: Entry) {
  const secrets = secretsAmong(Object.values({ ...headers, ...env }));
  return (what: string, fix: string, cause?: unknown): Failure => {
    const said = typeof cause === 'string' ? cause : cause ? causesOf(cause) : '';
    const masked = maskText(secrets.reduce((text, secret) => text.replaceAll(secret, '****'), printable(said)));
    const message = `The ${kind} "${name}" ${what}${masked.trim() ? `: ${oneLine(masked, 600)}` : '.'}`;
    return new Failure([error('server', message, { fix })]);
  };
}

export const isOffered = ({ allowedTools = [], disallowedTools = [] }: Entry, name: string): boolean =>
  (allowedTools.length === 0 || allowedTools.includes(name)) && !disallowedTools.includes(name);

export function webAddress(blame: Blame, field: string, typed = ''): URL {
  const url = /^\s*https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url) throw blame(`has no web address in "${field}"`, 'Give it one that starts with https:// or http://.');
  if (url.username || url.password) {
    throw blame(`has a user name or password in "${field}"`, 'Put them in "headers", as "Authorization".');
  }
  return url;
}
