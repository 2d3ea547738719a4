import { withLock } from '../workspace/lock.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  type AddedLine,
  addedIn,
  type Change,
  type ChangedLine,
  changesBetween,
  changesFromEach,
  linesAdded,
  linesChangedIfFew,
  patchesOf,
  pathsOf,
} from './diff.ts';
import { PATHS_PER_CALL } from './git.ts';
import type { Watch } from './hidden.ts';
import { importCommit } from './import.ts';
import { isIgnored } from './listing.ts';
import { pathsOfTree } from './path-lists.ts';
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
import { applySeparateEdit } from './separate-edits.ts';
import { type Snapshot, takeSnapshot } from './snapshot.ts';
import { applyEdit, type Entry, entriesOf, pick, readFiles, type Versions, writeFiles, writeTree } from './trees.ts';

export type { AddedLine, Change, Snapshot };

/**
 * Snapshots of the project, in a git repository under `~/.solobot/state/`. Paths are relative to the project.
 * A tree lasts for as long as it is kept by name, and for a day if it never is.
 */
export interface Store {
  /** A file that is ignored now is still captured if `since` holds it, or if it is watched and the rule is newer. */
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
  /** The added and removed lines, from the same git process as `addedLines`. Empty if the diff is not small. */
  changedLines(from: string, to: string): Promise<readonly ChangedLine[]>;
  /** A unified diff for each of these changed files. */
  patches(from: string, to: string, paths: string[]): Promise<string[]>;
  list(tree: string): Promise<string[]>;
  /** Paths that the tree lacks are absent from the result. A link reads as its target. */
  read(tree: string, paths: string[], maxBytes?: number): Promise<Map<string, Buffer>>;
  /** `base` with these files as they are in `from`, or gone if `from` lacks them. */
  replacePaths(base: string, from: string, paths: string[]): Promise<string>;
  checkout(tree: string, folder: string, replaced?: { from: string; paths: string[] }): Promise<void>;
  /** `base` with the edits that turned `from` into `to`, line by line. `keepBase` decides a clash. */
  applyEdits(base: string, from: string, to: string, keepBase: (path: string) => boolean): Promise<string>;
  /** As `applyEdits`, but an edit of the lines and files that `from` has and `base` lacks is left out. */
  applySeparateEdits(base: string, from: string, to: string): Promise<string>;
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
  const fewLines = remembered((from: string, to: string) => linesChangedIfFew(workspace, from, to));
  // A new snapshot is compared with the baseline and with the snapshot before it. One git process answers both.
  let pendingDiffs:
    | { since?: string; froms: string[]; to: string; answers?: Promise<Map<string, Change[]>> }
    | undefined;
  const changes = remembered(async (from: string, to: string) => {
    if (pendingDiffs?.to === to && pendingDiffs.froms.includes(from)) {
      pendingDiffs.answers ??= changesFromEach(workspace, pendingDiffs.froms, to).catch((thrown) => {
        pendingDiffs = undefined;
        throw thrown;
      });
      // The checks ask for these lines next, so the two processes run side by side.
      if (from === pendingDiffs.since) void fewLines(from, to);
      const answer = (await pendingDiffs.answers).get(from);
      if (answer) return answer;
    }
    return reading(() => changesBetween(workspace, from, to));
  });
  const among = (paths: string[]) => Set.prototype.has.bind(new Set(paths));
  const mixed = async (base: string, from: string, paths: string[]) => {
    const isReplaced = among(paths);
    const kept = pick(await entries(base), (path) => !isReplaced(path));
    return new Map([...kept, ...pick(await entries(from), isReplaced)]);
  };
  const withEdits = async (
    baseTree: string,
    fromTree: string,
    toTree: string,
    apply: (versions: Versions, path: string) => Promise<Entry | undefined>,
  ) => {
    if (fromTree === toTree) return baseTree;
    const [merged, from, to] = [new Map(await entries(baseTree)), await entries(fromTree), await entries(toTree)];
    const paths = new Set((await changes(fromTree, toTree)).flatMap(pathsOf));
    return locked(async () => {
      for (const path of paths) {
        const entry = await apply({ base: merged.get(path), from: from.get(path), to: to.get(path) }, path);
        merged.delete(path);
        if (entry) merged.set(path, entry);
      }
      return pin(workspace, await writeTree(workspace, merged));
    });
  };

