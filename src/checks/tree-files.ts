import { posix } from 'node:path';
import { openStore } from '../checkpoints/store.ts';
import { readFiles } from '../checkpoints/trees.ts';
import { baseName } from '../ecosystems/data.ts';
import { isTestFile } from '../ecosystems/test-files.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** A checkpoint's files. */
export interface TreeFiles {
  paths: Set<string>;
  /** With no BOM and with LF line endings. */
  texts(paths: string[]): Promise<Map<string, string>>;
}

/** A file before and after. One path is missing where it was added or deleted. */
export interface FileChange {
  from?: string;
  to?: string;
  status: string;
}

export async function openTree(workspace: Workspace, tree: string): Promise<TreeFiles> {
  const store = openStore(workspace);
  const paths = new Set(await store.list(tree));
  return {
    paths,
    async texts(wanted) {
      const blobs = await store.read(
        tree,
        wanted.filter((path) => paths.has(path)),
      );
      return new Map([...blobs].map(([path, bytes]) => [path, normalizeText(bytes.toString('utf8'))]));
    },
  };
}

/** These changed files on both sides, by path. One git process reads them all, and neither tree is listed. */
export async function changedTexts(workspace: Workspace, from: string, to: string, paths: string[], maxBytes?: number) {
  const [before, after] = [new Map<string, string>(), new Map<string, string>()];
  const wanted = new Set(paths);
  const sides = (await openStore(workspace).changes(from, to))
    .flatMap(({ path, oldPath = path, oldBlob, blob }) => [
      { texts: before, path: oldPath, blob: oldBlob },
      { texts: after, path, blob },
    ])
    .flatMap(({ blob, ...side }) => (blob && wanted.has(side.path) ? { blob, ...side } : []));
  const contents = await readFiles(
    workspace,
    new Map(sides.map(({ blob }) => [blob, { mode: '100644', blob }])),
    maxBytes,
  );
  for (const { texts, path, blob } of sides) texts.set(path, contents.get(blob)?.toString() ?? '');
  return { before, after };
}

/** Git misses the move of a short file that was also edited. Failing that, a lone pair with one of these in common is one. */
const LIKENESSES: ((path: string) => string)[] = [
  baseName,
  (path) => path.replace(/\.\w+$/, ''),
  (path) => (isTestFile(path) ? path : posix.extname(path)),
];

export async function fileChanges(workspace: Workspace, from: string, to: string): Promise<FileChange[]> {
  const changes = (await openStore(workspace).changes(from, to)).map(
    ({ path, oldPath, status }): FileChange => ({
      from: status === 'added' ? undefined : (oldPath ?? path),
      to: status === 'deleted' ? undefined : path,
      status,
    }),
  );
  return LIKENESSES.reduce(pairUp, changes);
}

function pairUp(changes: FileChange[], likeness: (path: string) => string): FileChange[] {
  const groups = new Map<string, FileChange[]>();
  for (const change of changes.filter(({ from, to }) => !from || !to)) {
    const key = likeness(change.from ?? change.to ?? '');
    groups
      .set(key, groups.get(key) ?? [])
      .get(key)
      ?.push(change);
  }
  const paired = new Map<FileChange, FileChange[]>();
  for (const group of groups.values()) {
    const [deleted, added] = [group.find(({ from }) => from), group.find(({ to }) => to)];
    if (group.length !== 2 || !deleted || !added) continue;
    paired.set(deleted, [{ from: deleted.from, to: added.to, status: 'renamed' }]).set(added, []);
  }
  return changes.flatMap((change) => paired.get(change) ?? change);
}
