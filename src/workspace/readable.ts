import type { Diagnostic } from '../diagnostics/diagnostic.ts';
import { displayPath } from './paths.ts';
import type { Workspace } from './workspace.ts';

/** Diagnostics with their files as people read them, each once. */
export function withDisplayPaths(workspace: Workspace, diagnostics: Diagnostic[]): Diagnostic[] {
  const shown = diagnostics.map((diagnostic) => {
    const { file } = diagnostic;
    return file ? { ...diagnostic, file: displayPath(workspace, file) } : diagnostic;
  });
  return [...new Map(shown.map((diagnostic) => [JSON.stringify(diagnostic), diagnostic])).values()];
}
