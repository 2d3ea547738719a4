import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import * as z from 'zod';
import { REPO, sandbox } from '../support/sandbox.ts';
import { list, SETTINGS, YAML } from './support.ts';

const built = (name) => readFileSync(join(REPO, 'build/docs', name), 'utf8');

test('the reference names every command and every key of the status document', async () => {
  const box = sandbox();
  const { exit: _, diagnostics: __, ...status } = await box.json(['status']);
  const commands = (await box.cli(['--help'])).stdout.match(/(?<=^ {2})(?!help)[a-z][a-z-]*/gm);
  expect(commands).toContain('hook');
  for (const name of [...commands, ...Object.keys(status)]) {
    expect(built('commands.md')).toMatch(new RegExp(`^\\| \`${name}[\` ]`, 'm'));
  }
});

test("the manual's examples are valid", async () => {
  const example = (language) => built('settings.md').split(`\`\`\`${language}\n`)[1].split('```')[0];
  const box = sandbox({ [`~/${SETTINGS}`]: example('json'), [`~/${YAML}`]: example('yaml') });
  expect(await list(box)).toMatchObject({
    values: { 'memory.budget': 60_000, 'loop.maxIterations': 200 },
    diagnostics: [],
  });
});

test("the JSON Schema takes SolonCode's shapes and refuses a wrong type", () => {
  const schema = z.fromJSONSchema(JSON.parse(built('settings.schema.json')));
  const accepts = (settings) => schema.safeParse(settings).success;
  expect(accepts({ models: [{ name: 'a', timeout: '90s' }], mountPools: { '@a': { type: 0, path: '.' } }, x: 1 })).toBe(
    true,
  );
  expect(accepts({ models: { a: { timeout: 500 } }, guard: { verify: 'npm test' } })).toBe(true);
  expect([{ loop: { maxIterations: 0 } }, { mountPools: { '@a': { type: 7 } } }].map(accepts)).toEqual([false, false]);
});
