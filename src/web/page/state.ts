import { useEffect, useRef, useState } from 'preact/hooks';
import { type Diagnostic, diagnose } from '../../diagnostics/diagnostic.ts';

/** A value that the whole page shares. */
export function shared<T>(initial: T) {
  let value = initial;
  const watchers = new Set<(next: T) => void>();
  return {
    get: () => value,
    set(next: T) {
      value = next;
      for (const watcher of watchers) watcher(next);
    },
    use(): T {
      const [, watcher] = useState(value);
      useEffect(() => {
        watchers.add(watcher);
        watcher(value);
        return () => void watchers.delete(watcher);
      }, []);
      return value;
    },
  };
}

function routeNow(): string[] {
  try {
    return location.hash.slice(2).split('/').map(decodeURIComponent);
  } catch (thrown) {
    if (thrown instanceof URIError) return [];
    throw thrown;
  }
}
export const route = shared(routeNow());
addEventListener('hashchange', () => route.set(routeNow()));
export const href = (...parts: (string | number)[]): string => `#/${parts.map(encodeURIComponent).join('/')}`;
export const go = (...parts: (string | number)[]): void => location.assign(href(...parts));

/** Rises whenever the files may have changed: after an action, and when the user comes back from their editor. */
const revision = shared(0);
const refresh = () => revision.set(revision.get() + 1);
addEventListener('focus', refresh);

export const toast = shared<{ text?: string; diagnostics: Diagnostic[] } | undefined>(undefined);

/** Says how an action went, and gives whether it worked. */
export async function act(action: Promise<{ diagnostics?: Diagnostic[] } | object>, text: string): Promise<boolean> {
  try {
    const result = await action;
    toast.set({ text, diagnostics: ('diagnostics' in result && result.diagnostics) || [] });
    return true;
  } catch (thrown) {
    toast.set({ diagnostics: diagnose(thrown) });
    return false;
  } finally {
    refresh();
  }
}

export interface Loaded<T> {
  data?: T;
  problems: Diagnostic[];
}

/** Loads again when `keys` change, and shows the last answer meanwhile. A slow answer is never overtaken. */
export function useLoad<T>(load: () => Promise<T>, keys: unknown[] = []): Loaded<T> {
  const wanted = JSON.stringify([revision.use(), ...keys]);
  const [loaded, setLoaded] = useState<Loaded<T> & { of?: string; busy?: boolean }>({ problems: [] });
  useEffect(() => {
    if (loaded.busy || loaded.of === wanted) return;
    setLoaded({ ...loaded, busy: true });
    load().then(
      (data) => setLoaded({ data, problems: [], of: wanted }),
      (thrown) => setLoaded({ data: loaded.data, problems: diagnose(thrown), of: wanted }),
    );
  });
  return loaded;
}

/** Loads the page again when the stamp of its files changes, as after a command in a terminal. */
export function useStamp(load: () => Promise<{ stamp: string }>, page: string): void {
  const { data } = useLoad(() => load().then(({ stamp }) => ({ stamp, page })), [page, useTick(2000)]);
  const seen = useRef(data);
  useEffect(() => {
    const before = seen.current;
    seen.current = data;
    if (before && before.page === data?.page && before.stamp !== data.stamp) refresh();
  }, [data]);
}

/** Rises every `ms` while the page can be seen. */
export function useTick(ms: number): number {
  const [tick, setTick] = useState(0);
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTick((last) => last + 1), ms);
    return () => clearInterval(timer);
  }, [ms]);
  return tick;
}
