import { expect } from 'vitest';

export function median(values) {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[Math.floor((sorted.length - 1) / 2)] + sorted[Math.floor(sorted.length / 2)]) / 2;
}

/**
 * Each side takes one sample a round, so that a slow spell of the machine falls on all of them.
 * Gives each side's median. A round before those fills the caches, and does not count.
 */
export async function medians(rounds, sides) {
  const samples = Object.entries(sides).map(([name, sample]) => ({ name, sample, values: [] }));
  for (let round = 0; round <= rounds; round++) {
    for (const { sample, values } of round % 2 ? samples : samples.toReversed()) values.push(await sample());
  }
  return Object.fromEntries(samples.map(({ name, values }) => [name, median(values.slice(1))]));
}

/** Milliseconds on the wall clock. `check` sees the result, so that a quick failure cannot pass for speed. */
export async function timed(work, check) {
  const start = performance.now();
  const result = await work();
  const elapsed = performance.now() - start;
  check(result);
  return elapsed;
}

/** A side that starts a program, which must succeed and print `printing`. */
export const running =
  (box, program, args, printing = '', options = {}) =>
  () =>
    timed(
      () => box.start(program, args, options).ended,
      (ended) => expect(ended).toMatchObject({ code: 0, stdout: expect.stringContaining(printing) }),
    );

export const emptyNode = (box) => running(box, process.execPath, ['-e', '0']);

export const ms = (value) => `${value.toFixed(Math.abs(value) < 10 ? 1 : 0)} ms`;
export const mib = (kib) => `${(kib / 1024).toFixed(0)} MiB`;

/** Adds rows to the table. One is `{ work, measured, baseline, target, met }`; the last three may be absent. */
export function report({ meta }, ...rows) {
  meta.rows = [...(meta.rows ?? []), ...rows];
}

/** A row whose `value` may be at most `limit` times `base`, which is that of `against`. */
export const ratio = (work, value, limit, base, against, unit = ms) => ({
  work,
  measured: `${unit(value)}, ${(value / base).toFixed(2)} ×`,
  baseline: `${against}: ${unit(base)}`,
  target: `at most ${limit} ×`,
  met: value <= limit * base,
});
