import { error } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import { wordsOf } from '../plan/plan.ts';
import { readSpec, type SealedSpec, type Spec } from '../plan/specs/spec.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Finding } from './finding.ts';
import { UNLESS_THE_USER } from './plan-changes.ts';

/** Compares a spec's files with the sealed spec. Ticking and adding are free; removing and softening are not. */
export function compareSpec(workspace: Workspace, sealed: SealedSpec | null): Finding[] {
  if (!sealed) return [];
  const now = readSpec(workspace, sealed);
  if (now.tasks.length === 0) {
    return [
      changed(
        'The task list',
        'is gone, empty or unreadable',
        sealed.tasksFile,
        null,
        sealed.tasks.map(({ text }) => text).join('; '),
      ),
    ];
  }
  const [before, after] = [sealed.goal, wordsOf(now.goal?.text ?? '')];
  const reworded = before && !before.text.split('\n').every((line) => after.includes(wordsOf(line.replace(/…$/, ''))));
  return [
    ...(reworded ? [changed('The goal', 'was removed or reworded', before.file, null, before.text)] : []),
    ...changedTasks(sealed, now),
    ...changedRequirements(sealed, now),
  ];
}

function changed(what: string, how: string, file: string, line: number | null, original: string): Finding {
  const fix = `Put it back, word for word: ${oneLine(original, 1500)}\n${UNLESS_THE_USER}`;
  return { ...error('spec-changed', `${what} ${how}.`, { file, line, fix }), invariant: what };
}

function changedTasks({ tasks, tasksFile }: SealedSpec, now: Spec): Finding[] {
  const present = new Map(now.tasks.map((task) => [task.key, task]));
  return tasks.flatMap(({ key, text, details, optional, line }) => {
    const task = present.get(key);
    const what = `The task "${oneLine(text, 120)}"`;
    if (!task) return changed(what, 'was removed or reworded', tasksFile, line, text);
    if (task.optional && !optional) return changed(what, 'was made optional', tasksFile, task.line, `[ ] ${text}`);
    const kept = wordsOf(task.details.join(''));
    const lost = details.find((detail) => !kept.includes(wordsOf(detail)));
    return lost ? changed(what, 'has lost a detail', tasksFile, task.line, lost) : [];
  });
}

/** Even an added "unless that is hard" softens a requirement, so its words must stay exactly as they were. */
function changedRequirements({ requirements }: SealedSpec, now: Spec): Finding[] {
  const printOf = ({ file, context, text }: Spec['requirements'][number]) =>
    [file, wordsOf(context), wordsOf(text)].join('\0');
  const present = new Set(now.requirements.map(printOf));
  return requirements
    .filter((requirement) => !present.has(printOf(requirement)))
    .map(({ id, file, line, context, text }) =>
      changed(`The requirement "${id}"`, 'was removed or changed', file, line, `${context}\n${text}`),
    );
}
