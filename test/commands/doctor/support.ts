import { expect } from 'vitest';

/** Runs `doctor`. `found` is each finding as `severity code file:line`. */
export async function examine(box, options) {
  const result = await box.json(['doctor'], options);
  expect(result.findings.filter(({ fix }) => !fix)).toEqual([]);
  const brief = ({ severity, code, file, line }) => `${severity} ${code} ${file}${line ? `:${line}` : ''}`;
  return { ...result, found: result.findings.map(brief) };
}
