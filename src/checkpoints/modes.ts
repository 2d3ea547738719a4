// Git knows only whether a file is executable. The modes of private files and folders are kept here, by path and
// not by tree, so that they also hold for a tree that was put together from others. Callers hold the store's lock.
import { existsSync, readFileSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { stateFile } from '../workspace/paths.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { blobId, foldersOf, ifReachable, lstatOf } from './disk.ts';

interface PrivateFile {
  mode: number;
  /** The contents that had this mode. They get it back even if an open file has taken their place since. */
  blobs: string[];
  /** Whether others could read the file when it was last seen. */
  isOpen: boolean;
}

interface PrivateFolder {
  mode: number;
  /** Tells a folder that was opened on purpose from another that was made in its place. */
  identity: string;
}

export interface Modes {
  files: Map<string, PrivateFile>;
  folders: Map<string, PrivateFolder>;
}

const modesRecord = codec<{ files: [string, PrivateFile][]; folders: [string, PrivateFolder][] }>({
  schema() {
    const file = z.looseObject({ mode: z.number(), blobs: z.array(z.string()), isOpen: z.boolean() });
    const folder = z.looseObject({ mode: z.number(), identity: z.string() });
    return z.looseObject({
      files: z.array(z.tuple([z.string(), file])).default([]),
      folders: z.array(z.tuple([z.string(), folder])).default([]),
    });
  },
  // Without it, a restore would make private files readable by all.
  ifDamaged: 'refuse',
});

const fileOf = (workspace: Workspace) => stateFile(workspace, 'checkpoints', 'modes.json');

/** Others may not read it. */
export const isPrivate = (mode: number): boolean => (mode & 0o004) === 0;

export const hasModes = (workspace: Workspace): boolean => existsSync(fileOf(workspace));

export function readModes(workspace: Workspace): Modes {
  const stored = modesRecord.read(fileOf(workspace));
  return { files: new Map(stored?.files), folders: new Map(stored?.folders) };
}

/** Notes the modes of the `touched` files, and of the folders of all `paths`: a folder's mode touches no file. */
export function noteModes(workspace: Workspace, touched: Map<string, Stats>, paths: Iterable<string>): void {
  const stored = modesRecord.read(fileOf(workspace));
  const [files, folders] = [new Map(stored?.files), new Map(stored?.folders)];
  const record = () => ({ ...stored, files: [...files], folders: [...folders] });
  const before = JSON.stringify(record());
  for (const [path, stats] of touched) {
    const known = files.get(path);
    const isOpen = !isPrivate(stats.mode);
    const mode = isOpen ? known?.mode : stats.mode & 0o777;
    if (mode === undefined || !stats.isFile()) continue;
    const blob = ifReachable(() => blobId(readFileSync(join(workspace.root, path))));
    if (!blob) continue;
    const blobs = (known?.blobs ?? []).filter((other) => other !== blob).concat(isOpen ? [] : [blob]);
    if (blobs.length > 0) files.set(path, { mode, blobs, isOpen });
    else files.delete(path);
  }
  for (const path of foldersOf(paths)) {
    const stats = lstatOf(`${workspace.root}/${path}`);
    if (!stats?.isDirectory()) continue;
    const identity = `${stats.ino} ${stats.birthtimeMs}`;
    if (isPrivate(stats.mode)) folders.set(path, { mode: stats.mode & 0o7777, identity });
    else if (folders.get(path)?.identity === identity) folders.delete(path);
  }
  if (JSON.stringify(record()) !== before || !stored) modesRecord.write(fileOf(workspace), record());
}

/** The mode for these contents at this path, where a file of mode `present` may be. Undefined for git's default. */
export function modeFor({ files }: Modes, path: string, blob: string, present?: number): number | undefined {
  const known = files.get(path);
  if (present !== undefined && isPrivate(present)) return present;
  if (known?.blobs.includes(blob)) return known.mode;
  return present ?? (known?.isOpen ? undefined : known?.mode);
}
