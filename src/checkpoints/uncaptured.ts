import { readStored, writeStored } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { fileBeside } from './repository.ts';

const fileOf = (workspace: Workspace, tree: string) => fileBeside(workspace, tree, 'uncaptured.json');

const readList = (workspace: Workspace, tree: string) =>
  readStored<{ paths: string[] }>(fileOf(workspace, tree))?.paths ?? [];

/** Notes what was on disk but not in the tree, so that a restore can tell "was not captured" from "did not exist". */
export function noteUncaptured(workspace: Workspace, tree: string, uncaptured: string[]): void {
  const known = readList(workspace, tree);
  const paths = [...new Set([...known, ...uncaptured])];
  if (paths.length > known.length) writeStored(fileOf(workspace, tree), { paths });
}

export function wasUncaptured(workspace: Workspace, tree: string): (path: string) => boolean {
  const entries = new Set(readList(workspace, tree));
  return (path) =>
    entries.has(path) || [...path.matchAll(/\//g)].some(({ index }) => entries.has(path.slice(0, index + 1)));
}
