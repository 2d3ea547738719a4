import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse, stringify } from 'yaml';
import { parseFrontMatter } from '../../src/markdown/front-matter.ts';

test('a value written without escaping leaves the other keys their types', () => {
  const keys = [
    '# Loop',
    'promise: "say "done": now"',
    'max_iterations: 30 # cap',
    'on: true',
    'note: a: b',
    'list: []',
  ];
  expect(parseFrontMatter(['\uFEFF---', ...keys, '---', 'Fix it', '---', 'x: y'].join('\r\n'))).toMatchObject({
    data: { promise: 'say "done": now', max_iterations: 30, on: true, note: 'a: b', list: [] },
    body: 'Fix it\n---\nx: y',
  });
});

test.each(['Plain\n---\na: b\n---\n', '---\nBetween two rules.\n---\nMore', ''])('%j has no front matter', (text) => {
  expect(parseFrontMatter(text)).toEqual({ data: {}, entries: [], body: text, unclosed: false });
});

test('valid YAML reads as YAML', () => {
  const key = fc.stringMatching(/^k[a-z_]{0,5}$/);
  const scalar = fc.oneof(fc.string({ unit: fc.constantFrom(...'ab :#-*!"\'\n[{,中') }), fc.integer(), fc.boolean());
  const data = fc.dictionary(key, fc.oneof(scalar, fc.array(scalar), fc.dictionary(key, scalar)), { minKeys: 1 });
  const property = fc.property(data, (given) => {
    expect(parseFrontMatter(`---\n${stringify(given)}---\nBody`).data).toEqual(parse(stringify(given)));
  });
  fc.assert(property, { seed: 7, numRuns: 500 });
});

test('nothing between the fences costs the body', () => {
  const junk = fc.string({ unit: fc.constantFrom(...'ab :#*&!|>"\'\n\t[]{},', '- ', '\nk: ') });
  const property = fc.property(junk, (text) => parseFrontMatter(`---\nk: ${text}\n---\nBody`).body === 'Body');
  fc.assert(property, { seed: 7, numRuns: 1000 });
});
