import { existsSync, lstatSync, renameSync } from 'node:fs';
import { dirname } from 'node:path';
import { attempt, type Diagnostic, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { printable } from '../diagnostics/text.ts';
import { projectFile, resolveLinks } from './paths.ts';
import { statOf } from './read.ts';
import type { Workspace } from './workspace.ts';
import { appendFile, createFile } from './write.ts';

const MAX_BYTES = 1024 * 1024;
const KEPT = 3;

/** Appends to the project's log. Hooks are short-lived processes, so each write does its own rotation. Never throws. */
export function writeLog(workspace: Workspace, text: string): void {
  attempt([], () => {
    const file = projectFile(workspace, 'log');
    // A cloned project could make it a link to a file of the user's.
    if (resolveLinks(file) !== file || lstatSync(file, { throwIfNoEntry: false })?.isSymbolicLink()) return;
    createFile(`${dirname(file)}/.gitignore`, '*\n');
    for (let age = (statOf(file)?.size ?? 0) >= MAX_BYTES ? KEPT : 0; age > 0; age -= 1) {
      const newer = age > 1 ? `${file}.${age - 1}` : file;
      if (existsSync(newer)) renameSync(newer, `${file}.${age}`);
    }
    appendFile(file, `${workspace.system.now().toISOString()} ${printable(text).replaceAll('\n', '\n  ')}\n`);
  });
}

/** Runs a step that must not stop its caller, and that nobody waits to hear of. Its failure goes to the log. */
export function logFailure<T>(workspace: Workspace, what: string, step: () => T): T | undefined {
  const problems: Diagnostic[] = [];
  const result = attempt(problems, step);
  if (problems.length > 0) writeLog(workspace, `could not ${what}: ${formatDiagnostics(problems)}`);
  return result;
}
