import { withLock } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type AddedLine, type Change, changesBetween, linesAdded, patchesOf, pathsOf } from './diff.ts';
import type { Watch } from './hidden.ts';
import { importCommit } from './import.ts';
import { isIgnored } from './listing.ts';
import {
  createStore,
  dropRefs,
  hasRefs,
  keepRef,
  noteUncaptured,
  pin,
  storeExists,
  wasUncaptured,
} from './repository.ts';
import { restoreFiles } from './restore.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import { applyEdit, entriesOf, pick, readFiles, writeFiles, writeTree } from './trees.ts';

export type { AddedLine, Change, Snapshot };

/**
 * Snapshots of the project, in a git repository under `~/.solobot/state/`. Paths are relative to the project.
 * A tree lasts for as long as it is kept by name, and for a day if it never is.
 */
export interface Store {
  /** A path in `since` stays captured though now ignored. So is a file that a newer ignore rule hides, if watched. */
  snapshot(options?: { since?: string; watch?: Watch }): Promise<Snapshot>;
  /** `name` is like `runs/3/12`. */
  keep(name: string, tree: string): Promise<void>;
  /** Whether anything is kept by this name or below it. */
  holds(prefix: string): boolean;
  /** Drops a name and all below it (`runs/3`, and not `runs/30`), and frees what only they held. */
  drop(prefix: string): Promise<void>;
  changes(from: string, to: string): Promise<Change[]>;
  /** In text files. A move or a new line ending adds no lines. */
  addedLines(from: string, to: string, paths?: string[]): Promise<AddedLine[]>;
  /** A unified diff for each of these changed files. */
  patches(from: string, to: string, paths: string[]): Promise<string[]>;
  list(tree: string): Promise<string[]>;
  /** Paths that the tree lacks are absent from the result. A link reads as its target. */
  read(tree: string, paths: string[], maxBytes?: number): Promise<Map<string, Buffer>>;
  /** `base` with these files as they are in `from`, or gone if `from` lacks them. */
  replacePaths(base: string, from: string, paths: string[]): Promise<string>;
  checkout(tree: string, folder: string): Promise<void>;
  /** `base` with the edits that turned `from` into `to`, line by line. `keepBase` decides a clash. */
  applyEdits(base: string, from: string, to: string, keepBase: (path: string) => boolean): Promise<string>;
  /**
   * `currentTree` must be a fresh snapshot. Files for which `stays` holds are not touched.
   * `skipped` are the paths left alone so as to lose no uncaptured file.
   */
  restore(currentTree: string, targetTree: string, stays?: (path: string) => boolean): Promise<{ skipped: string[] }>;
  /** A commit of the user's repository, as a snapshot of it would be. HEAD before the first commit is empty. */
  importCommit(ref: string): Promise<string>;
  isIgnored(path: string): Promise<boolean>;
}

const opened = new WeakMap<Workspace, Store>();

/** Touches nothing until a method is called. The callers with one workspace share what git has answered. */
export function openStore(workspace: Workspace): Store {
  const store = opened.get(workspace) ?? storeOf(workspace);
  opened.set(workspace, store);
  return store;
}

function storeOf(workspace: Workspace): Store {
  const locked = <T>(work: () => T | Promise<T>) =>
    withLock(workspace, 'checkpoints', async () => {
      if (!storeExists(workspace)) await createStore(workspace);
      return work();
    });
  const reading = <T>(work: () => Promise<T>) => (storeExists(workspace) ? work() : locked(work));
  // Trees never change, so neither do these answers.
  const entries = remembered((tree: string) => reading(() => entriesOf(workspace, tree)));
  const changes = remembered((from: string, to: string) => reading(() => changesBetween(workspace, from, to)));
  const among = (paths: string[]) => Set.prototype.has.bind(new Set(paths));

  return {
    async snapshot({ since, watch } = {}) {
      return locked(async () => {
        const snapshot = await takeSnapshot(workspace, async () => (since ? entries(since) : undefined), watch);
        pin(workspace, snapshot.tree);
        noteUncaptured(workspace, snapshot.tree, snapshot.uncaptured);
        return snapshot;
      });
    },
    keep: (name, tree) => locked(() => keepRef(workspace, name, tree)),
    holds: (prefix) => hasRefs(workspace, prefix),
    drop: (prefix) => locked(() => dropRefs(workspace, prefix)),
    changes: async (from, to) => [...(await changes(from, to))],
    async addedLines(from, to, paths) {
      const wanted = paths && among(paths);
      const chosen = (await changes(from, to)).filter(({ path }) => wanted?.(path) ?? true);
      return linesAdded(workspace, from, to, chosen);
    },
    async patches(from, to, paths) {
      const chosen = (await changes(from, to)).filter(({ path }) => paths.includes(path));
      return patchesOf(workspace, from, to, chosen);
    },
    list: async (tree) => [...(await entries(tree)).keys()],
    read: async (tree, paths, maxBytes) =>
      paths.length === 0 ? new Map() : readFiles(workspace, pick(await entries(tree), among(paths)), maxBytes),
    async replacePaths(base, from, paths) {
      if (base === from || paths.length === 0) return base;
      const isReplaced = among(paths);
      const kept = pick(await entries(base), (path) => !isReplaced(path));
      const replaced = new Map([...kept, ...pick(await entries(from), isReplaced)]);
      return locked(async () => pin(workspace, await writeTree(workspace, replaced)));
    },
    checkout: async (tree, folder) => writeFiles(workspace, await entries(tree), folder),
    async applyEdits(baseTree, fromTree, toTree, keepBase) {
      if (fromTree === toTree) return baseTree;
      const [merged, from, to] = [new Map(await entries(baseTree)), await entries(fromTree), await entries(toTree)];
      const paths = new Set((await changes(fromTree, toTree)).flatMap(pathsOf));
      return locked(async () => {
        for (const path of paths) {
          const versions = { base: merged.get(path), from: from.get(path), to: to.get(path) };
          const entry = await applyEdit(workspace, versions, keepBase(path));
          merged.delete(path);
          if (entry) merged.set(path, entry);
        }
        return pin(workspace, await writeTree(workspace, merged));
      });
    },
    async restore(currentTree, targetTree, stays = () => false) {
      const current = await entries(currentTree);
      const target = new Map([...(await entries(targetTree)), ...pick(current, stays)]);
      const spare = wasUncaptured(workspace, targetTree);
      return { skipped: await locked(() => restoreFiles(workspace, current, target, spare)) };
    },
    importCommit: (ref) => locked(async () => pin(workspace, await importCommit(workspace, ref))),
    isIgnored: (path) => reading(() => isIgnored(workspace, path)),
  };
}

/** Remembers the last few answers, those still to come included; a failure is not one. */
function remembered<Keys extends string[], T>(load: (...keys: Keys) => Promise<T>): (...keys: Keys) => Promise<T> {
  const answers = new Map<string, Promise<T>>();
  return (...keys) => {
    const key = keys.join();
    const known = answers.get(key);
    if (known) return known;
    if (answers.size >= 4) answers.clear();
    const answer = load(...keys);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
}
