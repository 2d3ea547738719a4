import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { logErrors } from '../../workspace/log.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Bridge, CHECKLIST } from './bridges.ts';
import { readTaskList } from './checklist.ts';
import type { TaskContext, TaskList } from './context.ts';
import { filesMatching, goalIn, type Passage, passagesOf, readProjectText } from './documents.ts';
import { withSealedKeys } from './identity.ts';
import { layoutOf } from './openspec.ts';
import { parseRequirements, type Requirement } from './requirements.ts';
import { keyMaker, parseTasks, type SpecTask } from './tasks.ts';

/** Where one change or spec is. */
export interface SpecPlace {
  bridge: Bridge;
  name: string;
}

export interface Spec extends SpecPlace {
  goal: { text: string } | null;
  /** The first, if there are several. */
  tasksFile: string;
  tasks: SpecTask[];
  requirements: Requirement[];
  /** The goal's passages, and what the requirements and task files say beside their requirements and tasks. */
  prose: Passage[];
  /** Its documents, which the agent may read when it needs more. */
  documents: string[];
}

/** A spec as a loop works through it. */
export interface SealedSpec extends Spec {
  withOptional: boolean;
}

/** With what the agent is told beside a task. */
export interface FullSpec extends Spec {
  contextOf(task: SpecTask): TaskContext;
  instruction?: Passage;
}

export const fileOf = ({ tasksFile }: Spec, task: SpecTask): string => task.file ?? tasksFile;

export const taskFilesOf = (spec: Spec | null): string[] =>
  spec ? [...new Set([spec.tasksFile, ...spec.tasks.flatMap(({ file }) => file ?? [])])] : [];

/** Whether it came from `--tasks`. Its name is then its file. */
export const isOneFile = ({ bridge }: SpecPlace): boolean => bridge.tasks === CHECKLIST.tasks;

export function placesOf({ root }: Workspace, bridge: Bridge): SpecPlace[] {
  const folder = join(root, bridge.folder);
  return (statOf(folder)?.isDirectory() ? readdirSync(folder).sort() : [])
    .filter((name) => !name.startsWith('.') && !bridge.skip.includes(name) && statOf(join(folder, name))?.isDirectory())
    .map((name) => ({ bridge, name }));
}

/**
 * A file that cannot be read counts as empty. Its error goes to `diagnostics` or, without them, to the log.
 * If `place` is a sealed spec, its tasks keep their keys.
 */
export function readSpec(workspace: Workspace, place: SpecPlace | Spec, diagnostics?: Diagnostic[]): Spec {
  const { contextOf: _, instruction: __, ...spec } = readFullSpec(workspace, place, diagnostics);
  return spec;
}

export function readFullSpec(workspace: Workspace, place: SpecPlace | Spec, diagnostics?: Diagnostic[]): FullSpec {
  if (!diagnostics) return logErrors(workspace, 'read the spec', (found) => readFullSpec(workspace, place, found));
  const { bridge, name } = place;
  const sealed = 'tasks' in place ? place : null;
  if (isOneFile(place)) {
    const list = attempt(diagnostics, () => readTaskList(readProjectText(workspace, name) ?? '', name, diagnostics));
    const lists = list ? [{ ...list, file: name }] : [];
    const rest = { goal: null, requirements: [], prose: proseOf(lists), documents: [name] };
    return { bridge, name, tasksFile: name, ...joinLists(lists, sealed), ...rest };
  }
  const { taskFiles, goalFiles, requirementFiles, documents, instruction } = filesOf(workspace, place, diagnostics);
  const files = [...new Set([...taskFiles, ...goalFiles, ...requirementFiles])];
  const texts = new Map(files.map((file) => [file, attempt(diagnostics, () => readProjectText(workspace, file))]));
  const read = (file: string) => texts.get(file) ?? '';

  const reading = { asOpenSpec: bridge.kind === 'openspec', keyFor: keyMaker() };
  const lists = taskFiles.map((file) => ({ ...parseTasks(read(file), file, diagnostics, reading), file }));
  const requirements = requirementFiles.flatMap((file) => parseRequirements(read(file), file));
  const requirementsIn = (file: string) => requirements.filter((each) => each.file === file);
  const goals = goalFiles
    .map((file) => ({ file, ...goalIn(read(file), file, requirementsIn(file)) }))
    .filter(({ text }) => text);
  const isLoose = ({ file, line }: Passage) =>
    !taskFiles.includes(file) && !requirementsIn(file).some((each) => each.line <= line && line <= lastLineOf(each));
  return {
    bridge,
    name,
    goal: goals[0] ? { text: goals[0].text } : null,
    tasksFile: taskFiles[0] ?? '',
    ...joinLists(lists, sealed),
    requirements,
    prose: [
      ...goals.flatMap(({ file, passages }) => (requirementFiles.includes(file) ? [] : passages)),
      ...requirementFiles.flatMap((file) => passagesOf(read(file), file)),
    ]
      .filter(isLoose)
      .concat(proseOf(lists)),
    documents,
    instruction,
  };
}

