import { openStore } from '../checkpoints/store.ts';
import { baseName } from '../ecosystems/data.ts';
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

/** The changes between two trees. A short file that was moved and edited is too unlike itself for git, so names count too. */
export async function fileChanges(workspace: Workspace, from: string, to: string): Promise<FileChange[]> {
  const changes = await openStore(workspace).changes(from, to);
  const onlyOnes = (status: string) => {
    const byName = new Map<string, string | undefined>();
    for (const { path } of changes.filter((change) => change.status === status)) {
      byName.set(baseName(path), byName.has(baseName(path)) ? undefined : path);
    }
    return byName;
  };
  const [added, deleted] = [onlyOnes('added'), onlyOnes('deleted')];
  return changes.flatMap(({ path, oldPath, status }): FileChange[] => {
    const [source, target] = [deleted.get(baseName(path)), added.get(baseName(path))];
    if (status === 'added')
      return [source && target ? { from: source, to: path, status: 'renamed' } : { to: path, status }];
    if (status === 'deleted') return source && target ? [] : [{ from: path, status }];
    return [{ from: oldPath ?? path, to: path, status }];
  });
}
