// What the model is told about its task list.
import { bullets, lines, oneLine } from '../diagnostics/text.ts';
import { MARKS, readChecklist } from '../markdown/checklist.ts';

const SHOWN_TASKS = 25;

export const askForList = (path: string): string =>
  `For work of several steps, keep a task list with SoloBot's \`todo\` tool, or in ${path}: \`- [ ]\` open, \`- [/]\` in progress, \`- [x]\` done. It comes back to you after a compaction. If you have a task tool of your own, use that instead.`;

/** The unfinished tasks, bounded; '' if there are none. */
export function openTasksText(markdown: string, path: string): string {
  const all = readChecklist(markdown);
  const open = all.filter(({ status }) => status !== 'done');
  const shown = open.slice(0, SHOWN_TASKS).map(({ status, text }) => `${MARKS[status]} ${oneLine(text, 300)}`);
  if (open.length === 0) return '';
  const more = open.length > shown.length && `- …and ${open.length - shown.length} more`;
  return lines(
    `## Your open tasks (${all.length - open.length} of ${all.length} done; the list is ${path})`,
    bullets(shown),
    more,
  );
}

export const editedTasksText = (markdown: string, path: string): string =>
  lines(
    'Your task list was edited on disk. Go by it as it is now.',
    openTasksText(markdown, path) || 'No task is open.',
  );
