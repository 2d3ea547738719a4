import { type Diagnostic, error, Failure } from '../../diagnostics/diagnostic.ts';
import type { Operations } from '../api/operations.ts';
import { worktreeNow } from './run/address.ts';
import { t } from './texts/texts.ts';

export type Asked<Name extends keyof Operations> = Parameters<Operations[Name]>[1];
export type Answer<Name extends keyof Operations> = Awaited<ReturnType<Operations[Name]>>;

// Out of the address, so that it stays out of bookmarks and screenshots. It dies with the server.
const given = new URLSearchParams(location.search).get('token');
if (given) {
  localStorage.setItem('token', given);
  history.replaceState(null, '', location.pathname + location.hash);
}

/** Asks about the worktree that the page is in, if it is in one. Throws a `Failure`. */
export async function call<Name extends keyof Operations>(name: Name, input: Asked<Name>): Promise<Answer<Name>> {
  const worktree = name === 'worktrees' ? undefined : worktreeNow();
  const query = worktree === undefined ? '' : `?${new URLSearchParams({ worktree })}`;
  const response = await fetch(`/api/page/${name}${query}`, {
    method: 'POST',
    headers: { authorization: `Bearer ${localStorage.getItem('token')}`, 'content-type': 'application/json' },
    body: JSON.stringify(input),
  }).catch(() => Promise.reject(new Failure([error('offline', t.offline, { fix: t.offlineFix })])));
  if (response.status === 401) throw new Failure([error('token', t.noToken, { fix: t.noTokenFix })]);
  const answer = await response.json();
  if (!response.ok) throw new Failure(answer.diagnostics);
  return answer;
}

/** Runs one of the engine's commands. `Data` is its `--json` document. */
export async function command<Data = object>(
  name: Asked<'command'>['name'],
  args: string[] = [],
  flags: Asked<'command'>['flags'] = {},
): Promise<Data & { diagnostics: Diagnostic[] }> {
  const { data, diagnostics } = await call('command', { name, args, flags });
  return { ...(data as Data), diagnostics };
}
