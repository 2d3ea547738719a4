import { expect, test } from 'vitest';
import { classifyError } from '../../src/hosts/shared/headless.ts';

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
