import { BIN } from '../support/sandbox.ts';
import { inTmux } from '../support/tmux.ts';
import { withAgent } from './support.ts';

/** The status line, which comes once input is taken. */
export const READY = ' tokens · ';

/** A reply that never comes. */
export const never = () => new Promise(() => {});

/** Starts `solobot cli` in a terminal. */
export function openChat(box, args = [], options = {}) {
  const terminal = inTmux(box, [process.execPath, BIN, 'cli', ...args], options);
  return {
    ...terminal,
    /** Enters a line, and waits until `answer` is shown and the agent is at rest. */
    async say(line, answer) {
      await terminal.type(line);
      await terminal.shows(answer);
      await terminal.hides('Esc stops');
    },
    /** Waits for a question, and takes the choice that starts with `label`. */
    async choose(question, label) {
      await terminal.shows(question);
      const dialog = terminal.screen().split(question).at(-1);
      const [, number] = [...dialog.matchAll(/(\d)\. (.*)/g)].find(([, , text]) => text.startsWith(label));
      terminal.press(number, 'Enter');
    },
  };
}

/** As `withAgent`, with a terminal that is ready for input. */
export async function withChat(replies, { args, ...options } = {}) {
  const agent = await withAgent(replies, options);
  const chat = openChat(agent.box, args);
  await chat.shows(READY);
  return { ...agent, chat };
}
