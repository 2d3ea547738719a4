// What runs in an extension's thread. It is bundled by itself, so it imports nothing of SoloBot's.
import { pathToFileURL } from 'node:url';
import type { MessagePort } from 'node:worker_threads';

export interface Setup {
  file: string;
  root: string;
}

/** Request 0 is the loading, which nobody sends. One with no `tool` stops the call of that id. */
export interface Request {
  id: number;
  tool?: string;
  input?: unknown;
}

/** A failure is `error`; a result, `value`. */
export interface Response {
  id: number;
  value?: unknown;
  error?: string;
}

interface Exported {
  name: string;
  run(input: unknown, context: { root: string; signal: AbortSignal }): unknown;
}

export async function serveExtension(port: MessagePort, { file, root }: Setup): Promise<void> {
  const running = new Map<number, AbortController>();
  let tools: Exported[] = [];

  async function answer(id: number, work: () => Promise<unknown>): Promise<void> {
    try {
      port.postMessage({ id, value: await work() } satisfies Response);
    } catch (thrown) {
      port.postMessage({ id, error: String(thrown) } satisfies Response);
    }
    running.delete(id);
  }

  port.on('message', ({ id, tool, input }: Request) => {
    if (tool === undefined) return running.get(id)?.abort();
    const stop = new AbortController();
    running.set(id, stop);
    void answer(id, async () => {
      const result = await tools.find(({ name }) => name === tool)?.run(input, { root, signal: stop.signal });
      return typeof result === 'string' ? result : (JSON.stringify(result) ?? '');
    });
  });

  await answer(0, async () => {
    tools = [(await import(pathToFileURL(file).href)).default ?? []].flat();
    return JSON.parse(JSON.stringify(tools.map((tool) => ({ ...tool, run: typeof tool?.run }))));
  });
}
