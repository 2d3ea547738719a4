import { changedSince, rewindFiles } from '../../agent/history/rewind.ts';
import { bullets, lines, listUpTo, oneLine, paragraphs } from '../../diagnostics/text.ts';
import type { Desk } from './desk.ts';

const LISTED_FILES = 12;

/** Takes the session back to just before a prompt, which returns to the editor. */
export async function pickPrompt({ workspace, session, dialogs, view, redraw }: Desk): Promise<void> {
  const { history, caller } = session;
  const prompts = history.entries.flatMap((entry, at) => (entry.type === 'user' ? { at, text: entry.text } : []));
  if (prompts.length === 0) return view.transcript.say('There is no prompt to go back to.');
  const choices = prompts.toReversed().map((value) => ({ value, label: oneLine(value.text, 200) }));
  const prompt = await dialogs.pick({ title: 'Go back to before which prompt?' }, choices);
  if (!prompt) return;

  const changed = await changedSince(workspace, history.entries.slice(prompt.at));
  const { paths = [], shared = [] } = changed ?? {};
  const rest = paths.length - LISTED_FILES;
  const detail = paragraphs(
    bullets([...paths.slice(0, LISTED_FILES), ...(rest > 0 ? [`and ${rest} more`] : [])]),
    shared.length > 0 && `Edited by you too, and those edits would go back as well: ${listUpTo(shared, LISTED_FILES)}`,
  );
  const withFiles =
    paths.length > 0 &&
    (await dialogs.pick({ title: 'These files have changed since. Put them back?', detail }, [
      { value: true, label: 'The conversation and the files' },
      { value: false, label: 'The conversation only' },
    ]));
  if (withFiles === undefined) return;

  const files = withFiles && changed && (await rewindFiles(caller, changed));
  history.add({ type: 'rewound', to: prompt.at });
  redraw();
  view.transcript.say(lines('The conversation is back to before that prompt.', files || 'The files stay as they are.'));
  view.prefill(prompt.text);
}
