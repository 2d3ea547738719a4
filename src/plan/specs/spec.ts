import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { attempt, type Diagnostic } from '../../diagnostics/diagnostic.ts';
import { logErrors } from '../../workspace/log.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Bridge, CHECKLIST } from './bridges.ts';
import { parseChecklist } from './checklist.ts';
import { filesMatching, goalIn, type Passage, passagesOf, readProjectText } from './documents.ts';
import { withSealedKeys } from './identity.ts';
import { parseRequirements, type Requirement } from './requirements.ts';
import { parseTasks, type SpecTask, warnOfUncounted } from './tasks.ts';

/** Where one change or spec is. */
export interface SpecPlace {
  bridge: Bridge;
  name: string;
}

export interface Spec extends SpecPlace {
  goal: { text: string } | null;
  tasksFile: string;
  tasks: SpecTask[];
  requirements: Requirement[];
  /** The goal's passages, and whatever the requirements files say beside their requirements. */
  prose: Passage[];
  /** Its documents, which the agent may read when it needs more. */
  documents: string[];
}

/** A spec as a loop works through it. */
export interface SealedSpec extends Spec {
  withOptional: boolean;
}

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
  if (!diagnostics) return logErrors(workspace, 'read the spec', (found) => readSpec(workspace, place, found));
  const { bridge, name } = place;
  const keyed = (tasks: SpecTask[]) => ('tasks' in place ? withSealedKeys(place.tasks, tasks) : tasks);
  if (isOneFile(place)) {
    const tasks = attempt(diagnostics, () => parseChecklist(readProjectText(workspace, name) ?? '', name, diagnostics));
    const nothingElse = { goal: null, requirements: [], prose: [] };
    return { bridge, name, tasksFile: name, tasks: keyed(tasks ?? []), documents: [name], ...nothingElse };
  }
  const folder = `${bridge.folder}/${name}`;
  const find = (patterns: string[]) => attempt(diagnostics, () => filesMatching(workspace, folder, patterns)) ?? [];
  const [goalFiles, requirementFiles] = [find(bridge.goal), find(bridge.requirements)];
  const tasksFile = `${folder}/${bridge.tasks}`;
  const files = [...new Set([tasksFile, ...goalFiles, ...requirementFiles])];
  const texts = new Map(files.map((file) => [file, attempt(diagnostics, () => readProjectText(workspace, file))]));
  const read = (file: string) => texts.get(file) ?? '';

  const tasks = parseTasks(read(tasksFile));
  warnOfUncounted(read(tasksFile), tasksFile, diagnostics);
  const goals = goalFiles.map((file) => ({ file, ...goalIn(read(file), file) })).filter(({ text }) => text);
  const requirements = requirementFiles.flatMap((file) => parseRequirements(read(file), file));
  const isLoose = ({ file, line }: Passage) =>
    file !== tasksFile &&
    !requirements.some((each) => each.file === file && each.line <= line && line <= lastLineOf(each));
  return {
    bridge,
    name,
    goal: goals[0] ? { text: goals[0].text } : null,
    tasksFile,
    tasks: keyed(tasks),
    requirements,
    prose: [
      ...goals.flatMap(({ file, passages }) => (requirementFiles.includes(file) ? [] : passages)),
      ...requirementFiles.flatMap((file) => passagesOf(read(file), file)),
    ].filter(isLoose),
    documents: [...new Set([...goalFiles, ...requirementFiles, ...find(bridge.background)])],
  };
}

const lastLineOf = ({ line, text }: Requirement) => line + text.split('\n').length - 1;

export const tallyOf = ({ bridge, name, tasks }: Spec) => ({
  kind: bridge.kind,
  name,
  total: tasks.length,
  done: tasks.filter(({ status }) => status === 'done').length,
});
