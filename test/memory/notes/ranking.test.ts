import { expect, test } from 'vitest';
import { notesFor } from '../../../src/memory/notes/delivery.ts';
import { find } from '../../../src/memory/notes/search.ts';
import { openWorkspace } from '../../../src/workspace/workspace.ts';
import { sandbox } from '../../support/sandbox.ts';
import { noteFiles } from './support.ts';

/** Each note with prompts that it should answer. Model-written and model-labelled; the keys give nothing away. */
const CASES = [
  [
    'Orders are stored in PostgreSQL 15, and we never delete a row.',
    'why is the postgres query so slow?',
    'Add a way to delete an order',
  ],
  ['Migrations run with `npm run db:migrate`. Do not edit one that was applied.', 'I need to migrate the schema'],
  [
    'The payment gateway times out after 30 seconds; retryPayment backs off three times.',
    'payments keep failing, can you look at the retries?',
  ],
  ['Deploys go out on Tuesdays from the release branch.', 'When can we deploy this?', 'prepare the next release'],
  ['The checkout test is flaky on CI because of the time zone.', 'CI is red again on checkout', 'fix the flaky tests'],
  [
    'All money is kept as integer cents, and rounded only for display.',
    'There is a rounding error in the invoice total',
  ],
  [
    'Session tokens expire after 15 minutes and are refreshed by the auth middleware.',
    'users get logged out when their token expires',
  ],
  ['The user prefers short commit messages in the imperative.', 'please commit what you have'],
  ['Images are resized in a worker queue, not in the request.', 'resizing large images blocks the server'],
  ['Logs are JSON, and must not contain email addresses.', 'add logging to the signup handler'],
  ['Feature flags live in src/config/flags.ts.', 'put the new banner behind a flag'],
  [
    'The CSV export needs a BOM so that Excel reads it.',
    'Excel shows garbage for our exported file',
    '导出的 CSV 打开是乱码',
  ],
  ['商品详情的缓存放在 Redis 里，十分钟过期。', '帮我看看缓存为什么没有失效', 'flush redis'],
  ['发布失败时用 scripts/rollback.sh 回滚，不要手动改数据库。', '线上出问题了，怎么回滚？', 'how do I do a rollback'],
  ['库存扣减必须加分布式锁，否则会超卖。', '秒杀的时候出现了超卖', '修改一下库存的逻辑'],
  ['接口返回统一使用 code、message、data 三个字段。', '新接口的返回格式应该是什么样的'],
  ['用户的手机号和身份证号在日志里要脱敏。', '给注册流程加一些日志', '手机号可以直接打印吗'],
  ['单元测试不能访问真实的短信服务，请使用假的发送器。', '给短信验证码写个测试'],
  ['定时任务每天凌晨两点对账，结果发到财务群。', '昨天的对账没有跑'],
  ['前端组件库是 Element Plus，不要再引入别的。', '我想加一个日期选择组件'],
  ['退款需要主管审批，金额超过一万元还要财务复核。', '实现退款功能', '审批流程是怎样的'],
  ['权限按角色分配，管理员不能查看别的租户的数据。', '多租户的数据隔离有问题'],
  ['消息队列的消费者必须幂等，同一条消息可能重复投递。', '消息被重复消费了'],
  ['搜索用的是 Elasticsearch，索引每小时重建一次。', '新商品为什么搜索不到', 'upgrade elasticsearch'],
];

/** They share only words of grammar, or of any request, with the notes. */
const UNRELATED = [
  'What is the weather like, and do we need it to be so?',
  'Please fix this and then update the code.',
  'yes, continue',
  'Translate the README into French',
  'Use a darker colour for the sidebar',
  '你好，这个是什么？',
  '请继续，不要在这里停',
  '帮我把这个文件修改一下',
  '我们的首页需要一个深色主题',
  '可以使用别的字体吗',
];

test('each prompt brings its note first, few others come along, and an unrelated prompt brings none', async () => {
  const files = noteFiles(Object.fromEntries(CASES.map(([text], index) => [`n${index}`, text])));
  const workspace = openWorkspace(sandbox(files, { git: false }).system);
  const deliver = async (prompt) =>
    (await notesFor(workspace, { prompt, sent: new Set(), room: 4000 })).sources.map(({ path }) =>
      Number(/\d+/.exec(path)),
    );
  const results = [];
  for (const [wanted, [, ...prompts]] of CASES.entries()) {
    for (const prompt of prompts) results.push({ prompt, wanted, sent: await deliver(prompt) });
  }
  expect(results.filter(({ sent, wanted }) => !sent.includes(wanted))).toEqual([]);
  expect(results.filter(({ sent, wanted }) => sent[0] === wanted).length / results.length).toBeGreaterThan(0.9);
  expect(results.flatMap(({ sent }) => sent).length / results.length).toBeLessThan(1.3);
  for (const prompt of UNRELATED) expect([prompt, await deliver(prompt)]).toEqual([prompt, []]);
});

test.each([
  ['锁', '分布式锁'],
  ['ＲＥＤＩＳ', 'Redis'],
  ['must not', 'must not contain'],
  ['sql', 'PostgreSQL'],
])('a search for %s finds %s', (query, wanted) => {
  const items = CASES.map(([text]) => ({ text }));
  expect(find(items, query)[0].text).toContain(wanted);
});
