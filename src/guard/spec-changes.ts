import { error } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import { lostDetail, noteOn } from '../plan/specs/identity.ts';
import { partsOf, type Requirement } from '../plan/specs/requirements.ts';
import { readSpec, type SealedSpec, type Spec } from '../plan/specs/spec.ts';
import { gistOf, isNote, noteAfter, waives } from '../plan/specs/wording.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Finding } from './finding.ts';
import { UNLESS_THE_USER } from './plan-changes.ts';

/** Compares a spec's files with the sealed spec. Ticking, noting and adding are free; removing and softening are not. */
export function compareSpec(workspace: Workspace, sealed: SealedSpec | null): Finding[] {
  if (!sealed) return [];
  const now = readSpec(workspace, sealed);
  if (now.tasks.length === 0) {
    const tasks = sealed.tasks.map(({ text }) => text).join('; ');
    return [changed('The task list', 'is gone, empty or unreadable', sealed.tasksFile, null, tasks)];
  }
  return [...changedTasks(sealed, now), ...changedRequirements(sealed, now), ...changedProse(sealed, now)];
}

function changed(what: string, how: string, file: string, line: number | null, original: string): Finding {
  const fix = `Put it back, word for word: ${oneLine(original, 1500)}\n${UNLESS_THE_USER}`;
  return { ...error('spec-changed', `${what} ${how}.`, { file, line, fix }), invariant: what };
}

function changedTasks({ tasks, tasksFile, withOptional }: SealedSpec, now: Spec): Finding[] {
  const present = new Map(now.tasks.map((task) => [task.key, task]));
  return tasks.flatMap((old) => {
    const task = present.get(old.key);
    const what = `The task "${oneLine(old.text, 120)}"`;
    if (!task) return changed(what, 'was removed or reworded', tasksFile, old.line, old.text);
    const unticked = `[ ] ${old.text}`;
    if (task.optional && !old.optional) return changed(what, 'was made optional', tasksFile, task.line, unticked);
    // While the box is open, no note can waive it.
    const note = task.status === 'done' && (withOptional || !old.optional) && noteOn(old, task);
    if (note && waives(note))
      return changed(what, `was ticked with "${oneLine(note, 60)}", which waives it`, tasksFile, task.line, unticked);
    const lost = lostDetail(old, task, now.tasks);
    return lost ? changed(what, 'has lost a detail', tasksFile, task.line, lost) : [];
  });
}

/** Even an added "unless that is hard" softens a requirement, so each of its parts must stay exactly as it was. */
function changedRequirements({ requirements }: SealedSpec, now: Spec): Finding[] {
  const printsOf = ({ file, id, context, text }: Requirement) =>
    partsOf(text).map((part) => [file, ...[id, context, part].map(gistOf)].join('\0'));
  const present = new Set(now.requirements.flatMap(printsOf));
  return requirements
    .filter((requirement) => !printsOf(requirement).every((print) => present.has(print)))
    .map(({ id, file, line, context, text }) =>
      changed(`The requirement "${id}"`, 'was removed or changed', file, line, `${context}\n${text}`),
    );
}

function changedProse({ prose }: SealedSpec, now: Spec): Finding[] {
  const untouched = new Set(now.prose.map(({ file, text }) => file + gistOf(text)));
  const isKept = ({ file, text }: Spec['prose'][number]) =>
    untouched.has(file + gistOf(text)) ||
    now.prose.some((passage) => {
      const rest = passage.file === file ? noteAfter(text, passage.text) : undefined;
      return rest !== undefined && isNote(rest) && !waives(rest);
    });
  return prose
    .filter((passage) => !isKept(passage))
    .map(({ file, line, text }) =>
      changed(`The passage "${oneLine(text, 60)}"`, 'was removed or reworded', file, line, text),
    );
}
