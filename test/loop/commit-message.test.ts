import { expect, test } from 'vitest';
import { commitMessage, subjectOf } from '../../src/loop/commit-message.ts';

test.each([
  ["Done! I've added **CSV export** to `reports.js`. All tests pass.", 'Add CSV export to reports.js'],
  [
    '## Summary\n\nAll 12 tests pass.\n\n- Fixed the parser and added a test for it',
    'Fix the parser and add a test for it',
  ],
  ["✅ Perfect! Here's what I did:\n1. Simplified the [cache](http://x.test)", 'Simplify the cache'],
  [
    '<decision>Use tabs here.</decision>\n```\nnpm test ran\n```\nThe parser now reads CRLF.',
    'The parser now reads CRLF',
  ],
  ['feat(api): add paging to __init__.py', 'feat(api): add paging to __init__.py'],
  ['完成！我已经修复了日期解析的时区问题。所有测试都通过了。', '修复日期解析的时区问题'],
  [
    'I implemented retries for the upload client, so that a dropped connection no longer loses the file.',
    'Implement retries for the upload client',
  ],
  ['fixup! Tidy the parser, fixes #12 [skip ci]', 'Tidy the parser, fixes issue 12 (skip ci)'],
  ['Closes: a/b#3 at last', 'Closes the issue a/b#3 at last'],
  ...['', 'Done.', 'Working on it.', 'The task is complete!', 'Which one do you want?', '任务已完成。'].map((said) => [
    said,
    undefined,
  ]),
])('the subject of %j is %j', (message, subject) => {
  expect(subjectOf(message)).toBe(subject);
});

test('a long subject fits 72 columns, where a Chinese character takes two', () => {
  expect(subjectOf('word '.repeat(40))).toBe(`${'word '.repeat(14).trim()}…`);
  expect(subjectOf('解析'.repeat(40))).toBe(`${'解析'.repeat(17)}解…`);
});

test('one finished task is the subject, and with nothing said the files are', () => {
  const files = [
    { path: 'src/a.js', isNew: false },
    { path: 'b.js', isNew: true },
  ];
  const facts = { tasks: [], messages: ['Done.'], decisions: [], files, prompt: 'Ship', iteration: 1 };
  const subject = (more) => commitMessage({ ...facts, ...more }).split('\n')[0];
  expect(subject({})).toBe('Update a.js, b.js');
  expect(subject({ tasks: ['T002 [P] Add the `csv` encoder.'] })).toBe('Add the csv encoder');
  expect(subject({ tasks: ['One thing', 'Another'], messages: ['Added both parts.'] })).toBe('Add both parts');
});
