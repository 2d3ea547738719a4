import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobId, leftOut, MAX_FILE_BYTES } from '../checkpoints/disk.ts';
import { openStore } from '../checkpoints/store.ts';
import type { Item } from '../plan/parse.ts';
import { normalizeText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Finding, isBookkeeping } from './finding.ts';
import { type Capture, fingerprintsOf } from './fingerprints.ts';
import type { Edit } from './kinds/kind.ts';
import { diffChecksOf, inTableOrder } from './kinds.ts';

/** Why this edit must not be made, if it breaks a check. An edit that breaks none starts no process. */
export async function refuseEdit(
  workspace: Workspace,
  items: Item[],
  baseline: Capture,
  { path, content }: Pick<Edit, 'path' | 'content'>,
  openFindings: Finding[],
): Promise<Finding | undefined> {
  if (leftOut(workspace)(path)) return undefined;
  const store = openStore(workspace);
  let original: Promise<string | undefined> | undefined;
  const edit: Edit = {
    path,
    content,
    openFindings: openFindings.filter(({ file }) => file === path),
    onDisk: () => textOnDisk(join(workspace.root, path)),
    original: () => (original ??= store.read(baseline.tree, [path]).then((files) => files.get(path)?.toString())),
  };
  for (const { kind, ...planCheck } of diffChecksOf(items).sort(inTableOrder)) {
    const finding = await kind.onEdit?.(edit, planCheck);
    if (!finding) continue;
    if (await isHarmless(workspace, baseline, edit)) return undefined;
    // A file that this kind would never see in a diff is not refused either.
    if (kind.fingerprints || (await edit.original()) !== undefined || !(await store.isIgnored(path))) return finding;
  }
  return undefined;
}

function textOnDisk(file: string): string | undefined {
  const stats = statOf(file);
  return stats?.isFile() && stats.size <= MAX_FILE_BYTES ? readFileSync(file, 'utf8') : undefined;
}

/** Whether the edit puts the file back as the baseline has it, ticks a box or logs a decision. */
async function isHarmless(workspace: Workspace, baseline: Capture, edit: Edit): Promise<boolean> {
  const { path, content } = edit;
  if (content === undefined) return false;
  const original = await edit.original();
  if (original === undefined)
    return fingerprintsOf(workspace, baseline).files.get(path) === blobId(Buffer.from(content));
  // Hosts show a file with LF, and keep its line endings when they write it.
  return normalizeText(original) === normalizeText(content) || isBookkeeping(path, original, content);
}
