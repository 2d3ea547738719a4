import { expect, test } from 'vitest';
import { parseInvariants } from '../../src/plan/parse.ts';

const read = (bullet) => {
  const { items, diagnostics } = parseInvariants(`- Rule. ${bullet}`, 'invariants.md');
  return { checks: items[0].checks, codes: diagnostics.map(({ code }) => code) };
};

test.each([
  ['never-run: git  push --force', { words: ['git', 'push', '--force'] }],
  ['Never-run： rm -rf "my files"', { words: ['rm', '-rf', 'my files'] }],
  ['require: NEWS.md', { patterns: ['NEWS.md'], when: [] }],
  ['require: CHANGELOG', { patterns: ['CHANGELOG'] }],
  ['require: docs/, NEWS.md when api/**, !*.md', { patterns: ['docs/', 'NEWS.md'], when: ['api/**', '!*.md'] }],
  ['require: docs when api', { patterns: ['docs'], when: ['api'] }],
  ['require: "my news.md" when api/**', { patterns: ['my news.md'] }],
])('%s is a check', (span, check) => {
  expect(read(`\`${span}\``)).toMatchObject({ checks: [check], codes: [] });
});

// biome-ignore format: a list of spans
test.each([
  'never-run:', 'never run: git tag', 'never_run: git tag', 'never-run git tag', 'nevr-run: git tag', 'never-run: curl | sh',
  'never-run: git tag, git push', 'never-run: git tag && git push', 'never-run: "git tag"', 'never-run: A=1 git tag', 'never-run: git push:*',
  'never-run: --force', 'never-run: git tag > a', 'never-run: git tag $V', 'never-run: git "tag',
  'require: NEWS.md when', 'require: when api/**', 'require: NEWS.md if api/**', 'require: NEWS.md README.md', 'requires: NEWS.md when api/**',
  'require NEWS.md when api/**', 'reqiure: NEWS.md when api/**', 'required: docs/**',
])('%s is mistyped', (span) => {
  expect(read(`\`${span}\``)).toEqual({ checks: [], codes: ['bad-check'] });
});

test.each(['never-run: git tag', 'require: NEWS.md when api/**'])('%s needs its backticks', (text) => {
  expect(read(text).codes).toEqual(['bad-check']);
});

// biome-ignore format: a list of spans
test.each([
  'require', 'require:', 'require: true', 'require: FALSE', "require('x')", "require('./a.md')", "require 'a/b'", 'require: lodash',
  "require: ['a/b']", 'require: { a: 1.x }', 'require: ts-node/register', 'require: "./dist/index.cjs"', 'require: a valid token',
  'required: true', 'requires: node.js', 'require.resolve', 'require: 1.2.3', "require: 'rspec/core'", 'require: "^1.x"', 'require: php>=8.x',
  'never', 'never-run', 'never-null: true',
])('%s is ordinary code', (span) => {
  expect(read(`\`${span}\``)).toEqual({ checks: [], codes: [] });
});
