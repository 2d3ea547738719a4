import { cpSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { withAgent } from '../agent/support.ts';
import { BIN, sandbox, until } from '../support/sandbox.ts';

const FOLDER = '~/.solobot/state/code-cache';
const FILES = { 'SOLOBOT.md': 'Indent with tabs.', '~/.solobot/state/hooks.json': '' };
const WORKS = { code: 0, stdout: expect.stringContaining('Indent with tabs.'), stderr: '' };

const project = (files = FILES) => sandbox(files, { ownCache: true });
const cacheFiles = (box) => readdirSync(box.path(FOLDER)).map((name) => box.path(`${FOLDER}/${name}`));

test('looking, installing and uninstalling leave no cache behind', async () => {
  const box = project({ 'SOLOBOT.md': 'Indent with tabs.' });
  for (const command of ['context', 'status', 'doctor', 'install gemini', 'status', 'uninstall gemini']) {
    await box.cli(command.split(' '));
    expect(box.exists(FOLDER), command).toBe(false);
  }
});

test('the cache grows with new kinds of work, and is then left alone', async () => {
  const box = project();
  await box.cli(['--version']);
  const [file] = cacheFiles(box);
  const first = statSync(file);
  await until(() => box.cli(['check']).then(() => statSync(file).size > first.size), 'the cache to grow');
  const second = statSync(file);
  await box.cli(['--version']);
  await box.cli(['check']);
  expect(statSync(file).mtimeMs).toBe(second.mtimeMs);
});

test.each([
  ['empty', () => ''],
  ['cut short', (bytes) => bytes.subarray(0, 100_000)],
  ['overwritten in the middle', (bytes) => bytes.fill(0xff, 1000, 200_000)],
])('a cache that is %s is replaced', async (_, damage) => {
  const box = project();
  await box.cli(['context']);
  const [file] = cacheFiles(box);
  const damaged = Buffer.from(damage(readFileSync(file)));
  box.write({ [file]: damaged });
  expect(await box.cli(['context'])).toMatchObject(WORKS);
  expect(readFileSync(file).equals(damaged)).toBe(false);
});

test('a cache that cannot be written stops nothing', async () => {
  expect(await project({ ...FILES, [FOLDER]: 'A file is in the way.' }).cli(['context'])).toMatchObject(WORKS);
});

test('a new build of the same length does not run the old code', async () => {
  const box = project();
  const copy = join(box.base, 'dist');
  cpSync(dirname(BIN), copy, { recursive: true });
  const help = async () => (await box.start(process.execPath, [join(copy, 'solobot.cjs'), '--help']).ended).stdout;
  expect(await help()).toContain('Work in this folder');
  const main = join(copy, 'main.cjs');
  box.write({ [main]: box.read(main).replace('Work in this folder', 'Work in that folder') });
  expect(await help()).toContain('Work in that folder');
});

test('the caches of earlier releases do not pile up', async () => {
  const old = Array.from({ length: 30 }, (_, index) => [`${FOLDER}/old-${index}`, '']);
  const box = project({ ...FILES, ...Object.fromEntries(old) });
  await box.cli(['context']);
  expect(cacheFiles(box)).toHaveLength(12);
  expect(cacheFiles(box).filter((file) => !file.includes('old-'))).toHaveLength(1);
});

test('the agent leaves caches that the next start accepts', async () => {
  const { box, ask } = await withAgent([], { files: FILES, ownCache: true });
  await ask();
  const [file] = cacheFiles(box);
  // A refused cache would be written anew at every start.
  const isLeftAlone = async () => {
    const before = statSync(file).mtimeMs;
    expect(await ask()).toMatchObject({ code: 0, stdout: 'ok\n', stderr: '' });
    return statSync(file).mtimeMs === before;
  };
  await until(isLeftAlone, 'a start that accepts the cache');
  expect(cacheFiles(box)).toEqual([file]);
});
