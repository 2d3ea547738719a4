// Tells two authors' lines apart in one file. `git merge-file` cannot: to it, changes to neighbouring lines clash.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Workspace } from '../workspace/workspace.ts';
import { withScratch } from './disk.ts';
import { firstLine, storeGit, treeGit } from './git.ts';
import { type Entry, readFiles, type Versions } from './trees.ts';

/** `removed` lines at the index `at` of the old file make way for `added` lines at `newAt` of the new one. */
interface Hunk {
  at: number;
  removed: number;
  newAt: number;
  added: number;
}

/** None for binary files. A line that only gains its line ending, as when another is added below it, is unchanged. */
async function hunksOf(workspace: Workspace, from: string, to: string): Promise<Hunk[]> {
  const patch = await treeGit(workspace, ['diff', '-U0', '--ignore-cr-at-eol', from, to]);
  return [...patch.toString('latin1').matchAll(/\n@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@/g)].map((found) => {
    const [removed, added] = [Number(found[2] ?? 1), Number(found[4] ?? 1)];
    return { at: Number(found[1]) - Math.sign(removed), removed, newAt: Number(found[3]) - Math.sign(added), added };
  });
}

export async function onlyAddsLines(workspace: Workspace, from: string, to: string): Promise<boolean> {
  const hunks = await hunksOf(workspace, from, to);
  return hunks.length > 0 && hunks.every(({ removed }) => removed === 0);
}

/**
 * `base` with the edit that turned `from` into `to`, but for the part of it that rewrites what `from` has and `base`
 * lacks. So `base` differs from `to` afterwards in the places where it differed from `from`, and nowhere else.
 */
export async function applySeparateEdit(
  workspace: Workspace,
  { base, from, to }: Versions,
): Promise<Entry | undefined> {
  if (!from || !to) return to;
  if (!base) return undefined;
  const mode = from.mode === to.mode ? base.mode : to.mode;
  if (base.blob === from.blob || base.blob === to.blob) return { mode, blob: to.blob };
  const [first, second] = [
    await hunksOf(workspace, base.blob, from.blob),
    await hunksOf(workspace, from.blob, to.blob),
  ];
  const files = await readFiles(workspace, new Map(Object.entries({ base, from, to })));
  if ([...files.values()].some((bytes) => bytes.includes(0))) return { mode, blob: base.blob };
  // Latin-1 keeps every byte, whatever the encoding.
  const linesOf = (name: string) =>
    files
      .get(name)
      ?.toString('latin1')
      .match(/[^\n]*\n|[^\n]+/g) ?? [];
  const text = mergeLines(linesOf('base'), linesOf('from'), linesOf('to'), first, second);
  return withScratch(workspace, async (folder) => {
    writeFileSync(join(folder, 'merged'), text, 'latin1');
    return { mode, blob: firstLine(await storeGit(workspace, ['hash-object', '-w', 'merged'], { folder })) };
  });
}

/** `first` leads from `base` to `from`, and `second` from there to `to`. */
function mergeLines(base: string[], from: string[], to: string[], first: Hunk[], second: Hunk[]): string {
  const origins = originsOf(base.length, first);
  const kept = [...base];
  // No hunk shows a new line ending.
  for (const [newAt, at] of originsOf(from.length, second).entries()) {
    const [index = -1, line] = [origins[at], to[newAt]];
    if (index >= 0 && line && line !== from[at]) kept[index] = line;
  }
  const inserted = new Map<number, string[]>();
  for (const { at, removed, newAt, added } of second.flatMap(lineByLine)) {
    const gone = origins.slice(at, at + removed);
    if (gone.includes(-1)) continue;
    for (const index of gone) kept[index] = '';
    const gapStart = (origins.slice(0, at).findLast((index) => index >= 0) ?? -1) + 1;
    const gapEnd = origins.slice(at).find((index) => index >= 0) ?? base.length;
    // Lines that the first edit removed here, and the second puts back, are in `base` already.
    const gap = removed === 0 ? base.slice(gapStart, gapEnd) : [];
    const fresh = to.slice(newAt, newAt + added).filter((line) => !gap.includes(line));
    const place = removed > 0 || origins[at - 1] === -1 ? gapEnd : gapStart;
    inserted.set(place, [...(inserted.get(place) ?? []), ...fresh]);
  }
  const merged = [...kept, ''].flatMap((line, index) => [...(inserted.get(index) ?? []), line]).filter(Boolean);
  const ending = to[0]?.endsWith('\r\n') ? '\r\n' : '\n';
  return merged
    .map((line, index) => (index < merged.length - 1 && !line.endsWith('\n') ? line + ending : line))
    .join('');
}

/** For each line after the hunks, its index before them, or -1 if it is new. */
function originsOf(length: number, hunks: Hunk[]): number[] {
  const origins: number[] = [];
  let next = 0;
  for (const { at, removed, added } of [...hunks, { at: length, removed: 0, added: 0 }]) {
    while (next < at) origins.push(next++);
    for (let line = 0; line < added; line++) origins.push(-1);
    next += removed;
  }
  return origins;
}

/** A hunk that adds as many lines as it removes has most likely rewritten each in its place. */
const lineByLine = (hunk: Hunk): Hunk[] =>
  hunk.removed === hunk.added
    ? Array.from({ length: hunk.added }, (_, n) => ({ at: hunk.at + n, removed: 1, newAt: hunk.newAt + n, added: 1 }))
    : [hunk];
