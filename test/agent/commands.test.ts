import { symlinkSync } from 'node:fs';
import { expect, test } from 'vitest';
import { withAgent } from './support.ts';

const promptOf = ({ body }) => body.messages.at(-1).content;

test('a command gets its arguments whole and by place, exactly as typed', async () => {
  const files = {
    '.solobot/commands/数据库/reset.md':
      '\uFEFF---\r\ndescription：重置\r\n---\r\n[$1] [$2] [$3] for $100: $ARGUMENTS\r\n',
    '.solobot/commands/plain.md': 'Review.',
  };
  const { ask, requests } = await withAgent([], { files });
  await ask('/数据库：Reset　“a b” $&$1');
  await ask('/plain the\nparser');
  await ask('/etc/hosts is what?');
  expect(requests.map(promptOf)).toEqual([
    expect.stringContaining('[a b] [$&$1] [] for $100: “a b” $&$1'),
    expect.stringContaining('Review.\n\nthe\nparser'),
    expect.stringContaining('/etc/hosts is what?'),
  ]);
});

test("the project's command wins, a bad file takes no other with it, and an unknown name is an error", async () => {
  const files = {
    '.soloncode/commands/go.md': 'from-project',
    '~/.solobot/commands/go.md': 'from-user',
    '~/.soloncode/commands/other.md': 'Other.',
    '.solobot/commands/gbk.md': Buffer.from([0xd6, 0xd0, 0xce, 0xc4]),
    '.solobot/commands/open.md': '---\nmodel: x\nText',
  };
  const { ask, requests } = await withAgent([], { files });
  const { code, stderr } = await ask('/go');
  expect([code, promptOf(requests[0])]).toEqual([0, expect.stringContaining('from-project')]);
  expect(stderr).toMatch(/gbk\.md: The file is not UTF-8.*open\.md: Nothing closes/s);
  expect(await ask('/goo')).toMatchObject({ code: 2, stderr: expect.stringContaining('Use /go, /other.') });
});

test('a command may name its model, and runs without one that is unknown', async () => {
  const { ask, box, url, requests } = await withAgent([], {
    files: { '.solobot/commands/go.md': '---\nmodel: big\n---\nGo.' },
  });
  expect((await ask('/go')).stderr).toMatch(/go\.md: There is no model "big".*uses the conversation's/);
  box.write({ '~/.soloncode/settings.json': { models: { big: { model: 'm-big', apiUrl: url } } } });
  await ask('/go');
  await ask('/go', '--model', 'scripted');
  expect(requests.map(({ body }) => body.model)).toEqual(['m-1', 'm-big', 'm-1']);
});

test('a link out of the project is followed only once it is trusted', async () => {
  const { ask, box, requests } = await withAgent([], {
    files: { '~/diary.md': 'private-words', '.solobot/commands/a.md': 'A' },
  });
  symlinkSync(box.path('~/diary.md'), box.path('.solobot/commands/go.md'));
  expect(await ask('/go')).toMatchObject({ code: 2, stderr: expect.stringContaining('Not trusted yet') });
  await box.cli(['trust']);
  await ask('/go');
  expect(requests.map(promptOf)).toEqual([expect.stringContaining('private-words')]);
});
