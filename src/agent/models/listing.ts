import * as z from 'zod';
import { fail, parseJson } from '../../diagnostics/diagnostic.ts';
import { fetcher } from '../network.ts';
import type { Scene } from '../scene.ts';
import type { Model } from './catalog.ts';

const LIST = z.object({ data: z.array(z.object({ id: z.string(), created: z.number().catch(0) })) });
const TIMEOUT_MS = 10_000;

/** The names that a model's service offers, the newest first. Throws if it does not say, as many do not. */
export async function offeredModels(scene: Pick<Scene, 'workspace' | 'settings'>, model: Model, signal: AbortSignal) {
  const { name, baseUrl, wire, apiKey = '', headers, proxy } = model;
  const address = new URL(baseUrl);
  address.pathname = address.pathname.replace(/\/?$/, '/models');
  const key: Record<string, string> =
    wire === 'anthropic'
      ? { 'x-api-key': apiKey, 'anthropic-version': '2023-06-01' }
      : { authorization: `Bearer ${apiKey}` };
  const refuse = (what: string, fix: string) => fail('provider', `The provider "${name}" ${what}.`, { fix });
  const response = await fetcher(scene, { timeoutMs: TIMEOUT_MS, proxy })(address, {
    headers: { ...key, ...headers },
    redirect: 'manual',
    signal,
  }).catch(() => refuse(`at ${address.origin} cannot be reached`, 'Check the network and its "apiUrl".'));
  const body = await response.text().catch(() => refuse('broke off its answer', 'Try again.'));
  const { data: list } = LIST.safeParse(parseJson(body));
  if (response.ok && list) return list.data.toSorted((a, b) => b.created - a.created).map(({ id }) => id);
  return [401, 403].includes(response.status)
    ? refuse(`answered ${response.status}`, 'Check its "apiKey".')
    : refuse(`answered ${response.status} with no list of models`, 'Check its "apiUrl", or add one of its "models".');
}
