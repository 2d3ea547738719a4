import { expect, test } from 'vitest';
import { classifyError } from '../../src/hosts/shared/headless.ts';
import { closingLimit, statedReset } from '../../src/loop/service-limits.ts';
import { reasonToPause } from '../../src/runner/retry.ts';

test.each([
  [429, 'Your account is suspended due to insufficient balance', 'setup'],
  [429, '余额不足或无可用资源包，请充值。', 'setup'],
  [429, '您的账户已欠费，请充值后重试', 'setup'],
  [400, 'Arrearage: Access denied, please make sure your account is in good standing.', 'setup'],
  [429, '您的账户已达到速率限制', 'limit'],
  [429, 'Rate limit reached for this API key', 'limit'],
])('%i "%s" is a fault of the kind %s', (status, text, kind) => {
  expect(classifyError({ status, text }, 'crash').kind).toBe(kind);
});

const QUOTA = 'You exceeded your current quota, please check your plan and billing details.';
const SPENT = 'You have reached your specified API usage limits. You will regain access on 2027-01-01 at 00:00 UTC.';
const HOUR = 3_600_000;

test.each([
  [429, `${QUOTA} For more information on this error, read the docs: https://platform.openai.com/docs`, 'setup'],
  [undefined, QUOTA, 'setup'],
  [429, `insufficient_quota: ${QUOTA} See: https://help.aliyun.com/zh/model-studio/error-code#token-limit`, 'limit'],
  [undefined, `${QUOTA} For details, see: https://help.aliyun.com/zh/model-studio/error-code#token-limit`, 'limit'],
  [429, `${QUOTA} Head to: https://ai.google.dev/gemini-api/docs/rate-limits.`, 'limit'],
  [400, 'Access denied, please make sure your account is in good standing.', 'setup'],
  [400, SPENT, 'setup'],
])('%s "%s" is told from its twin as %s', (status, text, kind) => {
  expect(classifyError({ status, text }, 'crash').kind).toBe(kind);
});

test('a spend limit is slept through only if it ends within hours', () => {
  const kindAt = (now) =>
    classifyError({ status: 400, text: SPENT, resetAt: statedReset(SPENT, now) }, 'crash', now).kind;
  expect([kindAt(new Date('2026-12-28')), kindAt(new Date('2026-12-31T22:00Z'))]).toEqual(['setup', 'limit']);
});

test('a limit with no real reset pauses after six hours, and sleep until a stated one does not count', () => {
  const limit = (hours, ahead) => ({
    kind: 'limit',
    text: 'Slow',
    at: hours * HOUR,
    resetAt: ahead && hours * HOUR + ahead,
  });
  const reason = (...errors) => reasonToPause(errors, {});
  expect(reason(limit(0), limit(5.5))).toBeUndefined();
  expect(reason(limit(0), limit(6))).toMatch(/has not reset in 6.*: Slow/);
  expect(reason(limit(0, 20_000), limit(6, 20_000))).toMatch(/has not reset/);
  expect(reason(limit(0, 72 * HOUR), limit(72))).toBeUndefined();
  expect(reason(limit(0), limit(6, 72 * HOUR))).toBeUndefined();
});

test.each([
  ["You've hit your limit · resets 6:20pm (Europe/Berlin)", '2026-12-30T17:21Z'],
  ["You've hit your session limit · resets 3am (Asia/Shanghai)", '2026-12-30T19:01Z'],
  ["You've hit your limit · resets 12:30pm (Europe/Berlin)", '2026-12-30T11:31Z'],
  ['Weekly limit reached · resets Jan 2 at 2pm (America/Los_Angeles)', '2027-01-02T22:01Z'],
  ['{"type":"result","is_error":true,"result":"Claude AI usage limit reached|1798761600"}', '2027-01-01T00:00Z'],
  ["ERROR: You've hit your usage limit. Try again at Jan 3rd, 2027 7:04 AM.\ntokens used\n12", '2027-01-03T07:05'],
  [
    'TerminalQuotaError: You have exhausted your capacity on this model. Your quota will reset after 2h3m.\n  at a\n}',
    '2026-12-30T14:03Z',
  ],
  ['Spending cap reached resets 3pm (UTC)', '2026-12-30T15:01Z'],
  ["You've hit your limit · resets 3pm (No/Where)", undefined],
])('a wrapped client that ends with %j is waited for until %s', (output, time) => {
  const said = closingLimit(output);
  expect([typeof said, statedReset(said, new Date('2026-12-30T12:00Z'))]).toEqual(['string', time && Date.parse(time)]);
});
