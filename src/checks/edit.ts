import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { blobId, leftOut, MAX_FILE_BYTES } from '../checkpoints/disk.ts';
import { openStore } from '../checkpoints/store.ts';
import type { Item } from '../plan/parse.ts';
import { normalizeText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Capture, fingerprintsOf } from './capture.ts';
import { type Finding, isBookkeeping } from './finding.ts';
import { filesOf, type Line, linesNotIn, linesOf, matching, offLimits } from './kinds.ts';
import { checksOfItems, forbiddenLine, type PlanCheck, refusedFile } from './messages.ts';

export interface ProposedEdit {
  /** Relative to the project. */
  path: string;
  /** The file after the edit; undefined if that is unknown. */
  content: string | undefined;
}

/** The check that this edit would break. An edit that breaks none is let through without starting a process. */
export async function refuseEdit(
  workspace: Workspace,
  items: Item[],
  baseline: Capture,
  edit: ProposedEdit,
  standing: Finding[],
): Promise<Finding | undefined> {
  const { path, content } = edit;
  if (leftOut(workspace)(path)) return undefined;
  const rules = checksOfItems(items);
  const repairing = standing.some(({ file, code }) => file === path && (code === 'protect' || code === 'only'));
  const barred = repairing ? [] : rules.filter((rule) => offLimits(rule)(path));
  const forbidden = rules.map((rule) => ({ rule, lines: addsForbidden(workspace, rule, edit) }));
  if (barred.length === 0 && forbidden.every(({ lines }) => lines.length === 0)) return undefined;

  const store = openStore(workspace);
  const original = (await store.read(baseline.tree, [path])).get(path)?.toString();
  const harmless = content !== undefined && restores(workspace, baseline, path, original, content);
  if (harmless) return undefined;
  const protect = barred.find(({ check }) => check.kind === 'protect');
  if (protect) return refusedFile(protect, path);
  // What the diff would never show is not refused either.
  if (original === undefined && (await store.isIgnored(path))) return undefined;
  if (barred[0]) return refusedFile(barred[0], path);
  const unknown = new Set(linesNotIn(linesOf(content ?? ''), linesOf(original ?? '')).map(({ line }) => line));
  for (const { rule, lines } of forbidden) {
    const first = lines.find(({ line }) => unknown.has(line));
    if (first) return forbiddenLine(rule, path, first);
  }
  return undefined;
}

/** The matching lines that the file on disk does not have yet. */
function addsForbidden(workspace: Workspace, { check }: PlanCheck, { path, content }: ProposedEdit): Line[] {
  if (check.kind !== 'forbid' || content === undefined || !filesOf(check)(path)) return [];
  const file = join(workspace.root, path);
  const stats = statOf(file);
  const present = stats?.isFile() && stats.size <= MAX_FILE_BYTES ? linesOf(readFileSync(file, 'utf8')) : [];
  return matching(check, linesNotIn(linesOf(content), present));
}

function restores(
  workspace: Workspace,
  baseline: Capture,
  path: string,
  original: string | undefined,
  content: string,
) {
  if (original === undefined)
    return fingerprintsOf(workspace, baseline).files.get(path) === blobId(Buffer.from(content));
  // Hosts show a file with LF, and keep its line endings when they write it.
  return normalizeText(original) === normalizeText(content) || isBookkeeping(path, original, content);
}
