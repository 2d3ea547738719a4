import { expect, test } from 'vitest';
import { slash } from '../hosts/claude/built.ts';
import { FINISH, resumeLoop, runLoop } from '../support/agent.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

test('the box says something to a running loop, as text and with no secret', async () => {
  const box = sandbox({ 'vendor/a.js': 'a\n' });
  await slash(box, 'solobot', 'Tidy the orders table');
  const { card, button, see, received } = await openPage(box);
  const [talk, key] = [card('Talk to the agent'), `ghp_${'a1B2'.repeat(9)}`];
  await talk.getByLabel('Your message').fill(`Don't touch vendor/. Print <b>bold</b> with ${key}`);
  expect(await button('Add to the task').count()).toBe(0);
  await button('Say once').click();
  await see('Now enforced');
  await see('<b>bold</b>', talk.getByRole('listitem'));
  const { messages } = await box.json(['status']);
  expect(messages).toMatchObject([{ via: 'say', status: 'waiting' }]);
  expect(JSON.stringify(messages) + (await received())).not.toContain(key);
});

test('in Chinese, the box keeps a request for a loop that is done, and a plain resume takes it up', async () => {
  const box = sandbox();
  await runLoop(box, [FINISH]);
  const { card, button, see } = await openPage(box, '', { locale: 'zh-CN' });
  const talk = card('给智能体留言');
  await talk.getByLabel('留言内容').fill('很好，再加上目录');
  await see('solobot resume', talk);
  await button('追加到任务').click();
  await see('继续运行后生效', talk);
  const run = await resumeLoop(box, [{ write: { 'index.md': '目录\n' } }, FINISH]);
  expect(run.state).toBe('done');
  expect(run.prompts.map((prompt) => prompt.split('很好，再加上目录').length - 1)).toEqual([1, 1]);
  await see('已在第 2 轮送达', talk);
});