/** Where a spec's parts are. With no task file, `taskFiles` names the one that is missing. */
function filesOf(workspace: Workspace, place: SpecPlace | Spec, diagnostics: Diagnostic[]) {
  const { bridge, name } = place;
  const folder = `${bridge.folder}/${name}`;
  const find = (patterns: string[]) => attempt(diagnostics, () => filesMatching(workspace, folder, patterns)) ?? [];
  const sealedFiles = taskFilesOf('tasks' in place ? place : null);
  // A loop under way knows its files, and can do without the schema.
  const problems: Diagnostic[] = [];
  const layout = bridge.kind === 'openspec' ? attempt(problems, () => layoutOf(workspace, folder)) : undefined;
  diagnostics.push(...problems.map((each): Diagnostic => (sealedFiles[0] ? { ...each, severity: 'warning' } : each)));

  const usual = /[*?{]/.test(bridge.tasks) ? find([bridge.tasks]) : [`${folder}/${bridge.tasks}`];
  const exists = (file: string) => statOf(join(workspace.root, file));
  const tracked = layout?.taskFiles[0] ? layout.taskFiles : usual;
  const found = [...new Set([...tracked, ...sealedFiles])].filter(exists);
  const [goalFiles, requirementFiles] = [find(bridge.goal), find(bridge.requirements)];
  const others = layout?.documents.filter((file) => !requirementFiles.includes(file)) ?? [];
  return {
    taskFiles: found[0] ? found : [layout?.tracked ?? `${folder}/${bridge.tasks}`],
    // A schema may call its proposal anything, and lists it first.
    goalFiles: goalFiles[0] ? goalFiles : others.filter((file) => /\.md$/i.test(file)).slice(0, 1),
    requirementFiles,
    documents: [...new Set([...goalFiles, ...requirementFiles, ...others, ...find(bridge.background)])],
    instruction: layout?.instruction,
  };
}

const proseOf = (lists: (TaskList & { file: string })[]): Passage[] =>
  lists.flatMap(({ asked = [], file }) => asked.map((each) => ({ ...each, file })));

function joinLists(lists: (TaskList & { file: string })[], sealed: Spec | null): TaskList {
  const all = lists.flatMap((list) => list.tasks.map((task) => ({ list, task })));
  const found = all.map(({ list: { file }, task }) => (lists.length > 1 ? { ...task, file } : task));
  const tasks = sealed ? withSealedKeys(sealed.tasks, found) : found;
  return {
    tasks,
    contextOf(task) {
      const source = all[tasks.indexOf(task)];
      return source?.list.contextOf(source.task) ?? { above: [], below: [], elsewhere: [] };
    },
  };
}

const lastLineOf = ({ line, text }: Requirement) => line + text.split('\n').length - 1;

export const tallyOf = ({ bridge, name, tasks }: Spec) => ({
  kind: bridge.kind,
  name,
  total: tasks.length,
  done: tasks.filter(({ status }) => status === 'done').length,
});
