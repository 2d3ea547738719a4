import { existsSync, lstatSync, mkdirSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { attempt, type Diagnostic, fail, formatDiagnostics, isError, tolerate } from '../diagnostics/diagnostic.ts';
import { printable } from '../diagnostics/text.ts';
import { IN_USE, renamePath } from './files.ts';
import { projectFile, resolveLinks, stateFile } from './paths.ts';
import { statOf } from './read.ts';
import type { Workspace } from './workspace.ts';
import { appendFile, createFile } from './write.ts';

const MAX_BYTES = 1024 * 1024;
const KEPT_FILES = 3;

/**
 * Appends to the project's log. If the project has no `.solobot/`, or its log cannot be written, the entry goes to
 * the log in the state folder. If that fails too, it goes to stderr. Never throws.
 */
export function writeLog(workspace: Workspace, text: string): void {
  const problems: Diagnostic[] = [];
  const entry = () => {
    const lines = problems.length > 0 ? `${text}\ncould not write the log: ${formatDiagnostics(problems)}` : text;
    return `${workspace.system.now().toISOString()} ${printable(lines).replaceAll('\n', '\n  ')}\n`;
  };
  for (const open of [openProjectLog, openStateLog]) {
    const written = attempt(problems, () => {
      const file = open(workspace);
      if (file) appendRotating(file, entry());
      return file;
    });
    if (written) return;
  }
  process.stderr.write(entry());
}

/** Runs a step whose failure must not stop the caller and has no place in a reply. The failure goes to the log. */
export function logFailure<T>(workspace: Workspace, what: string, step: () => T): T | undefined {
  const problems: Diagnostic[] = [];
  const result = attempt(problems, step);
  logProblems(workspace, what, problems);
  return result;
}

/** Runs a reader that collects diagnostics, for a caller that has no place to show them. Its errors go to the log. */
export function logErrors<T>(workspace: Workspace, what: string, read: (diagnostics: Diagnostic[]) => T): T {
  const diagnostics: Diagnostic[] = [];
  const result = read(diagnostics);
  logProblems(workspace, what, diagnostics.filter(isError));
  return result;
}

export function logProblems(workspace: Workspace, what: string, problems: Diagnostic[]): void {
  if (problems.length > 0) writeLog(workspace, `could not ${what}: ${formatDiagnostics(problems)}`);
}

function openProjectLog(workspace: Workspace): string | undefined {
  if (!existsSync(projectFile(workspace, 'folder'))) return undefined;
  const file = projectFile(workspace, 'log');
  // A cloned project could make it a link to a file of the user's.
  if (resolveLinks(file) !== file || lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) {
    fail('linked-log', 'The log, or a folder above it, is a link.', { file, fix: 'Remove the link.' });
  }
  createFile(join(dirname(file), '.gitignore'), '*\n');
  return file;
}

function openStateLog(workspace: Workspace): string {
  mkdirSync(workspace.stateDir, { recursive: true, mode: 0o700 });
  return stateFile(workspace, 'log');
}

/** Hooks are short-lived processes, so each write does its own rotation. */
function appendRotating(file: string, entry: string): void {
  // A log that a viewer holds open goes on growing, and the older ones stay.
  const isFull = (statOf(file)?.size ?? 0) >= MAX_BYTES;
  const isMoved = isFull && tolerate([...IN_USE, 'ENOENT'], () => renamePath(file, `${file}.0`) ?? true);
  for (let age = isMoved ? KEPT_FILES : 0; age > 0; age -= 1) {
    const newer = `${file}.${age - 1}`;
    if (existsSync(newer)) renamePath(newer, `${file}.${age}`);
  }
  appendFile(file, entry);
}
