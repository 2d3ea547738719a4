import type { Settings } from '../config/schema.ts';
import { duration } from '../diagnostics/text.ts';

/** What the runners of a loop have used, across every `resume`. */
export interface Usage {
  tokens: number;
  /** US dollars; null unless a host has reported some. */
  cost: number | null;
  /** The time for which a runner ran the loop, its waits included. */
  seconds: number;
}

export const NO_USAGE: Usage = { tokens: 0, cost: null, seconds: 0 };

const rounded = (amount: number, places: number) => Number(amount.toFixed(places));

export const addUsage = (known: Usage, more: Partial<Usage>): Usage => ({
  tokens: known.tokens + (more.tokens ?? 0),
  cost: more.cost ? rounded((known.cost ?? 0) + more.cost, 6) : known.cost,
  seconds: rounded(known.seconds + (more.seconds ?? 0), 3),
});

const tokens = (amount: number) => `${amount.toLocaleString('en-US')} tokens`;
const dollars = (amount: number) => `$${amount.toFixed(amount < 0.1 ? 4 : 2)}`;

/** In seconds; 0 is no cap. */
export const timeCap = (settings: Settings): number => rounded(settings['loop.defaultMaxDurationMinutes'] * 60, 3);

const capsOf = (settings: Settings) =>
  [
    { of: 'seconds', flag: '--max-time', cap: timeCap(settings), show: duration },
    { of: 'tokens', flag: '--max-tokens', cap: settings['loop.defaultMaxTokens'], show: tokens },
    { of: 'cost', flag: '--max-cost', cap: settings['loop.maxCost'], show: dollars },
  ] as const;

export const capsText = (settings: Settings): string[] =>
  capsOf(settings).flatMap(({ cap, show }) => (cap > 0 ? show(cap) : []));

/** Says which cap is reached, if one is. */
export function capReached(usage: Usage, settings: Settings): string | undefined {
  const reached = capsOf(settings).find(({ of, cap }) => cap > 0 && (usage[of] ?? 0) >= cap);
  if (!reached) return undefined;
  const { of, flag, cap, show } = reached;
  return `It has used ${show(usage[of] ?? 0)}, and ${flag} is ${show(cap)}.`;
}

/** `12m 4s, 48,210 tokens, $0.31`, or with `settings`, each against its cap. */
export function usageText(usage: Usage, settings?: Settings): string {
  const caps = settings ? capsOf(settings) : [];
  const part = (of: keyof Usage, show: (amount: number) => string) => {
    const cap = caps.find((each) => each.of === of)?.cap;
    return (usage[of] || cap) && show(usage[of] ?? 0) + (cap ? ` of ${show(cap)}` : '');
  };
  return [part('seconds', duration), part('tokens', tokens), part('cost', dollars)].filter(Boolean).join(', ');
}
