import { ownSessions, sessionIdFrom } from '../../agent/history/sessions.ts';
import { type Diagnostic, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { localStamp } from '../../plan/decisions.ts';
import { readSession } from '../../sessions/session.ts';
import { writeLog } from '../../workspace/log.ts';
import type { Desk } from './desk.ts';

const LISTED = 50;

export const isRemoved = ({ workspace, session }: Desk): boolean =>
  !ownSessions(workspace).some(({ id }) => id === session.id);

export async function pickSession({ workspace, session, dialogs, view, switchTo }: Desk): Promise<void> {
  const others = ownSessions(workspace).filter(({ id }) => id !== session.id);
  if (others.length === 0) return view.transcript.say('This project has no other session. /new starts one.');
  const problems: Diagnostic[] = [];
  const choices = others.slice(0, LISTED).map((folder) => {
    const { id, label, lastActivity } = readSession(folder, problems);
    const description = `${localStamp(new Date(lastActivity)).slice(5, 16)} ${id}`;
    return { value: id, label: oneLine(label || id, 80), description };
  });
  if (problems.length > 0) writeLog(workspace, `could not read a session: ${formatDiagnostics(problems)}`);
  const id = await dialogs.pick({ title: 'Go on with which session?' }, choices);
  if (id) await switchTo(sessionIdFrom(workspace, id));
}
