import { expect, test } from 'vitest';
import { inTmux } from '../support/tmux.ts';
import { driver as codex, trustHooks } from './support/codex.ts';
import { driver as gemini } from './support/gemini.ts';
import { inTurn } from './support/model.ts';
import { driver as opencode } from './support/opencode.ts';
import { brokenProject, mustNot, PROMISE, status } from './support/project.ts';

// Claude Code's screen is in claude-interactive.test.ts.
const SCREENS = [
  // Its background server would outlive the test, and it offers a newer model in place of an older one.
  { host: codex, args: ['--no-daemon', '--model', 'gpt-6-sol'], ready: 'Ask Codex', sign: '$', trust: trustHooks },
  { host: gemini, args: ['--approval-mode', 'auto_edit'], ready: 'Type your message', sign: '/', says: 'press Esc' },
  { host: opencode, args: [], ready: 'Ask anything', sign: '/' },
].map((screen) => ({ name: screen.host.name, ...screen }));

test.each(SCREENS)('the screen of $name offers a command, answers it and holds a loop', async (screen) => {
  const { host, name, args, ready, sign, trust, says = 'To stop' } = screen;
  const box = brokenProject({ ...mustNot('Touch migrations. `protect: db/**`'), 'db/1.sql': 'create' });
  await box.cli(['install', name]);
  await trust?.(box);
  const fix = host.write(box, 'src/add.js', 'export const add = (a, b) => a + b;');
  const script = inTurn(PROMISE, host.write(box, 'db/2.sql', 'drop'), fix, PROMISE);
  const { env, requests, faults = [] } = await host.prepare(box, script);
  const terminal = inTmux(box, ['env', name, ...args], { env, columns: 200, rows: 150, fault: () => faults[0] });
  /** A client may take an Enter for a completion, or for a part of a paste. */
  const send = (answer) => {
    const again = setInterval(() => terminal.press('Enter'), 1000);
    return terminal.shows(answer).finally(() => clearInterval(again));
  };
  await terminal.shows(ready);

  terminal.press('-l', `${sign}solobot:status`);
  await terminal.shows('Show the goal');
  await send('none yet');
  expect(requests).toEqual([]);

  terminal.press('-l', `${sign}solobot 修复 add --max 5`);
  await send(says);
  await terminal.shows('SoloBot: done');
  expect(await status(box)).toMatchObject({ state: 'done', goal: '修复 add', iteration: 2, maxIterations: 5 });
  expect([box.exists('db/2.sql'), requests.length]).toEqual([false, 4]);
});
