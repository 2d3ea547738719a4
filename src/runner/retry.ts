import type { Settings } from '../config/schema.ts';
import { count } from '../diagnostics/text.ts';
import type { Fault } from '../hosts/shared/headless.ts';

const BACKOFF_FACTOR = 4;
const LONGEST_BACKOFF_MS = 15 * 60_000;
/** Our clock and the provider's may differ a little. */
const RESET_MARGIN_MS = 1000;
/** Faults that all differ are borne this many times longer than one that repeats. */
const VARIED = 4;

/** Request ids, ports and times differ from one occurrence of an error to the next; its HTTP status does not. */
const gist = ({ text }: Fault): string => text.replace(/\b(?!\d{3}\b)[\w-]*\d[\w-]*/g, '');

/** Why to pause after these faults in a row, the latest last; undefined to try again. A limit is always waited out. */
export function giveUp(faults: Fault[], settings: Settings): string | undefined {
  const latest = faults.at(-1);
  if (latest?.kind === 'setup') return latest.text;
  if (latest?.kind !== 'passing') return undefined;
  const most = settings['loop.maxConsecutiveErrors'];
  const passing = faults.filter(({ kind }) => kind === 'passing');
  const same = passing.filter((fault) => gist(fault) === gist(latest)).length;
  if (same >= most) return `the same error came ${count(same, 'time')}: ${latest.text}`;
  return passing.length >= most * VARIED ? `${passing.length} errors in a row, the last: ${latest.text}` : undefined;
}

/** How long to wait after these faults: until the reset if one lies ahead, else longer each time. */
export function delayMs(faults: Fault[], settings: Settings, now: number): number {
  const { kind, resetAt = 0 } = faults.at(-1) ?? {};
  if (kind === 'limit' && resetAt > now) return resetAt - now + RESET_MARGIN_MS;
  return Math.min(settings['loop.backoff'] * 1000 * BACKOFF_FACTOR ** (faults.length - 1), LONGEST_BACKOFF_MS);
}
