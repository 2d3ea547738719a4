import type { Outcome } from '../../commands/command.ts';
import { describeRequests, openRequests } from '../../commands/trust.ts';
import { grantTrust } from '../../config/trust.ts';
import { lines } from '../../diagnostics/text.ts';
import { refuseAgent } from '../../loop/owner.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { commandName, type Desk, greet, openDesk, type Room, type Start } from './desk.ts';
import { openDialogs } from './dialogs.ts';
import { bindKeys, takeInput } from './input.ts';
import { openJobs } from './jobs.ts';
import { openView } from './view.ts';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'];

/** A conversation in the terminal, until the user leaves it. Exits 1 if it could not begin. */
export async function chat(workspace: Workspace, start: Start): Promise<Outcome> {
  let quit = () => {};
  const quitting = new Promise<void>((resolve) => {
    quit = resolve;
  });
  for (const name of SIGNALS) process.on(name, quit);
  // A terminal that has gone fails every read, and the change of mode at the end.
  process.stdin.on('error', quit).on('end', quit);

  const view = openView(workspace.system);
  const dialogs = openDialogs(view);
  const jobs = openJobs(view, dialogs);
  const room: Room = { workspace, view, dialogs, jobs, quit };
  view.editor.disableSubmit = true;
  bindKeys(room);
  greet(room);
  void quitting.then(jobs.stop);

  let desk: Desk | undefined;
  await jobs.run(async (signal) => {
    await offerTrust(room);
    signal.throwIfAborted();
    desk = await openDesk(room, start, signal);
    if (!desk) view.transcript.say('No model was chosen. Run solobot cli again when you have one.');
  });
  try {
    if (desk) await converse(desk, quitting);
  } finally {
    await desk?.session.close();
    await view.close();
    // With the terminal given back, a second Ctrl+C may end a slow exit.
    process.off('SIGINT', quit);
    await desk?.agent.close();
  }
  return { data: {}, text: '', exitCode: desk ? 0 : 1 };
}

async function converse(desk: Desk, quitting: Promise<void>): Promise<void> {
  const { transcript } = desk.view;
  const { entries } = desk.session.history;
  transcript.replay(entries);
  if (entries.length > 0) transcript.note('This goes on with an earlier session. /new starts another.');
  takeInput(desk);
  desk.refresh();
  await quitting;
  desk.view.editor.disableSubmit = true;
  await desk.jobs.stop();
}

/** A linked file can be read only once the link is trusted, and may ask for more. */
async function offerTrust({ workspace, dialogs }: Room): Promise<void> {
  for (let open = openRequests(workspace); open.length > 0; open = openRequests(workspace)) {
    refuseAgent({ workspace, commandName }, 'trust');
    const question = "Trust these entries of the project's files? Until you do, they are inactive.";
    if (!(await dialogs.confirm(lines(describeRequests(workspace, open), question)))) return;
    await grantTrust(workspace, open);
  }
}
