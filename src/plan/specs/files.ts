import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { trustedPath } from '../../config/links.ts';
import { compileGlobs } from '../../patterns/globs.ts';
import { readMarkdown, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export const readProjectText = (workspace: Workspace, path: string): string | undefined =>
  readMarkdown(trustedPath(workspace, join(workspace.root, path)));

/** The files of a folder that match, in the order of the patterns. Paths are relative to the project. */
export function filesMatching(workspace: Workspace, folder: string, patterns: string[]): string[] {
  const base = join(workspace.root, folder);
  const entries = statOf(base)?.isDirectory() ? readdirSync(base, { recursive: true, encoding: 'utf8' }) : [];
  const paths = entries.map((entry) => entry.split(sep).join('/')).sort();
  const matching = patterns.flatMap((pattern) => paths.filter(compileGlobs([`/${pattern}`])));
  return [...new Set(matching)].filter((path) => statOf(join(base, path))?.isFile()).map((path) => `${folder}/${path}`);
}
