// `--tasks FILE`: finds the file, and refuses one that a loop cannot work through.
import { join } from 'node:path';
import { openStore } from '../checkpoints/store.ts';
import { type Diagnostic, Failure, fail, isError } from '../diagnostics/diagnostic.ts';
import { count } from '../diagnostics/text.ts';
import { CHECKLIST } from '../plan/specs/bridges.ts';
import { isPrd } from '../plan/specs/checklist.ts';
import { placesFor } from '../plan/specs/named-lists.ts';
import { readSpec, type SealedSpec } from '../plan/specs/spec.ts';
import { openTasks } from '../plan/specs/tasks.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Flag, Input } from './command.ts';
import { filled } from './flags.ts';

export const TASKS_FLAG: Flag = {
  name: 'tasks',
  summary: 'Work through a Markdown checklist or a Ralph prd.json, task by task; the prompt is then optional',
  value: { label: 'FILE', kind: 'word' },
};

/** Undefined without the flag. Warnings go to `notes`. */
export async function readTaskFile(
  workspace: Workspace,
  { flags }: Input,
  notes: Diagnostic[],
): Promise<SealedSpec | undefined> {
  const [typed, second] = flags.tasks ?? [];
  if (typed === undefined) return undefined;
  if (second !== undefined)
    fail('usage', '--tasks takes one file.', { fix: 'Join the lists, or run a loop for each.' });
  // Hosts complete a file's name after an @.
  const file = findFile(workspace, filled(typed, 'tasks').replace(/^@/, ''));
  const problems: Diagnostic[] = [];
  const found = readSpec(workspace, { bridge: CHECKLIST, name: file }, problems);
  if (problems.some(isError)) throw new Failure(problems);
  notes.push(...problems);
  if (found.tasks.length === 0) {
    const fix = isPrd(file)
      ? 'List them as in { "userStories": [{ "id": "US-1", "title": "Add the endpoint", "passes": false }] }.'
      : 'Write each task as a line such as "- [ ] Add the endpoint", outside code fences and comments.';
    fail('no-tasks', 'There are no tasks here, so there is nothing to work through.', { file, fix });
  }
  if (openTasks(found.tasks, false).length === 0) {
    fail('no-tasks', `Nothing is left to do, of ${count(found.tasks.length, 'task')}.`, {
      file,
      fix: `Add a task, or ${isPrd(file) ? 'set "passes" to false in' : 'untick'} one that must be done again.`,
    });
  }
  if (await openStore(workspace).isIgnored(file)) {
    fail('ignored-tasks', 'This file is ignored, so checkpoints would lack it and a rewind could not undo its ticks.', {
      file,
      fix: 'Take it out of .gitignore, or copy it to a place that is not ignored. It need not be committed.',
    });
  }
  return { ...found, withOptional: false };
}

function findFile(workspace: Workspace, name: string): string {
  const places = placesFor(workspace, name);
  const file = places.find((place) => place !== undefined && statOf(join(workspace.root, place)));
  if (file !== undefined) return file || '.';
  if (places[0] === undefined) {
    return fail('no-task-file', `"${name}" is outside the project, where SoloBot cannot follow its ticks.`, {
      fix: `Copy it into ${workspace.root}, and name the copy.`,
    });
  }
  return fail('no-task-file', 'There is no such file.', {
    file: places[0],
    fix: 'Give --tasks the path of a Markdown checklist or a prd.json, in quotes if it has spaces.',
  });
}
