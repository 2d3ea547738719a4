import type { Turn } from '../shared/headless.ts';

export interface Fault {
  /** `limit` and `passing` end by themselves, `setup` needs the user, and `crash` is anything else. */
  kind: 'limit' | 'passing' | 'setup' | 'crash';
  text: string;
  resetAt?: number;
}

/** The first row that matches, by HTTP status or by wording, counts. Some providers send 429 for an empty account. */
const KINDS: { kind: Fault['kind']; status?: RegExp; text: RegExp }[] = [
  { kind: 'setup', status: /402/, text: /insufficient.(quota|balance|credit)|credit balance|arrearage|余额不足|欠费/i },
  {
    kind: 'limit',
    status: /429/,
    text: /(usage|rate).?limit|hit your .{0,20}limit|too many requests|resource.exhausted|quota will reset|daily quota/i,
  },
  {
    kind: 'setup',
    status: /40[13]/,
    text: /unauthori[sz]ed|authenticat|api.?key|auth method|not logged in|(log|sign) ?in again|billing|trusted (directory|folder)/i,
  },
  {
    kind: 'passing',
    status: /408|5\d\d/,
    text: /overloaded|high demand|at capacity|unavailable|server error|timed out|disconnected|connection|unable to connect|network|fetch failed|ECONN|ENOTFOUND|EAI_AGAIN/i,
  },
];

/** `otherwise` is the kind of an error that says nothing known. */
export function faultOf({ text, status, resetAt }: NonNullable<Turn['error']>, otherwise: Fault['kind']): Fault {
  const row = KINDS.find((each) => each.status?.test(String(status)) || each.text.test(text));
  return { kind: row?.kind ?? otherwise, text, resetAt };
}
