import { readSpec, type Spec } from '../plan/specs/spec.ts';
import { isGroup } from '../plan/specs/tasks.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Loop, Step } from './state.ts';
import { linksIn } from './tasks.ts';

export interface TracedTask {
  text: string;
  done: boolean;
  optional: boolean;
  /** In which it was ticked; null if it is open, or the loop's agent did not tick it. */
  iteration: number | null;
  /** It was ticked in an iteration that changed nothing else. */
  tickedWithoutWork: boolean;
}

export interface Trace {
  tasks: TracedTask[];
  /** `tasks` are indexes into the list above. `named` is false where the link is only by wording. */
  requirements: { id: string; file: string; tasks: { index: number; named: boolean }[] }[];
}

/** From requirements to tasks to iterations. */
export function traceOf(spec: Spec, steps: Step[]): Trace {
  const ticks = new Map<string, { iteration: number; bare: boolean }>();
  for (const { event, loop } of steps) {
    if (event.type !== 'iteration' || !event.ticks) continue;
    for (const key of event.ticks.keys) ticks.set(key, { iteration: loop.iteration, bare: event.ticks.bare });
  }
  const links = spec.tasks.map(linksIn(spec));
  return {
    tasks: spec.tasks.map((task) => {
      const { key, text, status, optional } = task;
      const tick = status === 'done' ? ticks.get(key) : undefined;
      return {
        text,
        done: status === 'done',
        optional,
        iteration: tick?.iteration ?? null,
        tickedWithoutWork: !isGroup(task, spec.tasks) && (tick?.bare ?? false),
      };
    }),
    requirements: spec.requirements.map((requirement) => ({
      id: requirement.id,
      file: requirement.file,
      tasks: links.flatMap(({ named, near }, index) =>
        [...named, ...near].includes(requirement) ? { index, named: named.includes(requirement) } : [],
      ),
    })),
  };
}

/** Once a spec is archived, the sealed copy and the journal still tell its story. */
export function specNow(workspace: Workspace, sealed: Spec, loop: Loop | undefined): Spec {
  const now = readSpec(workspace, sealed);
  if (now.tasks.length > 0) return now;
  return {
    ...sealed,
    tasks: sealed.tasks.map((task) => (loop?.spec?.done.includes(task.key) ? { ...task, status: 'done' } : task)),
  };
}
