import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { describe, expect, onTestFinished, test } from 'vitest';
import { isAbandoned, isAlive, markProcess, ownerPrefix } from '../../src/process/alive.ts';
import { DECISIONS, INVARIANTS } from '../support/plans.ts';
import { sandbox, until } from '../support/sandbox.ts';

const WRITERS = Array.from({ length: 20 }, (_, index) => `writer${index}x`);
/** A long file takes long to rewrite, so that the writers overlap even on one core. */
const LONG = `<!-- ${'Old text. '.repeat(50_000)}-->\n`;

test.each([
  [DECISIONS, LONG, (word) => ['log', word]],
  [INVARIANTS, LONG, (word) => ['amend', word]],
  ['.solobot/sessions/one/TODO.md', LONG, (word) => ['todo', word]],
  // Each from a project of its own, since all of them share this file.
  ['~/.solobot/settings.json', '{}', (word) => ['-C', word, 'config', 'set', `mcpServers.${word}`, '{"command":"x"}']],
])('20 writers at once lose no update of %s', async (file, text, argsFor) => {
  const box = sandbox({ [file]: text }, { git: false });
  for (const word of WRITERS) box.write({ [`${word}/.solobot/AGENTS.md`]: '' });
  const results = await Promise.all(WRITERS.map((word) => box.cli(argsFor(word))));
  expect(results.filter(({ code }) => code !== 0)).toEqual([]);
  expect(
    box
      .read(file)
      .match(/writer\d+x/g)
      .sort(),
  ).toEqual(WRITERS.toSorted());
});

describe.skipIf(!existsSync('/proc/self/stat'))("on Linux, a lock's owner is gone", () => {
  test('when it was killed and nobody has collected it', async () => {
    const parent = spawn('sh', ['-c', 'sleep 600 & echo $!; exec sleep 600']);
    onTestFinished(() => void parent.kill());
    const pid = Number(String(await once(parent.stdout, 'data')));
    await until(() => readFileSync(`/proc/${parent.pid}/comm`, 'utf8') === 'sleep\n', 'a parent that never waits');
    const mark = markProcess(pid);
    expect(isAlive(mark)).toBe(true);
    process.kill(pid, 'SIGKILL');
    await until(() => readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z '), 'a zombie');
    expect(isAlive(mark)).toBe(false);
  });

  test('when its id has passed to another process', () => {
    expect(isAbandoned(ownerPrefix())).toBe(false);
    expect(isAbandoned(ownerPrefix().replace(/^\d+/, process.ppid))).toBe(true);
  });
});