  return {
    async snapshot({ since, watch } = {}) {
      return locked(async () => {
        const earlier = async () => (since ? pathsOfTree(workspace, since) : undefined);
        const { previous, ...snapshot } = await takeSnapshot(workspace, earlier, watch);
        const froms = since && previous ? [...new Set([since, previous])].filter((from) => from !== snapshot.tree) : [];
        pendingDiffs = { since, froms, to: snapshot.tree };
        pin(workspace, snapshot.tree);
        noteUncaptured(workspace, snapshot.tree, snapshot.uncaptured);
        // This is a baseline. Listing it now spares the first iteration a git process.
        if (watch && !since) await pathsOfTree(workspace, snapshot.tree);
        return snapshot;
      });
    },
    keep: (name, tree) => locked(() => keepRef(workspace, name, tree)),
    holds: (prefix) => hasRefs(workspace, prefix),
    drop: (prefix) => locked(() => dropRefs(workspace, prefix)),
    changes: async (from, to) => [...(await changes(from, to))],
    async addedLines(from, to, paths) {
      const isWanted = paths ? among(paths) : () => true;
      const edited = (await changes(from, to)).filter(
        ({ path, blob, oldBlob }) => blob && blob !== oldBlob && isWanted(path),
      );
      if (edited.length === 0) return [];
      const lines = await fewLines(from, to);
      return lines ? addedIn(lines).filter(({ path }) => isWanted(path)) : linesAdded(workspace, from, to, edited);
    },
    changedLines: async (from, to) => (await fewLines(from, to)) ?? [],
    async patches(from, to, paths) {
      const chosen = (await changes(from, to)).filter(({ path }) => paths.includes(path));
      return patchesOf(workspace, from, to, chosen);
    },
    list: async (tree) => [...(await entries(tree)).keys()],
    async read(tree, paths, maxBytes) {
      if (paths.length === 0) return new Map();
      const listAll = entries.has(tree) || paths.length > PATHS_PER_CALL || !paths.every(isPlainPath);
      const listed = await (listAll ? entries(tree) : reading(() => entriesOf(workspace, tree, paths)));
      return readFiles(workspace, pick(listed, among(paths)), maxBytes);
    },
    async replacePaths(base, from, paths) {
      if (base === from || paths.length === 0) return base;
      const replaced = await mixed(base, from, paths);
      return locked(async () => pin(workspace, await writeTree(workspace, replaced)));
    },
    checkout: async (tree, folder, { from, paths } = { from: tree, paths: [] }) =>
      writeFiles(workspace, await mixed(tree, from, paths), folder),
    applyEdits: (base, from, to, keepBase) =>
      withEdits(base, from, to, (versions, path) => applyEdit(workspace, versions, keepBase(path))),
    applySeparateEdits: (base, from, to) =>
      withEdits(base, from, to, (versions) => applySeparateEdit(workspace, versions)),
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

/** Git refuses to look up a path that is empty or leads out of the project. */
const isPlainPath = (path: string): boolean => !/^$|^[/\\]|\.\.|[:\0]/.test(path);

/** Caches the last few results of `load`, those still pending included. A failure is not cached. */
function remembered<Keys extends string[], T>(load: (...keys: Keys) => Promise<T>) {
  const answers = new Map<string, Promise<T>>();
  const ask = (...keys: Keys): Promise<T> => {
    const key = keys.join();
    const known = answers.get(key);
    if (known) return known;
    if (answers.size >= 4) answers.clear();
    const answer = load(...keys);
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
    return answer;
  };
  return Object.assign(ask, { has: (...keys: Keys) => answers.has(keys.join()) });
}
