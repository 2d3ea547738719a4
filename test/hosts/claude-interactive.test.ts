import { expect, test } from 'vitest';
import { sandbox } from '../support/sandbox.ts';
import { call, inTurn } from './support/model.ts';
import { brokenProject, FIX, finish, PROMISE, status } from './support/project.ts';
import { claudeInTerminal } from './support/terminal.ts';

// Only the interactive client takes a command's name out of the text of the command before it.

const MEND = { '.claude/commands/mend.md': 'Mend [$ARGUMENTS] with care.' };
const asTold = ({ all }) => call('Skill', JSON.parse(all.match(/Skill tool with (\{.*?\})/)[1]));
const decisions = async (box) => (await box.json(['show-log'])).decisions.map(({ text }) => text);

test.each([
  ['/mend', '', 50],
  ['/mend src --max 3', 'src', 3],
])('wrap %s loops that command', async (text, args, maxIterations) => {
  const box = brokenProject(MEND);
  const client = await claudeInTerminal(box, inTurn(asTold, FIX, PROMISE));
  await client.type(`/solobot:wrap ${text}`);
  await client.shows('SoloBot: done');

  expect(client.requests[0].all).toContain('Claude Code has also expanded /mend');
  expect(client.requests[1].fresh).toContain('Launching skill: mend');
  expect(client.requests[1].all).toContain(`Mend [${args}] with care.`);
  expect(await status(box)).toMatchObject({ state: 'done', goal: `/mend ${args}`.trim(), maxIterations });
});

test('text that starts with the names of commands is stored as typed', async () => {
  const box = sandbox(MEND);
  const client = await claudeInTerminal(box);
  const texts = ['/mend is deprecated', 'is deprecated', '/mend  /solobot:status are slow', '/etc/hosts is read'];
  for (const [index, text] of texts.entries()) {
    await client.type(`/solobot:log ${text}`);
    await client.shows('Logged in', index + 1);
  }

  expect(await decisions(box)).toEqual(texts);
  expect(client.requests).toEqual([]);
});

test('a SoloBot command named at the start of a prompt is not run', async () => {
  const box = sandbox();
  const client = await claudeInTerminal(box, inTurn(finish(box)));
  await client.type('/solobot /solobot:log drops words');
  await client.shows('SoloBot: done');

  expect(await status(box)).toMatchObject({ goal: '/solobot:log drops words' });
  expect(await decisions(box)).not.toContain('drops words');
});

test("a command on the client's own command line keeps its text", async () => {
  const box = sandbox(MEND);
  const client = await claudeInTerminal(box, undefined, ['/solobot:log /mend is deprecated']);
  await client.shows('Logged in');
  expect(await decisions(box)).toEqual(['/mend is deprecated']);
});
