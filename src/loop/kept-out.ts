// Which of the agent's files stay out of a commit, for `--commit` and `pr` alike.

import { join } from 'node:path';
import { pathsOf } from '../checkpoints/diff.ts';
import { lstatOf } from '../checkpoints/disk.ts';
import { ifTooLarge } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { entriesOf } from '../checkpoints/trees.ts';
import { committedContents, type Uncommitted } from '../checks/git-state.ts';
import { isSecretFile } from '../checks/ignored-files.ts';
import { isSampleFile } from '../config/env-files.ts';
import { redactor } from '../config/redact.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Trees } from './agent-changes.ts';
import type { Loop } from './state.ts';
import { ignoredCopies, readUserWork, wasIgnored } from './user-work.ts';
import { isSameFile, writtenBySetup } from './worktree-files.ts';

export interface Reason {
  why: string;
  /** The change is incomplete without the file. */
  needed: boolean;
}

interface Change extends Trees {
  /** The files to judge. */
  paths: string[];
  /** The user's uncommitted files that the agent changed. */
  uncommitted: Uncommitted[];
  includeMine?: boolean;
}

export const holdsSecrets = (path: string): boolean => isSecretFile(path) && !isSampleFile(path);

/** Why a new file stays out, whatever is in it. */
export function barredByName(workspace: Workspace, run: number): (path: string) => string | undefined {
  const isIgnored = wasIgnored(workspace, run);
  return (path) => {
    if (isIgnored(path)) return 'git ignored it at the start';
    return holdsSecrets(path) ? 'such a file holds secrets' : undefined;
  };
}

export async function keptOut(workspace: Workspace, loop: Loop, change: Change) {
  const { from, to, paths, uncommitted, includeMine } = change;
  const store = openStore(workspace);
  const changes = await store.changes(from, to);
  const added = await store.addedLines(from, to, paths).catch((thrown) => ifTooLarge(thrown) && []);
  const texts = new Map<string, string>();
  for (const { path, text } of added) texts.set(path, `${texts.get(path) ?? ''}${text}\n`);
  const [byName, mask, bySetup] = [barredByName(workspace, loop.run), redactor(workspace), writtenBySetup(workspace)];
  const created = changes.filter(({ path, status }) => status === 'added' && paths.includes(path));
  const copies = includeMine ? [] : await copiesOfUsersFiles(workspace, loop, from, created);
  const ownLines = await usersLines(workspace, loop, uncommitted);
  const isUsers = (path?: string) => uncommitted.some((file) => file.path === path);
  return {
    whyNot(path: string, isNew: boolean): Reason | undefined {
      const [why, text] = [isNew && byName(path), texts.get(path) ?? ''];
      if (why) return { why, needed: false };
      if (mask(text) !== text) return { why: 'a new line in it looks like a key', needed: true };
      if (/^<{7}( |$)/m.test(text) && /^>{7}( |$)/m.test(text)) return { why: 'it holds a conflict', needed: true };
      if (isNew && copies.includes(path))
        return { why: 'it is a copy of a file that was never committed', needed: true };
      return isNew && bySetup.has(path) && !includeMine ? { why: 'the setup wrote it', needed: false } : undefined;
    },
    /** Moving the user's lines does not make them the agent's. */
    moved: new Set([
      ...changes.filter(({ oldPath }) => isUsers(oldPath)).flatMap(pathsOf),
      ...added.filter(({ text }) => ownLines.has(text.trim())).map(({ path }) => path),
    ]),
  };
}

/** Those of the new files that equal an uncommitted or ignored file of the user's, as `sed -i.bak` leaves them. */
async function copiesOfUsersFiles(
  workspace: Workspace,
  { run }: Loop,
  from: string,
  created: { path: string; blob?: string | null }[],
): Promise<string[]> {
  const { uncommitted, ignored } = readUserWork(workspace, run);
  const entries = created.length > 0 && uncommitted.length > 0 ? await entriesOf(workspace, from) : undefined;
  const blobs = new Set(uncommitted.flatMap(({ path }) => entries?.get(path)?.blob ?? []));
  for (const { blob } of uncommitted) blobs.delete(blob ?? '');
  const isCopy = ({ path, blob }: (typeof created)[number]) => {
    const file = join(workspace.root, path);
    const size = lstatOf(file)?.size;
    if (size !== undefined && size < MIN_OWN_LINE) return false;
    const isSame = (each: { path: string }) => isSameFile(file, join(ignoredCopies(workspace, run), each.path));
    return blobs.has(blob ?? '') || ignored.filter((each) => each.size === size).some(isSame);
  };
  return created.filter(isCopy).map(({ path }) => path);
}

/** A shorter line, such as `return true;`, is anyone's. */
const MIN_OWN_LINE = 16;

/** The uncommitted lines that these files had, and have no longer. */
async function usersLines(workspace: Workspace, loop: Loop, files: Uncommitted[]): Promise<Set<string>> {
  const read = (tree: string) =>
    openStore(workspace).read(
      tree,
      files.map(({ path }) => path),
    );
  const versions = await Promise.all([read(loop.baseline.tree), committedContents(workspace, files), read(loop.tree)]);
  const [own = [], committed = [], now = []] = versions.map((contents) =>
    [...contents.values()].flatMap((bytes) =>
      bytes
        .toString()
        .split('\n')
        .map((line) => line.trim()),
    ),
  );
  const others = new Set([...committed, ...now]);
  return new Set(own.filter((line) => line.length >= MIN_OWN_LINE && !others.has(line)));
}
