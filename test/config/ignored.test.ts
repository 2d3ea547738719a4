import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { hasEffect } from '../../src/config/ignored.ts';
import { KEYS } from '../../src/config/keys.ts';
import { REPO, sandbox } from '../support/sandbox.ts';
import { get, list, SETTINGS } from './support.ts';

test('the keys of a file that have no effect are named, and no others', async () => {
  const box = sandbox({
    [`~/${SETTINGS}`]: {
      general: { maxTurns: 9, logLevel: 'DEBUG' },
      models: { 'qwen2.5': { apiUrl: 'https://llm.example/v1', capabilities: ['vision'] } },
    },
    [SETTINGS]: { general: { memoryIsolation: false } },
  });
  const { diagnostics, keys } = await list(box);
  expect(diagnostics).toMatchObject([
    { file: `~/${SETTINGS}`, message: 'No effect in SoloBot: general.logLevel, models.*.capabilities.' },
    { file: SETTINGS, message: 'No effect in SoloBot: general.memoryIsolation.' },
  ]);
  const unused = Object.keys(keys).filter((key) => !keys[key].used);
  expect(unused).toEqual(['general.memoryIsolation', 'general.logLevel']);
  expect(await get(box, 'models.qwen2.5.apiUrl')).toMatchObject({ used: true, diagnostics: [] });
  expect(await get(box, 'models.qwen2.5.capabilities')).toMatchObject({
    used: false,
    diagnostics: [{ code: 'ignored-setting' }],
  });
});

test('a key is said to have an effect exactly when some code reads it', () => {
  const source = readdirSync(join(REPO, 'src'), { recursive: true })
    .filter((file) => file.endsWith('.ts'))
    .map((file) => readFileSync(join(REPO, 'src', file), 'utf8'))
    .join('\n');
  const isRead = (key) => source.includes(`['${key}']`) || source.includes(`settings.${key}`);
  const readOnlyToWarn = ['general.sandboxSystemRestrict'];
  expect([...KEYS.keys()].filter((key) => isRead(key) !== hasEffect([key]))).toEqual(readOnlyToWarn);
});
