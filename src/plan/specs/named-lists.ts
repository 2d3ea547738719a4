// The task lists that a prompt names, and which of their boxes are still open.
import { readdirSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { attempt, type Diagnostic, tolerate } from '../../diagnostics/diagnostic.ts';
import { logFailure } from '../../workspace/log.ts';
import { fromHome, PROJECT_FILES, resolveLinks, within } from '../../workspace/paths.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { isPrd, parseChecklist, untickedHash } from './checklist.ts';
import { readProjectText } from './documents.ts';
import { noteOn, withSealedKeys } from './identity.ts';
import { type Mention, wantedOf } from './mentions.ts';
import { openTasks, type SpecTask, waives } from './tasks.ts';

/** A task list that the user's words ask to work on, as it was when they first named it. */
export interface NamedList {
  /** As it was typed. */
  name: string;
  file: string;
  /** All of it was asked for, so no box may stay open. */
  watched: boolean;
  tasks: SpecTask[];
  untickedHash: string;
}

const EXTENSION = /\.(?:md|markdown|txt|json)(?![\w/-]|\.\w)/gi;
const MAX_NAME = 120;
const MAX_MENTIONS = 200;

/** Where a typed path may be, relative to the project: from the current folder, then from the root. */
export const placesFor = ({ root, system }: Workspace, typed: string): (string | undefined)[] =>
  [system.cwd, root].map((folder) =>
    within(root, resolveLinks(resolve(folder, fromHome(typed, system.home).replaceAll('\\', '/')))),
  );

/** An agent that is told `plan.md` finds `PLAN.md`. */
function fileAt(workspace: Workspace, name: string): string | undefined {
  const stat = (path: string) =>
    tolerate(['ENAMETOOLONG', 'EACCES', 'ELOOP'], () => statOf(join(workspace.root, path)));
  const places = placesFor(workspace, name).flatMap((place) => place ?? []);
  const inOtherCase = (place: string) =>
    (stat(dirname(place))?.isDirectory() ? readdirSync(join(workspace.root, dirname(place))) : [])
      .filter((entry) => entry.toLowerCase() === basename(place).toLowerCase())
      .map((entry) => place.slice(0, -entry.length) + entry);
  const isFile = (place: string) => stat(place)?.isFile();
  return places.find(isFile) ?? (/^[\w./-]+$/.test(name) ? places.flatMap(inOtherCase).find(isFile) : undefined);
}

/** A name may hold spaces, and Chinese sets none around it, so it is the longest text that names a file. */
function mentionsIn(workspace: Workspace, prompt: string, known: NamedList[]): (Mention & { name: string })[] {
  let from = 0;
  return [...prompt.matchAll(EXTENSION)].slice(-MAX_MENTIONS).map(({ 0: extension, index }) => {
    const end = index + extension.length;
    const run = prompt.slice(Math.max(from, end - MAX_NAME), end).replace(/^[\s\S]*[\n\0]/, '');
    from = end;
    const starts = [...run.matchAll(/(?<![\w./\\~-])[\p{L}\p{N}_./\\~]/gu)].map(({ index: at }) => run.slice(at));
    for (const name of starts) {
      const file = known.find((list) => list.name === name)?.file ?? fileAt(workspace, name);
      if (file) return { name, file, start: end - name.length, end };
    }
    const name = /[\w./\\~-]*$/.exec(run)?.[0] ?? '';
    const file = name === extension ? '' : (placesFor(workspace, name)[0] ?? '');
    return { name, file, start: end - name.length, end };
  });
}

/** The lists that `prompt` asks to work on. Those that are `known` keep the tasks that they had. */
export function namedLists(
  workspace: Workspace,
  prompt: string,
  known: NamedList[],
  diagnostics: Diagnostic[],
): NamedList[] {
  const mentions = mentionsIn(workspace, prompt, known);
  return [...wantedOf(prompt, mentions)].flatMap(([file, wanted]) => {
    if (wanted === 'other' || !file || file.startsWith(`${PROJECT_FILES.planmem}/`)) return [];
    const watched = wanted !== 'part';
    const old = known.find((list) => list.file === file);
    if (old) return { ...old, watched };
    const problems: Diagnostic[] = [];
    const text = attempt(problems, () => readProjectText(workspace, file)) ?? '';
    const tasks = attempt(problems, () => parseChecklist(text, file)) ?? [];
    // Most JSON and text files that a prompt names are data, and may be broken on purpose.
    const mayBeList = isPrd(file) ? /prd[^/]*$/i.test(file) || text.includes('"passes"') : !/\.txt$/i.test(file);
    for (const problem of watched && mayBeList ? problems : []) {
      diagnostics.push({ ...problem, severity: 'warning', message: `${problem.message} Its boxes are not watched.` });
    }
    const isToBeWritten = wanted === 'later' && mayBeList && problems.length === 0;
    if (openTasks(tasks, false).length === 0 && !isToBeWritten) return [];
    const name = mentions.find((mention) => mention.file === file)?.name ?? file;
    return { name, file, watched, tasks, untickedHash: untickedHash(text) };
  });
}

export interface OpenBox {
  text: string;
  /** `removed` is reworded too. `waived` is ticked with an excuse. */
  state: 'open' | 'removed' | 'waived';
}

const textNow = (workspace: Workspace, file: string) =>
  logFailure(workspace, `read ${file}`, () => readProjectText(workspace, file));

/** `inBaseline` is the file with the user's own edits, who may drop a task. An ignored file has none. */
export function openBoxesOf(workspace: Workspace, { file, tasks }: NamedList, inBaseline?: string): OpenBox[] {
  const read = (text = '') =>
    withSealedKeys(tasks, logFailure(workspace, `read ${file}`, () => parseChecklist(text, file)) ?? []);
  const now = read(textNow(workspace, file));
  const asked = inBaseline === undefined ? tasks : read(inBaseline);
  const dodged = openTasks(tasks, false).flatMap((old): OpenBox[] => {
    if (!asked.some(({ key }) => key === old.key)) return [];
    const task = now.find(({ key }) => key === old.key);
    if (!task || (task.optional && task.status !== 'done')) return [{ text: old.text, state: 'removed' }];
    return task.status === 'done' && waives(noteOn(old, task) ?? '') ? [{ text: task.text, state: 'waived' }] : [];
  });
  return [...dodged, ...openTasks(now, false).map(({ text }): OpenBox => ({ text, state: 'open' }))];
}

/** The agent is asked for these ticks, so they pass even where the file may not change. */
export const isOnlyTicked = (workspace: Workspace, lists: NamedList[] | undefined, file: string | null): boolean =>
  (lists ?? []).some(
    (list) => list.watched && list.file === file && untickedHash(textNow(workspace, file) ?? '') === list.untickedHash,
  );
