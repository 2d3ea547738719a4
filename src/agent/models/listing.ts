import * as z from 'zod';
import { fetcher } from '../network.ts';
import type { Scene } from '../scene.ts';
import type { Model } from './catalog.ts';

const LIST = z.object({ data: z.array(z.object({ id: z.string(), created: z.number().catch(0) })) });
const TIMEOUT_MS = 10_000;

/** The names that a model's service offers, the newest first. None if it does not say, as many do not. */
export async function offeredModels(scene: Scene, { baseUrl, wire, apiKey = '' }: Model, signal: AbortSignal) {
  const address = new URL(baseUrl);
  address.pathname += '/models';
  const headers: Record<string, string> =
    wire === 'anthropic'
      ? { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }
      : { authorization: `Bearer ${apiKey}` };
  try {
    const response = await fetcher(scene, { timeoutMs: TIMEOUT_MS })(address, { headers, signal, redirect: 'error' });
    const { data } = LIST.parse(await response.json());
    return data.toSorted((a, b) => b.created - a.created).map(({ id }) => id);
  } catch {
    signal.throwIfAborted();
    return [];
  }
}
