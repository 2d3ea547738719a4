/** Stops waiting for `work` when the signal fires. */
export function unless<T>(signal: AbortSignal, work: Promise<T>): Promise<T> {
  return new Promise((resolve, reject) => {
    const stop = () => reject(signal.reason);
    if (signal.aborted) stop();
    signal.addEventListener('abort', stop);
    work.then(resolve, reject).finally(() => signal.removeEventListener('abort', stop));
  });
}

/** `AbortSignal.timeout` will not do: inside `AbortSignal.any`, Node 20 may collect it before it fires. */
export function deadline(ms: number, signal?: AbortSignal): AbortSignal {
  const timer = new AbortController();
  setTimeout(() => timer.abort(new DOMException('Timed out', 'TimeoutError')), Math.min(ms, 2 ** 31 - 1)).unref();
  return signal ? AbortSignal.any([signal, timer.signal]) : timer.signal;
}

/** How long to wait before the next try, in milliseconds. */
export const backOff = (tries: number): number => Math.min(250 * 2 ** tries, 4000);
