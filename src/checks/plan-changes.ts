// Finds what was removed or reworded in the plan and the spec since they were sealed.

import { type Diagnostic, error, isError, warning } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import type { Item } from '../plan/parse.ts';
import { identityOf, type Plan, type PlanFiles, parsePlan, readPlanFiles, titleOf, wordsOf } from '../plan/plan.ts';
import { readProjectText } from '../plan/specs/documents.ts';
import { lostDetail, noteOn } from '../plan/specs/identity.ts';
import { partsOf, type Requirement } from '../plan/specs/requirements.ts';
import { fileOf, readSpec, type SealedSpec, type Spec, taskFilesOf } from '../plan/specs/spec.ts';
import { excuses, gistOf, isNote, noteAfter, type SpecTask, waives, withoutStruckOut } from '../plan/specs/tasks.ts';
import { logFailure } from '../workspace/log.ts';
import { displayPath, PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Finding, TASK_LIST } from './finding.ts';

export interface PlanChanges {
  findings: Finding[];
  /** The sealed plan, with the ticks that the files have now. */
  ticked: Plan;
  /** Bullets that the seal lacks. Their checks only warn, and their commands never run. */
  added: Item[];
  /** The findings that are errors, each with the way to allow it. */
  edits: Edit<Plan>[];
}

/** One edit to sealed text. */
export interface Edit<Sealed> {
  finding: Finding;
  /** The sealed copy with this edit, and no other. */
  accept(sealed: Sealed): Sealed;
}

/** What took the place of `old`: where as many parts are new as are lost, they are taken as rewordings, in order. */
const successorOf = <Part>(old: Part, lost: Part[], fresh: Part[]): Part | undefined =>
  lost.length === fresh.length ? fresh[lost.indexOf(old)] : undefined;

const replaced = <Part>(parts: Part[], old: Part, next: Part | undefined): Part[] =>
  parts.flatMap((part) => (part === old ? (next ?? []) : part));

const UNLESS_THE_USER =
  'If the user made this change, leave it and say so in <blocked>: they can accept it with `amend`.';

/** Compares the plan's files with the sealed plan. Ticking and adding are free; removing and rewording are not. */
export function comparePlan(workspace: Workspace, sealed: Plan, files?: PlanFiles): PlanChanges {
  const problems: Diagnostic[] = [];
  const now = parsePlan(workspace, files ?? readPlanFiles(workspace, problems), problems);
  const present = new Map(now.items.map((item) => [identityOf(item), item]));
  const known = new Set(sealed.items.map(identityOf));
  const added = now.items.filter((item) => !known.has(identityOf(item)));
  const edits: Edit<Plan>[] = [];
  const inSummary = ({ section }: Item) => section === 'summary';

  if (!wordsOf(now.summary).includes(wordsOf(sealed.summary))) {
    const details = { file: PROJECT_FILES.goal, fix: `Put it back as the anchor shows it. ${UNLESS_THE_USER}` };
    edits.push({
      finding: { ...error('plan-changed', 'The Summary was removed or reworded.', details), invariant: 'Summary' },
      accept: ({ items }) => ({
        summary: now.summary,
        items: [...now.items.filter(inSummary), ...items.filter((item) => !inSummary(item))],
      }),
    });
  }
  // A check in the Summary is covered by the Summary's own comparison, and the agent's lines by `loop/draft.ts`.
  const lost = sealed.items.filter(
    (item) =>
      !item.policy &&
      !item.amendment &&
      !item.drafted &&
      !item.rule &&
      !inSummary(item) &&
      !present.has(identityOf(item)),
  );
  for (const item of lost) {
    const message = `"${oneLine(item.text, 200)}" was removed, moved or reworded.`;
    const fix = `Put it back${item.heading && ` under "${item.heading}"`}, word for word. ${UNLESS_THE_USER}`;
    const isBeside = ({ file, heading }: Item) => file === item.file && heading === item.heading;
    const successor = () =>
      added.find(({ text }) => wordsOf(text) === wordsOf(item.text)) ??
      successorOf(item, lost.filter(isBeside), added.filter(isBeside));
    edits.push({
      finding: { ...error('plan-changed', message, { ...item, fix }), invariant: titleOf(item) },
      accept: (plan) => ({ ...plan, items: replaced(plan.items, item, successor()) }),
    });
  }
  const findings = edits.map(({ finding }) => finding);
  for (const { message, file, ...rest } of problems.filter(isError)) {
    const details = { ...rest, file: file && displayPath(workspace, file) };
    findings.push({ ...warning('plan-unreadable', message, details), invariant: null });
  }

  const items = sealed.items.map((item) => ({ ...item, ticked: present.get(identityOf(item))?.ticked ?? null }));
  return { findings, ticked: { ...sealed, items }, added, edits };
}

/** Compares a spec's files with the sealed spec. Ticking, noting and adding are free; removing and softening are not. */
export const compareSpec = (workspace: Workspace, sealed: SealedSpec | null): Finding[] =>
  specEdits(workspace, sealed).map(({ finding }) => finding);

export function specEdits(workspace: Workspace, sealed: SealedSpec | null): Edit<SealedSpec>[] {
  if (!sealed) return [];
  const now = readSpec(workspace, sealed);
  if (now.tasks.length === 0) {
    const tasks = sealed.tasks.map(({ text }) => text).join('; ');
    return [
      {
        finding: changed(TASK_LIST, 'is gone, empty or unreadable', sealed.tasksFile, null, tasks),
        accept: (spec) => spec,
      },
    ];
  }
  return [...changedTasks(sealed, now), ...changedRequirements(sealed, now), ...changedProse(workspace, sealed, now)];
}

