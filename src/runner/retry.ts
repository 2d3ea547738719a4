import type { Settings } from '../config/schema.ts';
import { count, duration } from '../diagnostics/text.ts';
import type { AgentError } from '../hosts/shared/headless.ts';
import { LIMIT_PATIENCE_MS } from '../loop/service-limits.ts';

/** An error, and when it came. */
export type TimedError = AgentError & { at: number };

const BACKOFF_FACTOR = 4;
const LONGEST_BACKOFF_MS = 15 * 60_000;
/** Our clock and the provider's may differ a little. */
const RESET_MARGIN_MS = 1000;
/** Errors that all differ may come this many times more often than one that repeats, before the loop pauses. */
const VARIED_ERRORS_FACTOR = 4;

/** Request ids, ports and times differ from one occurrence of an error to the next; its HTTP status does not. */
const withoutIds = ({ text }: AgentError): string => text.replace(/\b(?!\d{3}\b)[\w-]*\d[\w-]*/g, '');

/** Why to pause after these errors in a row, the latest last; undefined to try again. */
export function reasonToPause(errors: TimedError[], settings: Settings): string | undefined {
  const latest = errors.at(-1);
  if (latest?.kind === 'setup') return latest.text;
  if (latest?.kind === 'limit') {
    // "Retry in 20s", said for hours, names no reset either.
    const lastReset = errors.findLastIndex(
      ({ kind, at, resetAt = 0 }) => kind === 'crash' || resetAt - at > LONGEST_BACKOFF_MS,
    );
    const first = errors.slice(lastReset + 1).find(({ kind }) => kind === 'limit') ?? latest;
    const waited = latest.at - first.at;
    return waited < LIMIT_PATIENCE_MS
      ? undefined
      : `a limit has not reset in ${duration(waited / 1000)}: ${latest.text}`;
  }
  if (latest?.kind !== 'passing') return undefined;
  const most = settings['loop.maxConsecutiveErrors'];
  const passing = errors.filter(({ kind }) => kind === 'passing');
  const same = passing.filter((error) => withoutIds(error) === withoutIds(latest)).length;
  if (same >= most) return `the same error came ${count(same, 'time')}: ${latest.text}`;
  return passing.length >= most * VARIED_ERRORS_FACTOR
    ? `${passing.length} errors in a row, the last: ${latest.text}`
    : undefined;
}

/** How long to wait after these errors: until the reset if one lies ahead, else longer each time. */
export function delayMs(errors: AgentError[], settings: Settings, now: number): number {
  const { kind, resetAt = 0 } = errors.at(-1) ?? {};
  if (kind === 'limit' && resetAt > now) return resetAt - now + RESET_MARGIN_MS;
  return Math.min(settings['loop.backoff'] * 1000 * BACKOFF_FACTOR ** (errors.length - 1), LONGEST_BACKOFF_MS);
}
