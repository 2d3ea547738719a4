import { isKeyRelease, matchesKey } from '@earendil-works/pi-tui';
import { closest } from 'fastest-levenshtein';
import { paragraphs, printable } from '../../diagnostics/text.ts';
import { findSlash, slashCommands } from './commands.ts';
import { completion } from './completion.ts';
import type { Desk, Room } from './desk.ts';

/** A path such as /etc/hosts starts a prompt, and no command. With a Chinese input method, the / key gives ／ or 、. */
const COMMAND = /^([/／、])([^\s/]+)(?:\s+(.*))?$/s;

const EXIT_HINT = 'Press Ctrl+C again to exit.';

/** The keys that work whatever has the focus. */
export function bindKeys({ view, jobs, quit }: Room): void {
  const { tui, editor, parts } = view;
  tui.addInputListener((data) => {
    if (isKeyRelease(data)) return undefined;
    const warned = parts.hint === EXIT_HINT;
    view.set({ hint: undefined });
    const isEmpty = editor.getText() === '';
    if (matchesKey(data, 'escape') && jobs.busy() && (parts.dialog || !editor.isShowingAutocomplete()))
      void jobs.stop();
    else if (matchesKey(data, 'ctrl+d') && isEmpty) quit();
    else if (!matchesKey(data, 'ctrl+c')) return undefined;
    else if (warned) quit();
    else {
      if (jobs.busy()) void jobs.stop();
      else editor.setText('');
      if (isEmpty) view.set({ hint: EXIT_HINT });
    }
    return { consume: true };
  });
}

/** From now on, what the user enters is a prompt or a command. */
export function takeInput(desk: Desk): void {
  const { editor } = desk.view;
  for (const entry of desk.session.history.entries)
    if (entry.type === 'user') editor.addToHistory(printable(entry.text));
  editor.setAutocompleteProvider(completion(desk));
  editor.disableSubmit = false;
  editor.onSubmit = (text) => {
    if (!text) return;
    editor.addToHistory(text);
    desk.view.transcript.user(text);
    enter(desk, text).catch(desk.view.transcript.fault).finally(desk.refresh);
  };
}

async function enter(desk: Desk, text: string): Promise<void> {
  const { jobs, view } = desk;
  const [, slash, name = '', typed = ''] = COMMAND.exec(text) ?? [];
  const command = findSlash(desk, name.normalize('NFKC'));
  if (command) {
    if (!jobs.busy()) await turn(desk, async (signal) => command.run(desk, typed, signal));
    else if (command.anytime) await command.run(desk, typed, new AbortController().signal);
    else view.transcript.say(`/${name} must wait for the agent. Esc stops it, and ↑ brings the command back.`);
  } else if (slash === '/') {
    const nearest = closest(
      name,
      slashCommands(desk).map((each) => each.name),
    );
    view.transcript.say(`There is no command /${name}. Did you mean /${nearest}? /help lists them.`);
  } else if (jobs.busy()) desk.session.steer(text);
  else await turn(desk, (signal) => desk.session.ask(text, signal));
}

/** What the user typed meanwhile and no model has read is sent next or, after a stop or a fault, handed back. */
async function turn(desk: Desk, work: (signal: AbortSignal) => Promise<unknown>): Promise<void> {
  const { session, jobs, view } = desk;
  const finished = await jobs.run(work);
  const unread = paragraphs(...session.takeBack(), ...desk.session.takeBack());
  if (unread && finished) await turn(desk, (signal) => desk.session.ask(unread, signal));
  else if (unread) view.prefill(unread);
}
