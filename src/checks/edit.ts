// Refuses an edit or a shell command before it happens.

import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobId, cachesIn, leftOut, MAX_FILE_BYTES } from '../checkpoints/disk.ts';
import { openStore } from '../checkpoints/store.ts';
import type { Item } from '../plan/parse.ts';
import { commandsIn } from '../process/shell-line.ts';
import { normalizeText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Finding, isBookkeeping } from './finding.ts';
import { type Capture, fingerprintsOf, protectedAmong } from './fingerprints.ts';
import { coveredBy, type Edit } from './kinds/kind.ts';
import { refuseRun } from './kinds/never-run.ts';
import { checksOfItems, diffChecksOf, inTableOrder } from './kinds.ts';
import { filesUnder, placesOf } from './written-paths.ts';

/**
 * Why this edit must not be made, if it breaks a check. An edit that breaks none starts no process. With no baseline, as
 * outside a loop, it is measured against the file on disk.
 */
export async function refuseEdit(
  workspace: Workspace,
  items: Item[],
  baseline: Capture | undefined,
  { path, content }: Pick<Edit, 'path' | 'content'>,
  openFindings: Finding[],
): Promise<Finding | undefined> {
  if (leftOut(workspace)(path)) return undefined;
  const store = openStore(workspace);
  let original: Promise<string | undefined> | undefined;
  const readOriginal = async () =>
    baseline ? (await store.read(baseline.tree, [path])).get(path)?.toString() : edit.onDisk();
  const edit: Edit = {
    workspace,
    path,
    content,
    openFindings: openFindings.filter(({ file }) => file === path),
    onDisk: () => textOnDisk(join(workspace.root, path)),
    original: () => (original ??= readOriginal()),
  };
  for (const { kind, ...planCheck } of diffChecksOf(items).sort(inTableOrder)) {
    const finding = coveredBy(workspace, planCheck.item)(path) && (await kind.onEdit?.(edit, planCheck));
    if (!finding) continue;
    if (await isHarmless(workspace, baseline, edit)) return undefined;
    // A file that this kind would never see in a diff is not refused either.
    if (kind.fingerprints || (baseline && (await edit.original()) !== undefined)) return finding;
    if (!(await store.isIgnored(path))) return finding;
  }
  return undefined;
}

/** Why this shell line must not be run, if it runs what a `never-run` names. It starts no process. */
export function refuseCommand(
  workspace: Workspace,
  items: Item[],
  { command, cwd }: { command: string; cwd: string },
): Finding | undefined {
  const bans = checksOfItems(items).flatMap(({ item, check }) => (check.kind === 'never-run' ? { item, check } : []));
  if (bans.length === 0) return undefined;
  const commands = commandsIn(command, { cwd, home: workspace.system.home });
  return bans.flatMap((ban) => refuseRun(workspace, commands, ban) ?? [])[0];
}

/** Each costs a git process. What is passed over here is found in the diff. */
const MAX_IGNORE_LOOKUPS = 10;

/**
 * Why a shell line must not write to these paths, which may be folders or hold wildcards, if that breaks a `protect` or
 * an `only`. The files of `openFindings` may be repaired. A write that breaks neither starts no process.
 */
export async function refuseWrites(
  workspace: Workspace,
  items: Item[],
  absolutePaths: string[],
  openFindings: Finding[] = [],
): Promise<Finding | undefined> {
  const checks = diffChecksOf(items).filter(({ check }) => check.kind === 'protect' || check.kind === 'only');
  if (checks.length === 0) return undefined;
  const places = absolutePaths.flatMap((path) => placesOf(workspace, path));
  const [store, isLeftOut] = [openStore(workspace), leftOut(workspace)];
  let lookups = 0;
  const isSeen = async (path: string) => lookups++ < MAX_IGNORE_LOOKUPS && !(await store.isIgnored(path));

  for (const { kind, ...planCheck } of checks.sort(inTableOrder)) {
    const [covers, protects] = [coveredBy(workspace, planCheck.item), kind.fingerprints?.(planCheck.check)];
    for (const { path: place, exists, isPattern } of places) {
      if (!protects && (isPattern || cachesIn(place).length > 0)) continue;
      const isFolder = place.endsWith('/');
      const under = () => (protects ? protectedAmong(workspace, [protects], [place]) : filesUnder(workspace, place));
      for (const path of (isFolder ? under() : [place]).filter((file) => covers(file) && !isLeftOut(file))) {
        const unknown = { content: undefined, onDisk: () => undefined, original: async () => undefined };
        const open = openFindings.filter(({ file }) => file === path);
        const finding = await kind.onEdit?.({ workspace, path, openFindings: open, ...unknown }, planCheck);
        if (!finding) continue;
        if (protects) return finding;
        // What does not exist may be a folder, as in `rm -rf dist`, which `dist/` ignores.
        if ((isFolder || !exists) && !(await isSeen(isFolder ? `${place}x` : `${place}/x`))) break;
        if (await isSeen(path)) return finding;
      }
    }
  }
  return undefined;
}

function textOnDisk(file: string): string | undefined {
  const stats = statOf(file);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(file, 'utf8') : undefined;
}

/** Whether the edit puts the file back as the baseline has it, ticks a box or logs a decision. */
async function isHarmless(workspace: Workspace, baseline: Capture | undefined, edit: Edit): Promise<boolean> {
  const { path, content } = edit;
  if (content === undefined) return false;
  const original = await edit.original();
  if (original === undefined)
    return !!baseline && fingerprintsOf(workspace, baseline).files.get(path) === blobId(Buffer.from(content));
  // Hosts show a file with LF, and keep its line endings when they write it.
  return normalizeText(original) === normalizeText(content) || isBookkeeping(path, original, content);
}
