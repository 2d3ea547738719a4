import { expect, it } from 'vitest';
import { openStore } from '../../src/checkpoints/store.ts';
import { largeLosses } from '../../src/checks/large-losses.ts';
import { changedTexts } from '../../src/checks/tree-files.ts';
import { stored } from '../checkpoints/support.ts';

async function edited(before: string, after: string) {
  const box = stored({ 'a.js': before }, { git: false });
  const from = await box.snap();
  box.write({ 'a.js': after });
  return { box, from, to: await box.snap() };
}

const both = (before: string, after: string) => ({
  before: new Map([['a.js', before]]),
  after: new Map([['a.js', after]]),
});

it.each(['\n', '\r\n'])('once the diff is read, an ordinary edit with %j is checked with no git', async (ending) => {
  const [before, after] = ['一 b c d e f g h ', 'new b c e F more g h '].map((text) => text.replaceAll(' ', ending));
  const { box, from, to } = await edited(before, after);
  await openStore(box.workspace).addedLines(from, to);
  box.workspace.system.env.PATH = box.base;
  await expect(openStore(box.workspace).list(to)).rejects.toThrow('needs git');
  expect(await changedTexts(box.workspace, from, to, ['a.js'])).toEqual(both(before, after));
  expect(await largeLosses(box.workspace, from, to, () => false)).toEqual([]);
});

it('a file that has changed again since the snapshot is read from the store', async () => {
  const { box, from, to } = await edited('a\nb\n', 'a\nc\n');
  box.write({ 'a.js': 'z\nc\n' });
  expect(await changedTexts(box.workspace, from, to, ['a.js'])).toEqual(both('a\nb\n', 'a\nc\n'));
});
