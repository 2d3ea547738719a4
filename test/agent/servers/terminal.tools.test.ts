import { expect, test } from 'vitest';
import { BIN, until } from '../../support/sandbox.ts';
import { openChat, READY, withChat } from '../chat.ts';
import { call, withAgent } from '../support.ts';
import { NOTES, PUSHING } from './support.ts';

/** It would hold the start for longer than any test lasts. */
const SILENT = { command: 'sh', args: ['-c', 'touch started; sleep 600'], timeout: '10m' };

test('Esc at the start leaves out the slow server alone', async () => {
  const listed =
    '"$@" | while read -r line; do printf "%s\\n" "$line"; case $line in *inputSchema*) sleep 1; touch listed;; esac; done';
  const notes = { command: 'sh', args: ['-c', listed, 'sh', NOTES.command, ...NOTES.args] };
  const { box } = await withAgent([call('mcp__notes__add', { text: '牛奶' })], {
    settings: { mcpServers: { notes, slow: SILENT } },
  });
  const chat = openChat(box, ['--allow', 'mcp']);
  await until(() => box.exists('listed'), 'the quick server');
  chat.press('Escape');
  await chat.shows('"slow" was still starting');
  await chat.shows(READY);
  await chat.say('Note it', 'Added 牛奶');
  chat.press('C-d');
  expect(await chat.exitCode()).toBe(0);
});

test('Ctrl+C ends a headless run that waits for a server and an extension', async () => {
  const files = { '~/.solobot/extensions/slow.mjs': 'await new Promise(() => setInterval(() => {}, 1000));' };
  const { box, requests } = await withAgent([], { files, settings: { mcpServers: { slow: SILENT } } });
  const { child, ended } = box.start(process.execPath, [BIN, 'cli', '-p', 'Work']);
  await until(() => box.exists('started'), 'the server');
  child.kill('SIGINT');
  const { code, stderr } = await ended;
  expect([code, requests, stderr.match(/still \w+/g).sort()]).toEqual([1, [], ['still loading', 'still starting']]);
});

test('what a language server finds is shown under the diff', async () => {
  const replies = [call('write', { path: 'a.txt', content: 'TODO\n' }), 'Written.'];
  const { chat } = await withChat(replies, { settings: { lspServers: { lint: PUSHING } } });
  await chat.say('Write it', 'Written.');
  expect(chat.screen()).toMatch(/\+TODO\s+└ The language server finds:\s+a\.txt:1:/);
});
