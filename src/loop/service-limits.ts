// How clients and model services word a limit: whether waiting ends it, and when.

import { parseJson } from '../diagnostics/diagnostic.ts';

const MINUTE_MS = 60_000;
const HOUR_MS = 60 * MINUTE_MS;
/** Longer than a subscription's window of five hours. */
export const LIMIT_PATIENCE_MS = 6 * HOUR_MS;

const NO_CREDIT =
  /insufficient.(quota|balance|credit)|exceeded.(your.)?current.(token.)?quota|quota exceeded\. check your plan|credit balance|no credits remaining|billing.hard.limit|arrearage|account is in good standing|余额不足|欠费/i;
/** DashScope and Gemini word a limit per minute as OpenAI words an empty account. */
const PER_MINUTE = /#token-limit|(?<!free )allocated quota exceeded|gemini-api\/docs\/rate-limits|retry in \d/i;
const SPEND_LIMIT = /reached your (specified )?(workspace )?API usage limits|spend(ing)?.(limit|cap)/i;

/** Only the user can end this limit, or it is a spend limit that does not end within hours. */
export function willNotReset(text: string, resetAt?: number, now?: Date): boolean {
  if (NO_CREDIT.test(text)) return !PER_MINUTE.test(text);
  return SPEND_LIMIT.test(text) && !(resetAt && now && resetAt - now.getTime() <= LIMIT_PATIENCE_MS);
}

export const isPerMinute = (text: string): boolean => NO_CREDIT.test(text) && PER_MINUTE.test(text);

type Parts = (string | undefined)[];

const RESETS: [RegExp, (parts: Parts, now: Date) => number][] = [
  // Codex, in local time. The seconds are cut off, so only the end of that minute is sure to be late enough.
  [
    /try again at (?:(\w{3} \d+)\w*, (\d{4}) )?(\d+:\d\d [AP]M)/i,
    ([day, year, time], now) => Date.parse(`${day ? `${day} ${year}` : now.toDateString()} ${time}`) + MINUTE_MS,
  ],
  // Gemini, and any wrapper.
  [
    /(?:retry|reset) (?:after|in) (?=\d)(?:(\d+)h)?(?:(\d+)m(?!s))?(?:([\d.]+)s)?/i,
    ([hours = 0, minutes = 0, seconds = 0], now) =>
      now.getTime() + Number(hours) * HOUR_MS + Number(minutes) * MINUTE_MS + Number(seconds) * 1000,
  ],
  // Anthropic's API, and Claude Code in its older and newer forms.
  [/regain access on (\d{4}-\d\d-\d\d) at (\d\d:\d\d) UTC/, ([day, time]) => Date.parse(`${day}T${time}Z`)],
  [/limit reached\|(\d{10})\b/, ([seconds]) => Number(seconds) * 1000],
  [/resets? (?:at )?(?:(\w{3} \d+)(?:,| at) )?(\d+)(?::(\d\d))? ?([ap]m)(?: \(([\w/+-]+)\))?/i, claudeReset],
];

/** When the text says that the limit ends, in milliseconds since the epoch. */
export function statedReset(text: string, now: Date): number | undefined {
  for (const [pattern, read] of RESETS) {
    const found = pattern.exec(text);
    if (found) return read(found.slice(1), now) || undefined;
  }
  return undefined;
}

/** "resets 6:20pm (Europe/Berlin)" or "resets Feb 16 at 2pm": the next such time, unless it has only just passed. */
function claudeReset([day, hour, minute = '00', half, timeZone]: Parts, now: Date): number {
  const wall = wallClock(now.getTime(), timeZone);
  const [today, year] = [new Date(wall).toUTCString().slice(5, 16), new Date(wall).getUTCFullYear()];
  const on = (date: string) => Date.parse(`${date} ${hour}:${minute} ${half} UTC`);
  const times = day ? [on(`${day} ${year}`), on(`${day} ${year + 1}`)] : [on(today), on(today) + 24 * HOUR_MS];
  const next = times.find((time) => time > wall - (day ? 24 : 1) * HOUR_MS);
  if (!next) return Number.NaN;
  // The clocks may change before then.
  const guess = next - (wall - now.getTime());
  return Math.round((guess + next - wallClock(guess, timeZone)) / MINUTE_MS) * MINUTE_MS + MINUTE_MS;
}

/** What a clock in that zone shows, read as UTC. NaN for a zone that does not exist. */
function wallClock(time: number, timeZone?: string): number {
  try {
    return Date.parse(`${new Date(time).toLocaleString('sv-SE', { timeZone })}Z`);
  } catch (thrown) {
    if (thrown instanceof RangeError) return Number.NaN;
    throw thrown;
  }
}

/** The clients' own words, from the start of a line. An agent that talks about limits does not begin so. */
const CLIENT_MESSAGES = [
  /^(ERROR: )?You['’]ve hit your [\w'’ -]{0,30}limit( ?[·∙•.]|$| for )/,
  /^(Claude (AI )?usage|\d+-hour|Session|(Opus |Sonnet )?[Ww]eekly) limit reached( [·∙•]|\.|\|)/,
  /^You['’]re out of extra usage [·∙•]/,
  /^Spending cap reached\W+resets /,
  /^(API Error: (Request rejected \()?(429|400 .*API usage limits)|Credit balance is too low$)/,
  /^ERROR: (exceeded retry limit, last status: 429|Quota exceeded\. Check your plan)/,
  /^(\[API Error: |(Error when talking to Gemini API.*)?\w+QuotaError: )You (have exhausted your|exceeded your current)/,
];
/** A client may print its token count or a last word after the error. */
const LAST_LINES = 4;

/** The limit with which a known client's output ends, as plain text or as JSON. */
export function closingLimit(output: string): string | undefined {
  // Indented lines and closing brackets belong to a stack trace.
  const last = output.split(/\r?\n/).filter((line) => /^[^\s}\]]/.test(line));
  const isKnown = (line: string) => CLIENT_MESSAGES.some((message) => message.test(line));
  for (const line of last.slice(-LAST_LINES).reverse()) {
    const { is_error: failed, result, error } = Object(parseJson(line));
    const said = String((failed ? result : error?.message) ?? line).trim();
    if (isKnown(said) || (error?.message && isKnown(`ERROR: ${said}`))) return said;
  }
  return undefined;
}
