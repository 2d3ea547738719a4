// A conversation's task list: reading and editing it, and what the model is told about it.
import { bullets, lines, oneLine, squeeze } from '../diagnostics/text.ts';
import { MARKS, type Progress, readChecklist } from '../markdown/checklist.ts';
import { withLock } from '../workspace/lock.ts';
import { readMarkdown } from '../workspace/read.ts';
import { editText } from '../workspace/write.ts';
import { fileIn, hideFromGit, plainName, type SessionFolder } from './folders.ts';

/** A conversation's `TODO.md`, or that of one of its subagents. */
export interface TaskList {
  file: string;
  read(): string;
  edit(change: (markdown: string) => string): Promise<void>;
}

export function taskList(folder: SessionFolder, agent?: string): TaskList {
  const file = fileIn(folder, ...(agent ? ['subagents', plainName(agent)] : []), 'TODO.md');
  return {
    file,
    read: () => readMarkdown(file) ?? '',
    edit: (change) =>
      withLock(folder.workspace, 'tasks', () => {
        if (folder.source === 'solobot') hideFromGit(folder);
        editText(file, (markdown) => `${change(markdown).trimEnd()}\n`.replace(/^\n+/, ''));
      }),
  };
}

/** At the end or, where a fence or a comment that was left open would hide them there, at the top. */
function withLines(markdown: string, added: string[]): string {
  if (added.length === 0) return markdown;
  const probe = `${markdown}\n- [ ] probe`;
  const isSeen = readChecklist(probe).at(-1)?.line === probe.split('\n').length;
  return (isSeen ? [markdown, ...added] : [...added, '', markdown]).join('\n');
}

/** Text that is a checklist already is added unchanged. */
export const withTask = (markdown: string, text: string): string =>
  withLines(markdown.trimEnd(), [readChecklist(text).length > 0 ? text : `- [ ] ${squeeze(text)}`]);

/** What a host's own task tool says of one task. What is absent stays as it was. */
export interface HostTask {
  id: string;
  text?: string;
  status?: Progress | 'deleted';
}

const MIRRORED = /^(\s*[-*+] )(\[.\]) (.*?) ?<!-- host:([\w.-]+) -->\s*$/;

/** Mirrors a host's tasks, and leaves every other line alone. With `whole`, its tasks that are not named are gone. */
export function withHostTasks(markdown: string, tasks: HostTask[], whole: boolean): string {
  const changes = new Map(tasks.map((task) => [plainName(task.id), task]));
  const lineOf = (id: string, { text, status }: HostTask, [bullet, mark, was] = ['- ', MARKS.open, '']) => {
    const words = squeeze(text ?? was);
    return status === 'deleted' || !words
      ? []
      : `${bullet}${status ? MARKS[status] : mark} ${words} <!-- host:${id} -->`;
  };
  const kept = markdown
    .trimEnd()
    .split('\n')
    .flatMap((line) => {
      const [, bullet = '', mark = '', text = '', id] = MIRRORED.exec(line) ?? [];
      if (id === undefined) return line;
      const change = changes.get(id);
      changes.delete(id);
      return change ? lineOf(id, change, [bullet, mark, text]) : whole ? [] : line;
    });
  return withLines(
    kept.join('\n'),
    [...changes].flatMap(([id, task]) => lineOf(id, task)),
  );
}

/** For a list that moves to another conversation, where the host gives the same ids to other tasks. */
export const withoutHostIds = (markdown: string): string => markdown.replace(/ ?<!-- host:[\w.-]+ -->/g, '');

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
