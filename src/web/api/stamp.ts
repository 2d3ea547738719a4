// Tells a page at rest that what it shows has changed. It costs `stat` calls: no git, and no walk of the project.
import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { settingsFiles } from '../../config/config.ts';
import { tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { readLoop } from '../../loop/journal.ts';
import { readSeal, runFile } from '../../loop/runs.ts';
import { PLACES } from '../../memory/dialects.ts';
import { memoryPathsOf } from '../../memory/locations.ts';
import { NOTE_FOLDERS } from '../../memory/notes/notes.ts';
import { taskFilesOf } from '../../plan/specs/spec.ts';
import { allFolders, plainName } from '../../sessions/folders.ts';
import { projectFile, stateFile } from '../../workspace/paths.ts';
import { digest, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export const PAGES = ['run', 'memory', 'sessions', 'settings'] as const;

const plan = (workspace: Workspace) =>
  (['goal', 'invariants', 'decisions'] as const).map((name) => projectFile(workspace, name));
const settings = (workspace: Workspace) => [...settingsFiles(workspace), stateFile(workspace, 'trust')];

function runFiles(workspace: Workspace): string[] {
  const loop = readLoop(workspace);
  // The page follows a running loop by its iterations.
  if (!loop || loop.state === 'running') return plan(workspace);
  const named = [...taskFilesOf(readSeal(workspace, loop).spec), ...loop.findings.map(({ file }) => file)];
  return [
    ...plan(workspace),
    runFile(workspace, loop.run, 'journal.ndjson'),
    ...allFolders(workspace).flatMap(({ id, path }) => (id === plainName(loop.owner.id) ? path : [])),
    ...named.flatMap((file) => (file ? resolve(workspace.root, file) : [])),
  ];
}

/** The files and folders that each page is made from. */
const SOURCES: Record<(typeof PAGES)[number], (workspace: Workspace) => string[]> = {
  run: runFiles,
  memory: (workspace) => [
    ...plan(workspace),
    ...settings(workspace),
    ...memoryPathsOf(workspace, Object.values(PLACES).flat()).map(({ path }) => path),
    ...NOTE_FOLDERS.flatMap((folder) => [join(workspace.root, folder), join(workspace.system.home, folder)]),
  ],
  sessions: (workspace) => allFolders(workspace).map(({ path }) => path),
  settings,
};

/** A rules folder may link to a large tree, or to itself. */
const DEPTH = 2;

/** What cannot be read has no mark. The page reports it when it loads. */
function marksOf(path: string, depth: number): string[] {
  const stats = tolerate(UNREADABLE, () => statOf(path));
  if (!stats) return [];
  const names = stats.isDirectory() && depth > 0 ? (tolerate(UNREADABLE, () => readdirSync(path)) ?? []) : [];
  return [`${path} ${stats.ctimeMs} ${stats.size}`, ...names.flatMap((name) => marksOf(join(path, name), depth - 1))];
}

export function stampOf(workspace: Workspace, page: (typeof PAGES)[number]) {
  const marks = SOURCES[page](workspace).flatMap((path) => marksOf(path, DEPTH));
  return { stamp: digest(marks.join('\n')) };
}
