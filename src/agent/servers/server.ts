// What the three kinds of server have in common.

import { closest } from 'fastest-levenshtein';
import { maskText } from '../../config/secrets.ts';
import { type Diagnostic, error, Failure, warning } from '../../diagnostics/diagnostic.ts';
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

const secretsAmong = (values: string[]): string[] =>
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

/** People write the method of `DELETE /orders` in either case, and with any spacing. */
const plainName = (name: string): string => name.replace(/^(\w+)\s+(?=\/)/, (_, method) => `${method.toUpperCase()} `);

/**
 * The tools that an entry lets through, each known by any of its names, and a warning for each name that is no tool's.
 * `sharedName` is one that another tool has too: it withholds both, and offers only the tool that owns it.
 */
export function chooseTools<Tool>(
  server: string,
  entry: Entry,
  all: Tool[],
  namesOf: (tool: Tool) => { names: string[]; sharedName?: string },
) {
  const [allowed, denied] = [(entry.allowedTools ?? []).map(plainName), (entry.disallowedTools ?? []).map(plainName)];
  const named = all.map((tool) => {
    const { names, sharedName = [] } = namesOf(tool);
    return { tool, own: names.map(plainName), every: names.concat(sharedName).map(plainName) };
  });
  const known = new Set(named.flatMap(({ every }) => every));
  const unmatched = (field: string, names: string[], effect: string) =>
    names
      .filter((name) => !known.has(name))
      .map((name) =>
        warning('unknown-tool', `"${name}" in the ${field} of "${server}" matches nothing, so it ${effect} nothing.`, {
          fix:
            known.size > 0
              ? `The nearest name is "${oneLine(printable(closest(name, [...known])), 200)}".`
              : 'Remove it.',
        }),
      );
  return {
    offered: named
      .filter(({ own }) => allowed.length === 0 || own.some((name) => allowed.includes(name)))
      .filter(({ every }) => !every.some((name) => denied.includes(name)))
      .map(({ tool }) => tool),
    warnings: [...unmatched('allowedTools', allowed, 'offers'), ...unmatched('disallowedTools', denied, 'withholds')],
  };
}

/** What a connection test found, with the warnings of `chooseTools`. */
export const withWarnings = (found: string, warnings: Diagnostic[]): string =>
  [found, warnings.map(({ message }) => message).join(' ')].filter(Boolean).join('. ');

export function webAddress(blame: Blame, field: string, typed = ''): URL {
  const url = /^\s*https?:\/\//i.test(typed) && URL.canParse(typed) ? new URL(typed) : undefined;
  if (!url) throw blame(`has no web address in "${field}"`, 'Give it one that starts with https:// or http://.');
  if (url.username || url.password) {
    throw blame(`has a user name or password in "${field}"`, 'Put them in "headers", as "Authorization".');
  }
  return url;
}
