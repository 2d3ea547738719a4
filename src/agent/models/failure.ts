import { APICallError, RetryError } from 'ai';
import { maskText } from '../../config/secrets.ts';
import { error, Failure } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { causesOf } from '../network.ts';
import type { Model } from './catalog.ts';

export class ModelFailure extends Failure {
  status?: number;
  /** When a limit ends, in milliseconds since the epoch. */
  resetAt?: number;
  /** The conversation is longer than the model takes. */
  overflow = false;
  /** The service does not accept the reasoning that was sent back to it. */
  staleReasoning = false;
}

const OVERFLOW =
  /context.(length|window|size)|maximum context|prompt is too long|too many tokens|token limit|range of input length/i;

const STALE_REASONING = /invalid \W?signature\W? in \W?thinking/i;

const FIXES: [RegExp, string][] = [
  [/401|403/, 'Check its "apiKey".'],
  [/402/, 'Add credit to the account.'],
  [/400|404|405/, 'Check its "apiUrl", "model" and "standard".'],
  [/429|5\d\d/, 'Wait, and try again.'],
];

export function modelFailure(model: Model, thrown: unknown, now: Date): ModelFailure {
  const last = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const { statusCode, responseHeaders } = APICallError.isInstance(last) ? last : ({} as Partial<APICallError>);
  const status = statusCode && statusCode >= 400 ? statusCode : undefined;
  const said = maskText(model.apiKey ? causesOf(last).replaceAll(model.apiKey, '****') : causesOf(last));
  const what = status ? `answered ${status}` : `at ${new URL(model.baseUrl).origin} failed`;
  const fix =
    FIXES.find(([codes]) => codes.test(`${status}`))?.[1] ?? 'Check the network, its "apiUrl" and its "timeout".';
  const failure = new ModelFailure([
    error('model', `The model "${model.name}" ${what}: ${oneLine(said, 500)}`, { fix }),
  ]);
  const wait = Number(responseHeaders?.['retry-after']);
  return Object.assign(failure, {
    status,
    resetAt: wait ? now.getTime() + wait * 1000 : undefined,
    overflow: status !== 429 && OVERFLOW.test(said),
    staleReasoning: STALE_REASONING.test(said),
  });
}
