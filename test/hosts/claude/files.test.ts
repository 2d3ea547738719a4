import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { COMMANDS } from '../../../src/commands/table.ts';
import { MAX_COMMAND_SECONDS } from '../../../src/config/schema.ts';
import { REPO } from '../../support/sandbox.ts';
import { PLUGIN } from './built.ts';

const read = (file) => readFileSync(join(PLUGIN, file), 'utf8');

test('every command has a file that the model cannot call and that runs no shell', () => {
  const files = readdirSync(join(PLUGIN, 'commands'));
  expect(files).toHaveLength(COMMANDS.length);
  for (const file of files) {
    const [, frontMatter, body] = read(`commands/${file}`).split(/^---$/m);
    expect(parse(frontMatter)['disable-model-invocation']).toBe(true);
    expect(body).not.toMatch(/\$ARGUMENTS|!`|```!/);
  }
});

test('the hooks that run proofs outlast the longest command many times over', () => {
  const { hooks } = JSON.parse(read('hooks/hooks.json'));
  for (const event of ['Stop', 'UserPromptExpansion']) {
    expect(hooks[event][0].hooks[0].timeout).toBeGreaterThan(10 * MAX_COMMAND_SECONDS);
  }
});

test('the bundle names no folder of the machine that built it, and its packages are credited', () => {
  expect(read('dist/solobot.cjs') + read('dist/main.cjs')).not.toContain(REPO);
  expect(read('THIRD-PARTY-NOTICES.txt')).toMatch(/^zod \d.*\(MIT\)\n\nMIT License/m);
});
