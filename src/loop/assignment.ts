// What the model is told about the spec: the next task and its requirements, never the whole.
import { bullets, clip, lines, paragraphs, some } from '../diagnostics/text.ts';
import { rank } from '../memory/notes/search.ts';
import { namedBy, type Requirement } from '../plan/specs/requirements.ts';
import { type Spec, tallyOf } from '../plan/specs/spec.ts';
import { nextTask, openTasks, type SpecTask } from '../plan/specs/tasks.ts';
import type { Parked } from './spec-work.ts';

const MAX_REQUIREMENTS_TEXT = 6000;
const MAX_MATCHED = 3;

export interface Links {
  requirements: Requirement[];
  /** False where nothing was named, and these only share words with the task, as is usual in OpenSpec. */
  named: boolean;
}

export function linksOf({ tasks, requirements }: Spec, task: SpecTask): Links {
  const parent = tasks.find(({ key }) => key === task.parent);
  const named = [task, parent]
    .map((each) => (each ? namedBy(each, requirements) : []))
    .find((found) => found.length > 0);
  if (named) return { requirements: named, named: true };
  // In a spec that refers by number, a task with no reference means none.
  const numbered = requirements.filter(({ id }) => /\d$/.test(id));
  if (numbered.length > 0 && tasks.some((each) => namedBy(each, numbered).length > 0))
    return { requirements: [], named: true };
  const ranked = rank(
    requirements.map((each) => ({ ...each, key: each.id })),
    [task.text, ...task.details].join('\n'),
  );
  const near = ranked.filter(({ score }) => score >= (ranked[0]?.score ?? 0) / 2).slice(0, MAX_MATCHED);
  return { requirements: near.map(({ item }) => item), named: false };
}

export function assignmentText(spec: Spec, withOptional: boolean, parked: Parked[]): string {
  const { done, total } = tallyOf(spec);
  const task = nextTask(
    spec.tasks,
    withOptional,
    parked.map(({ key }) => key),
  );
  const more = spec.documents.length > 0 && `When you need more, read ${some(spec.documents, 12)}.`;
  if (!task) {
    const isOver = openTasks(spec.tasks, withOptional).length === 0;
    return lines(
      isOver && 'Every required task is ticked. Check the result against the requirements, and then promise.',
      more,
    );
  }
  const parent = spec.tasks.find(({ key }) => key === task.parent);
  return paragraphs(
    lines(
      `## Next task (${done} of ${total} done; ${spec.tasksFile}:${task.line})`,
      task.text,
      clip(task.details.join('\n'), 3000),
      (parent || task.heading) && `It is part of: ${parent?.text ?? task.heading}`,
    ),
    requirementsText(linksOf(spec, task)),
    bullets([
      'Do this task, tick its box (`[x]`) once it is really done, and stop: the next one follows. Tick a parent along with its last child.',
      'You may add tasks. Never remove, reword or soften a task or a requirement, and do not archive the spec.',
      'If this task needs the user, ask in `<blocked>…</blocked>`. It is then parked, and the others go on.',
      ...(withOptional
        ? []
        : spec.tasks.some(({ optional }) => optional)
          ? ['Skip the optional tasks, marked `[ ]*`.']
          : []),
      ...(parked.length > 0
        ? [
            `Parked until the user answers: ${some(
              parked.map(({ task }) => task),
              10,
            )}.`,
          ]
        : []),
    ]),
    more,
  );
}

function requirementsText({ requirements, named }: Links): string {
  if (requirements.length === 0) return '';
  const texts = requirements.map(({ context, text }, at) =>
    lines(context !== requirements[at - 1]?.context && context, text),
  );
  const title = named ? '## The requirements that it refers to' : '## The requirements closest to it in wording';
  return paragraphs(title, clip(paragraphs(...texts), MAX_REQUIREMENTS_TEXT));
}