function changed(what: string, how: string, file: string, line: number | null, original: string): Finding {
  const fix = `Put it back, word for word: ${oneLine(original, 1500)}\n${UNLESS_THE_USER}`;
  return { ...error('spec-changed', `${what} ${how}.`, { file, line, fix }), invariant: what };
}

function changedTasks(sealed: SealedSpec, now: Spec): Edit<SealedSpec>[] {
  const { tasks, withOptional } = sealed;
  const present = new Map(now.tasks.map((task) => [task.key, task]));
  const excuseBelow = (old: SpecTask, task: SpecTask) => {
    const file = fileOf(now, task);
    const end = now.tasks.find((next) => fileOf(now, next) === file && next.line > task.line)?.line ?? Infinity;
    const loose = now.prose.filter((each) => each.file === file && task.line < each.line && each.line < end);
    const isNew = (line: string) =>
      !gistOf([...old.details, ...sealed.prose.map(({ text }) => text)].join('\n')).includes(gistOf(line));
    return [...task.details, ...loose.map(({ text }) => text)].find((line) => excuses(line) && isNew(line));
  };
  const findingOn = (old: SpecTask) => {
    const task = present.get(old.key);
    const tasksFile = task ? fileOf(now, task) : fileOf(sealed, old);
    const what = `The task "${oneLine(old.text, 120)}"`;
    if (!task) return changed(what, 'was removed or reworded', tasksFile, old.line, old.text);
    const unticked = `[ ] ${old.text}`;
    if (task.optional && !old.optional) return changed(what, 'was made optional', tasksFile, task.line, unticked);
    // While the box is open, no note can waive it.
    const isTicked = task.status === 'done' && (withOptional || !old.optional);
    const beside = isTicked && noteOn(old, task);
    const note = beside && waives(beside) ? beside : isTicked && old.status !== 'done' && excuseBelow(old, task);
    if (note)
      return changed(what, `was ticked with "${oneLine(note, 60)}", which waives it`, tasksFile, task.line, unticked);
    const lost = lostDetail(old, task, now.tasks);
    return lost ? changed(what, 'has lost a detail', tasksFile, task.line, lost) : undefined;
  };
  const successor = (old: SpecTask) => {
    const lost = tasks.filter(({ key }) => !present.has(key));
    const fresh = now.tasks.filter(({ key }) => !tasks.some((task) => task.key === key));
    return present.get(old.key) ?? successorOf(old, lost, fresh);
  };
  return tasks.flatMap((old) => {
    const finding = findingOn(old);
    return finding
      ? { finding, accept: (spec) => ({ ...spec, tasks: replaced(spec.tasks, old, successor(old)) }) }
      : [];
  });
}

/** Even an added "unless that is hard" softens a requirement, so each of its parts must stay exactly as it was. */
function changedRequirements({ requirements }: SealedSpec, now: Spec): Edit<SealedSpec>[] {
  const keysOf = ({ file, id, context, text }: Requirement) =>
    partsOf(text).map((part) => [file, ...[id, context, part].map(gistOf)].join('\0'));
  const present = new Set(now.requirements.flatMap(keysOf));
  return requirements
    .filter((requirement) => !keysOf(requirement).every((key) => present.has(key)))
    .map((old) => {
      const { id, file, line, context, text } = old;
      const successor = now.requirements.find((each) => each.id === id && each.file === file);
      return {
        finding: changed(`The requirement "${id}"`, 'was removed or changed', file, line, `${context}\n${text}`),
        accept: (spec) => ({ ...spec, requirements: replaced(spec.requirements, old, successor) }),
      };
    });
}

function changedProse(workspace: Workspace, sealed: SealedSpec, now: Spec): Edit<SealedSpec>[] {
  const { prose } = sealed;
  // A line of a task file may move with its task, be wrapped anew or become a box.
  const taskFiles = taskFilesOf(sealed);
  const lists = taskFilesOf(now).map(
    (file) => logFailure(workspace, 'read the spec', () => readProjectText(workspace, file)) ?? '',
  );
  const listed = lists.map((text) => gistOf(withoutStruckOut(text))).join('\0');
  const untouched = new Set(now.prose.map(({ file, text }) => file + gistOf(text)));
  const isKept = ({ file, text }: Spec['prose'][number]) =>
    untouched.has(file + gistOf(text)) ||
    (taskFiles.includes(file) && listed.includes(gistOf(withoutStruckOut(text)))) ||
    now.prose.some((passage) => {
      const rest = passage.file === file ? noteAfter(text, passage.text) : undefined;
      return rest !== undefined && isNote(rest) && !waives(rest);
    });
  const lost = prose.filter((passage) => !isKept(passage));
  return lost.map((old) => {
    const { file, line, text } = old;
    const successor = () => {
      const known = new Set(prose.filter((each) => each.file === file).map((each) => gistOf(each.text)));
      const fresh = now.prose.filter((each) => each.file === file && !known.has(gistOf(each.text)));
      return successorOf(
        old,
        lost.filter((each) => each.file === file),
        fresh,
      );
    };
    return {
      finding: changed(`The passage "${oneLine(text, 60)}"`, 'was removed or reworded', file, line, text),
      accept: (spec) => ({ ...spec, prose: replaced(spec.prose, old, successor()) }),
    };
  });
}
