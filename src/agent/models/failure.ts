import { APICallError, RetryError } from 'ai';
import { isSecretName, MASK, maskText } from '../../config/secrets.ts';
import { error, Failure, parseJson } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { isPerMinute, LIMIT_PATIENCE_MS, statedReset, willNotReset } from '../../loop/service-limits.ts';
import { causesOf } from '../network.ts';
import type { Model } from './catalog.ts';
import { ADD_CREDIT, LASTING_LIMITS } from './services.ts';

export class ModelFailure extends Failure {
  status?: number;
  /** For the runner, where the status and the message would mislead it. */
  kind?: 'limit' | 'setup' | 'crash';
  /** When a limit ends, in milliseconds since the epoch. */
  resetAt?: number;
  /** The conversation is longer than the model takes. */
  overflow = false;
  /** The service does not accept the reasoning that was sent back to it. */
  staleReasoning = false;
}

const OVERFLOW =
  /context.(length|window|size)|maximum context|prompt is too long|too many tokens|token limit|range of input length|input token count/i;

const STALE_REASONING = /invalid \W?signature\W? in \W?thinking|invalid_encrypted_content/i;

const WAIT = 'Wait, and try again.';
const SHORTEN = 'Start a new session, and set "contextLength" to what the model takes.';

const FIXES: [RegExp, string][] = [
  [/401|403/, 'Check its "apiKey".'],
  [/402/, ADD_CREDIT],
  [/400|404|405|422/, 'Check its "apiUrl", "model" and "standard".'],
  [/429|5\d\d/, WAIT],
];

const failureOf = (model: Model, what: string, fix: string, facts: Partial<ModelFailure>): ModelFailure =>
  Object.assign(new ModelFailure([error('model', `The model "${model.name}" ${what}`, { fix })]), facts);

/** The service's own code and text. An error in the middle of a reply is thrown as the object that was sent. */
function readError(thrown: unknown) {
  const call = APICallError.isInstance(thrown) ? thrown : undefined;
  const status = call?.statusCode && call.statusCode >= 400 ? call.statusCode : undefined;
  const body = (thrown instanceof Error ? call?.responseBody : JSON.stringify(thrown)) ?? '';
  // Gemini sends a list, and Mistral has no `error` around the fields.
  const outer = Object([parseJson(body)].flat()[0]);
  const { message = outer.error, code, type, status: name, metadata } = Object(outer.error ?? outer);
  const isText = (value: unknown) => typeof value === 'string' && value !== '';
  // OpenRouter has the words of the service behind it in `raw`.
  const text = [message, metadata?.raw].filter(isText).join(': ') || body.trim() || causesOf(thrown);
  return { status, body, text, code: [code, type, name].find(isText), headers: call?.responseHeaders };
}

/** If the error is a limit: whether it ends by itself within hours, and when. */
export function limitOf(thrown: unknown, now: Date): Pick<ModelFailure, 'kind' | 'resetAt'> & { fix?: string } {
  const { status, body, text, headers } = readError(thrown);
  // The header holds seconds or a date.
  const header = headers?.['retry-after'] ?? '';
  const asked = /^[\d.]+$/.test(header) ? now.getTime() + Number(header) * 1000 : Date.parse(header);
  const resetAt = asked || statedReset(text, now);
  const lasting = LASTING_LIMITS.find(({ words }) => words.test(body));
  if (lasting || willNotReset(body, resetAt, now)) return { kind: 'setup', fix: lasting?.fix ?? ADD_CREDIT };
  if (status !== 429 && !isPerMinute(body)) return { resetAt };
  if (!resetAt || resetAt - now.getTime() <= LIMIT_PATIENCE_MS) return { kind: 'limit', resetAt, fix: WAIT };
  return {
    kind: 'setup',
    fix: `Its limit lasts until ${new Date(resetAt).toUTCString()}. Go on then, or use another model.`,
  };
}

function masked({ apiKey, headers }: Model, text: string): string {
  const secrets = Object.entries(headers).flatMap(([name, value]) =>
    isSecretName(name) ? value.trim().replace(/^\w+ +/, '') : [],
  );
  // A local server takes any key, such as "x", which is no secret within a word.
  const hide = (all: string, key: string) =>
    all.replaceAll(key, (_, at: number) =>
      key.length < 8 && /\w/.test(all.charAt(at - 1) + all.charAt(at + key.length)) ? key : MASK,
    );
  return maskText([apiKey, ...secrets].reduce<string>((all, key) => (key ? hide(all, key) : all), text));
}

export function modelFailure(model: Model, thrown: unknown, now: Date): ModelFailure {
  if (thrown instanceof ModelFailure) return thrown;
  const last = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const { status, code, text } = readError(last);
  const { fix, ...limit } = limitOf(last, now);
  const said = masked(model, `${code ? ` (${code})` : ''}: ${text}`);
  const overflow = !limit.kind && OVERFLOW.test(said);
  const what = status ? `answered ${status}` : `at ${new URL(model.baseUrl).origin} failed`;
  const usual =
    FIXES.find(([codes]) => codes.test(`${status}`))?.[1] ?? 'Check the network, its "apiUrl" and its "timeout".';
  return failureOf(model, oneLine(what + said, 600), fix ?? (overflow ? SHORTEN : usual), {
    status,
    ...limit,
    overflow,
    staleReasoning: STALE_REASONING.test(said),
  });
}

/** Why a reply that came whole is no answer, if so. `raw` is the service's own word for how it ended. */
export function endingFailure(model: Model, ending: string, raw = ending, isEmpty = false): ModelFailure | undefined {
  if (ending === 'content-filter') {
    const fix = 'Put the request in other words in a new session, or use another model.';
    return failureOf(model, `declined to answer (${raw}).`, fix, { kind: 'crash' });
  }
  // A model may have nothing to add, as Claude often has after a tool's result.
  if (!isEmpty || ending === 'stop') return undefined;
  if (OVERFLOW.test(raw)) return failureOf(model, `has no room for a reply (${raw}).`, SHORTEN, { overflow: true });
  return failureOf(model, `gave an empty reply (${raw}).`, 'Try again, or use another model.', {});
}
