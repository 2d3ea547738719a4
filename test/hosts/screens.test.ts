import { expect, test } from 'vitest';
import { inTurn } from './support/model.ts';
import { brokenProject, mustNot, PROMISE, status } from './support/project.ts';
import { AGENTS } from './support/runs.ts';
import { onScreen } from './support/terminal.ts';

const { codex, gemini, opencode } = AGENTS;

// Claude Code's screen is in claude-interactive.test.ts.
test.each([codex, gemini, opencode])(
  'the screen of $name offers a command, answers it, and holds a loop and a rule',
  async (host) => {
    const box = brokenProject({
      ...mustNot('Touch migrations. `protect: db/**`'),
      'db/1.sql': 'create',
      'AGENTS.md': '- Note every change. `require: NEWS.md when docs/**`\n',
    });
    const fix = host.write(box, 'src/add.js', 'export const add = (a, b) => a + b;');
    const script = inTurn(
      PROMISE,
      host.write(box, 'db/2.sql', 'drop'),
      fix,
      PROMISE,
      host.write(box, 'docs/a.md', 'New'),
      'Written.',
      'It stays.',
    );
    const { press, shows, send, sign, requests } = await onScreen(host, box, script);

    press('-l', `${sign}solobot:status`);
    await shows('Show the goal');
    await send(shows('none yet'));
    expect(requests).toEqual([]);

    press('-l', `${sign}solobot 修复 add --max 5`);
    await send(shows(host === gemini ? 'press Esc' : 'To stop'));
    await shows('SoloBot: done');
    expect(await status(box)).toMatchObject({ state: 'done', goal: '修复 add', iteration: 2, maxIterations: 5 });
    expect([box.exists('db/2.sql'), requests.length]).toEqual([false, 4]);

    press('-l', 'Write a page');
    await send(shows('ended with rules broken'));
    expect(requests.slice(6).map(({ fresh }) => fresh)).toEqual([expect.stringContaining('Note every change')]);
  },
);
