import { test } from 'vitest';
import { objection, reviewed, work } from '../proof/reviewer-support.ts';
import { sandbox } from '../support/sandbox.ts';
import { openPage } from './support.ts';

const TEXT = 'a.js:1: <b>CSV</b> is `missing`';

test('the page shows objections as text, and a review that did not take place, in both languages', async () => {
  const box = sandbox();
  await reviewed(box, [work(), work('two')], [objection(TEXT), 'LGTM']);
  const { see, card } = await openPage(box);
  await see('No review took place.', card('Review'));
  await see(TEXT, card('Review'));
  const chinese = await openPage(box, '', { locale: 'zh-CN' });
  await chinese.see('本次未能进行审查。', chinese.card('审查'));
});
