// Going back to an earlier tree, for `rewind` and `sessions restore`: the agent's work is undone, and the user's stays.

import { pathsOf } from '../checkpoints/diff.ts';
import { wasUncaptured } from '../checkpoints/repository.ts';
import { openStore } from '../checkpoints/store.ts';
import { EMPTY_TREE } from '../checkpoints/trees.ts';
import { type Diagnostic, fail, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, listUpTo } from '../diagnostics/text.ts';
import type { UserEdits } from '../loop/state.ts';
import { PLACES } from '../memory/dialects.ts';
import { NOTE_FOLDERS } from '../memory/notes/notes.ts';
import { PROJECT_FILES, projectPath } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Flag, Input } from './command.ts';

export const RESTORE_FLAGS: Flag[] = [
  { name: 'dry-run', summary: 'List what would be put back and removed, and change nothing' },
  {
    name: 'path',
    summary: 'Put back only this file or folder, whoever changed it; may be repeated',
    value: { label: 'PATH', kind: 'word' },
  },
  {
    name: 'expect',
    summary: 'Refuse unless the changes are those of the dry run that gave this id',
    value: { label: 'ID', kind: 'word' },
  },
  { name: 'all', summary: 'Undo your own later changes too, and those to memory files and settings' },
];

const isBelow = (path: string, folder: string) => `${path}/`.startsWith(`${folder}/`);

/** What was said, learnt or decided is never rewound. */
const HISTORY = [PROJECT_FILES.decisions, PROJECT_FILES.archivedGoals, ...NOTE_FOLDERS, '.soloncode/sessions'];
export const isHistory = (path: string): boolean =>
  HISTORY.some((kept) => isBelow(path, kept)) ||
  /^\.(hcode|claude|codex|gemini|opencode)\/(sessions|projects|history)\b|^\.(aider\.|specstory\/)/.test(path);

const MEMORY = Object.values(PLACES)
  .flat()
  .filter(({ level }) => level === 'project');

/** The user may edit these at any time, even while the agent works. */
const isMemoryOrSettings = (path: string): boolean =>
  /^\.(solobot|soloncode|hcode)\/(?!planmem\/goal\.md$)/.test(path) ||
  MEMORY.some((place) => isBelow(path, place.path) || (place.nests && path.endsWith(`/${place.path}`)));

export interface Request {
  /** A fresh snapshot. */
  now: string;
  target: string;
  /** The user's since the target, oldest first. */
  edits: UserEdits[];
  /** The tree before the agent's first change, if that is known. */
  origin?: string;
  /** Left as they are, like the decisions. */
  stays?: string[];
  /** Memory files that the agent is known to have harmed, which therefore go back. */
  harmed?: string[];
}

/** The public keys of the `--json` document. */
export interface Restoration {
  /** All that changes, the removed files included. */
  restored: string[];
  removed: string[];
  /** They differ from the target because of the user's later work. */
  kept: string[];
  /** They were there at the target too, but in no checkpoint. */
  skipped: string[];
}

/** A test for the paths that `--all` or `--path` asks to have exactly as they were. */
export function askedFor(workspace: Workspace, { flags }: Input): (path: string) => boolean {
  const outside = (given: string) =>
    fail('usage', 'This is outside the project.', { file: given, fix: 'Name a file in it.' });
  const paths = flags.path?.map((given) => projectPath(workspace, given) ?? outside(given));
  return (path) => (paths ? paths.some((folder) => !folder || isBelow(path, folder)) : flags.all !== undefined);
}

/** The target with the user's later edits, line by line. An edit that only discards the agent's work is skipped. */
async function withUserEdits(workspace: Workspace, { target, edits, origin = EMPTY_TREE }: Request): Promise<string> {
  const store = openStore(workspace);
  let tree = target;
  for (const { from, to } of edits.filter((each) => each.from !== each.to)) {
    const differing = async (other: string) => new Set((await store.changes(origin, other)).flatMap(pathsOf));
    const [before, after] = [await differing(from), await differing(to)];
    const changes = await store.changes(from, to);
    const discarded = changes
      .filter(({ status }) => status !== 'renamed')
      .map(({ path }) => path)
      .filter((path) => before.has(path) && !after.has(path) && !isHistory(path));
    tree = await store.applyEdits(tree, from, await store.replacePaths(to, from, discarded), () => false);
  }
  return tree;
}

