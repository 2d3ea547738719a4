import { EventEmitter, once } from 'node:events';
import { join } from 'node:path';
import { Worker } from 'node:worker_threads';
import { fail } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { deadline } from '../waiting.ts';
import type { Request, Response, Setup } from './extension-thread.ts';

const LOAD_SECONDS = 10;

/** In a thread of its own, an extension cannot print into the screen, crash the agent or keep it from exiting. */
export function startExtension({ root, system }: Workspace, file: string) {
  const workerData: Setup = { file, root };
  const worker = new Worker(join(__dirname, 'extension.cjs'), {
    workerData,
    env: system.env,
    stdout: true,
    stderr: true,
  });
  worker.stdout.resume();
  worker.stderr.resume();
  const responses = new EventEmitter();
  const ended = new AbortController();
  worker.on('message', (response: Response) => responses.emit(`${response.id}`, response));
  worker.on('error', (thrown) => ended.abort(`It crashed: ${thrown}`));
  worker.on('exit', (code) => ended.abort(`It exited with code ${code}.`));
  const send = (request: Request) => worker.postMessage(request);
  let calls = 0;

  async function response(id: number, signal: AbortSignal): Promise<Omit<Response, 'id'>> {
    try {
      return (await once(responses, `${id}`, { signal: AbortSignal.any([signal, ended.signal]) }))[0];
    } catch {
      return { error: ended.signal.reason ?? `It took more than ${LOAD_SECONDS} seconds.` };
    }
  }

  return {
    /** What it exports, with each `run` replaced by its type. Call this at once. */
    async load(stop: AbortSignal): Promise<unknown> {
      const { value, error } = await response(0, deadline(LOAD_SECONDS * 1000, stop));
      if (error === undefined) return value;
      if (stop.aborted)
        fail('extension', 'The extension was still loading, and is left out.', { file, fix: 'Start again to use it.' });
      const fix = /outside a module|token 'export'/.test(error) ? 'Name it .mjs.' : 'Run it with node to see where.';
      return fail('extension', `The extension did not load. ${oneLine(error, 300)}`, { file, fix });
    },
    async call(tool: string, input: unknown, signal: AbortSignal): Promise<string> {
      const id = ++calls;
      send({ id, tool, input });
      const { value, error } = await response(id, signal);
      if (signal.aborted) send({ id });
      signal.throwIfAborted();
      if (error === undefined) return String(value);
      const fix = ended.signal.aborted
        ? 'Go on without this tool, and tell the user.'
        : 'Correct the call, or tell the user.';
      return fail('extension', `The extension failed. ${error}`, { file, fix });
    },
    close: () => worker.terminate(),
  };
}
