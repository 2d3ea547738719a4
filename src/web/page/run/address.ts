// The run page's addresses: `#/run/RUN/…`, and `#/worktree/NAME/RUN/…` for a worktree's loop.
import { href, route } from '../state.ts';

/** What is being read of a run. An iteration without a number is the latest, and moves along with the run. */
export type Place =
  | { view: 'iteration'; number?: number; path?: string }
  | { view: 'diff' }
  | { view: 'file'; path: string }
  | { view: 'search'; text: string };

/** The worktree that the page is in. */
export function worktreeNow(): string | undefined {
  const [page, name] = route.get();
  return page === 'worktree' ? (name ?? '') : undefined;
}

function partsOf(place: Place): (string | number)[] {
  if (place.view === 'diff') return ['diff'];
  if (place.view === 'file') return ['file', place.path];
  if (place.view === 'search') return ['search', place.text];
  if (place.number === undefined) return [];
  return place.path === undefined ? [place.number] : [place.number, 'file', place.path];
}

/** An address in the checkout or the worktree that the page is in. */
export function addressOf(run?: number, place: Place = { view: 'iteration' }): string {
  const worktree = worktreeNow();
  const base = worktree === undefined ? ['run'] : ['worktree', worktree];
  return href(...base, ...(run === undefined ? [] : [run, ...partsOf(place)]));
}

/** The parts after the run's number. Undefined if they name no place. A path's slashes may be typed as they are. */
export function placeOf([first, ...rest]: string[]): Place | undefined {
  const tail = rest.join('/');
  if (!first) return tail ? undefined : { view: 'iteration' };
  if (first === 'diff') return tail ? undefined : { view: 'diff' };
  if (first === 'file') return tail ? { view: 'file', path: tail } : undefined;
  if (first === 'search') return tail.trim() ? { view: 'search', text: tail } : undefined;
  const path = /^file\/(.+)/s.exec(tail)?.[1];
  return /^\d+$/.test(first) && (path || !tail) ? { view: 'iteration', number: Number(first), path } : undefined;
}

/** Advice that names `solobot resume`, for the loop that is shown. */
export function forThisLoop(advice: string): string {
  const name = worktreeNow();
  if (name === undefined) return advice;
  const word = /^[\p{L}\p{N}_.-]+$/u.test(name) ? name : `'${name.replaceAll("'", "'\\''")}'`;
  return advice.replaceAll('`solobot resume', (command) => `${command} --worktree ${word}`);
}
