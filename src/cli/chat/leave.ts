import { diffOf } from '../../agent/files/diff.ts';
import type { LeaveRequest } from '../../agent/scene.ts';
import { tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { lines } from '../../diagnostics/text.ts';
import type { Edit } from '../../engine/events.ts';
import { readText } from '../../workspace/read.ts';
import { diffPaint, hunksOf, spelledOut, wrapped } from './blocks.ts';
import type { Dialogs } from './dialogs.ts';
import type { View } from './view.ts';

function changeIn({ path, content }: Edit & { content: string }): string {
  const before = tolerate(UNREADABLE, () => readText(path)) ?? '';
  return hunksOf(diffOf(path, before, content) ?? content).trimEnd();
}

/** Shows all that a call would do, and asks whether it may. */
export async function askLeave({ dialogs, view }: { dialogs: Dialogs; view: View }, request: LeaveRequest) {
  const { tool, subject, edits, agent, reason } = request;
  const title = `Allow ${tool}${agent ? `, for the subagent ${agent}` : ''}?`;
  const rows = edits.flatMap((edit) => ('content' in edit ? spelledOut(changeIn(edit)).split('\n') : []));
  // Each line by itself, so that what wraps keeps its colour.
  const body = rows.map((row) => wrapped('    ', row, diffPaint(view.style, row)));
  const lasting = [
    { value: 'again', label: 'Yes, and whenever it is the same', description: 'until you exit' },
    { value: 'always', label: `Yes, and every call of ${tool}`, description: 'until you exit' },
  ] as const;
  const answer = await dialogs.pick({ title, detail: lines(subject, reason), body }, [
    { value: 'once', label: 'Yes' },
    ...(reason ? [] : lasting),
    { value: 'no', label: 'No' },
  ]);
  return answer ?? 'no';
}
