// Matches the tasks in the file to the sealed ones, after ticks, notes, moves and renumbering.
import { digest } from '../../workspace/read.ts';
import { gistOf, isNote, noteAfter, type SpecTask, unnumbered, withoutStruckOut } from './tasks.ts';

const bodyOf = ({ text, details }: SpecTask) => [unnumbered(text), ...details].join('\n');

/** What was written after a sealed task's own words. Undefined if `task` does not start with them. */
export function noteOn(sealed: SpecTask, task: SpecTask): string | undefined {
  const rest = noteAfter(unnumbered(sealed.text), bodyOf(task));
  if (rest === undefined) return undefined;
  // A formatter may have pulled up the task's second line.
  if (gistOf(sealed.details.join('\n')).startsWith(gistOf(rest))) return '';
  return isNote(rest) ? rest : undefined;
}

/** A detail that has become a subtask is still there. */
export function lostDetail(sealed: SpecTask, task: SpecTask, tasks: SpecTask[]): string | undefined {
  const family = [task, ...tasks.filter(({ parent }) => parent === task.key)];
  const kept = gistOf(withoutStruckOut(family.map(bodyOf).join('\n')));
  const asked = withoutStruckOut(sealed.details.join('\n')).split('\n');
  return asked.find((detail) => !kept.includes(gistOf(detail)));
}

/** Gives each task the key that it was sealed with. Of several that read alike, the closest pair up first. */
export function withSealedKeys(sealed: SpecTask[], tasks: SpecTask[]): SpecTask[] {
  const wordingOf = (task: SpecTask) => [task.key, task.heading, task.text, ...task.details].join('\n');
  const sealedWordings = new Set(sealed.map(wordingOf));
  // Most are untouched, and need no search.
  const keys = new Map(tasks.filter((task) => sealedWordings.has(wordingOf(task))).map(({ key }) => [key, key]));
  const taken = new Set(keys.values());
  const edited = tasks.filter(({ key }) => !keys.has(key)).map((task) => ({ task, gist: gistOf(bodyOf(task)) }));
  const pairs = sealed
    .filter(({ key }) => !taken.has(key))
    .flatMap((old) => {
      const start = gistOf(unnumbered(old.text)).slice(0, -1);
      return edited.flatMap(({ task, gist }) => {
        const note = gist.startsWith(start) ? noteOn(old, task) : undefined;
        if (note === undefined) return [];
        const alike = [!lostDetail(old, task, tasks), old.number === task.number, old.heading === task.heading, !note];
        return { old, task, score: alike.reduce((score, is) => score * 2 + Number(is), 0) };
      });
    });
  for (const { old, task } of pairs.sort((a, b) => b.score - a.score)) {
    if (keys.has(task.key) || taken.has(old.key)) continue;
    keys.set(task.key, old.key);
    taken.add(old.key);
  }
  const sealedKeys = new Set(sealed.map(({ key }) => key));
  const unused = (key: string): string => (sealedKeys.has(key) ? unused(digest(key).slice(0, 8)) : key);
  const keyOf = (key: string) => keys.get(key) ?? unused(key);
  return tasks.map((task) => ({ ...task, key: keyOf(task.key), parent: task.parent && keyOf(task.parent) }));
}