/** The tree that the project should become, and what that changes. Touches no file. */
export async function planRestore(workspace: Workspace, request: Request, input: Input) {
  const store = openStore(workspace);
  const { now, target, stays = [], harmed = [] } = request;
  const isAsked = askedFor(workspace, input);
  const differing = async (tree: string) => [...new Set((await store.changes(now, tree)).flatMap(pathsOf))].sort();
  const [present, held] = [new Set(await store.list(now)), new Set(await store.list(target))];
  const fromTarget = await differing(target);
  const merged = await store.replacePaths(
    input.flags.path ? now : await withUserEdits(workspace, request),
    target,
    fromTarget.filter((path) => isAsked(path) && (input.flags.path || !isHistory(path))),
  );

  const isUncaptured = wasUncaptured(workspace, target);
  // Such a file, `.env` for one, may have been there all along and come into view since.
  const skipped = fromTarget.filter((path) => !held.has(path) && isUncaptured(path));
  const isKept = (path: string) =>
    ((isHistory(path) || stays.includes(path)) && !input.flags.path) ||
    (isMemoryOrSettings(path) && !isAsked(path) && !harmed.includes(path));
  const untouched = (await differing(merged)).filter((path) => present.has(path) && isKept(path));
  const tree = await store.replacePaths(merged, now, [...untouched, ...skipped]);

  const [restored, remaining] = [await differing(tree), new Set(await store.list(tree))];
  const unlikeTarget = (await store.changes(target, tree)).flatMap(pathsOf);
  const isNew = (path: string) =>
    !isHistory(path) && !skipped.includes(path) && !/^\.solobot\/(planmem\/|\.gitignore|CODE\.md)/.test(path);
  const restoration: Restoration = {
    restored,
    removed: restored.filter((path) => !remaining.has(path)),
    kept: input.flags.path ? [] : unlikeTarget.filter(isNew).sort(),
    skipped: skipped.filter((path) => !input.flags.path || isAsked(path)),
  };
  return { tree, restoration };
}

/** The id of what a dry run lists. Throws if the caller expects another. */
export function expectedId({ flags }: Input, { restored, removed }: Restoration, changesTasks: boolean): string {
  const id = digest(JSON.stringify([restored, removed, changesTasks])).slice(0, 12);
  if (flags.expect?.every((given) => given === id) ?? true) return id;
  return fail('changed-meanwhile', 'Something changed after the list was made, so nothing was put back.', {
    fix: 'Read the list as it is now, and confirm again.',
  });
}

/** Turns the project into the planned tree. A file in the way that no checkpoint holds is left alone. */
export async function applyRestore(
  workspace: Workspace,
  now: string,
  tree: string,
  planned: Restoration,
): Promise<Restoration> {
  const { skipped } = await openStore(workspace).restore(now, tree);
  const done = (paths: string[]) => paths.filter((path) => !skipped.includes(path));
  return {
    ...planned,
    restored: done(planned.restored),
    removed: done(planned.removed),
    skipped: [...planned.skipped, ...skipped].sort(),
  };
}

/** Every removed file is named, however many there are. */
export function restorationText({ restored, removed, kept }: Restoration, dry: boolean): string {
  const back = restored.filter((path) => !removed.includes(path));
  const list = (verb: string, paths: string[], limit: number) =>
    paths.length > 0 && `${verb} ${count(paths.length, 'file')}: ${listUpTo(paths, limit)}`;
  return lines(
    list(dry ? 'Would put back' : 'Put back', back, dry ? back.length : 20),
    list(dry ? 'Would remove' : 'Removed', removed, removed.length),
    restored.length === 0 &&
      (kept.length > 0 ? 'Nothing changes: each file that differs has been edited since.' : 'The files already match.'),
    list(`${dry ? 'Would keep' : 'Kept'} the later changes to`, kept, 20),
    kept.length > 0 && 'They may be yours. To undo them as well, add --all or --path PATH.',
  );
}

export const skippedWarnings = ({ skipped }: Restoration): Diagnostic[] =>
  skipped.length > 0
    ? [warning('not-restored', `Left alone, so as to lose no file that checkpoints lack: ${listUpTo(skipped, 10)}.`)]
    : [];
