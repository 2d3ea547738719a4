import { pathsOf } from '../checkpoints/diff.ts';
import { cachesIn } from '../checkpoints/disk.ts';
import { ifTooLarge } from '../checkpoints/git.ts';
import { type Change, openStore, type Store } from '../checkpoints/store.ts';
import { isManifest, packagesIn } from '../ecosystems/dependencies.ts';
import type { Check } from '../patterns/check-syntax.ts';
import { compileGlobs } from '../patterns/globs.ts';
import { compileRegex } from '../patterns/regex.ts';
import type { Item } from '../plan/parse.ts';
import { identityOf } from '../plan/plan.ts';
import { digest, normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Capture, changesOf } from './capture.ts';
import { BOOKKEEPING_FILES, type Finding, isBookkeeping, isOwnFile, isPlanFile } from './finding.ts';
import {
  changedFile,
  checksOfItems,
  forbiddenLine,
  newPackage,
  type PlanCheck,
  unchecked,
  unreadableManifest,
} from './messages.ts';

export type Forbid = Extract<Check, { kind: 'forbid' }>;

export interface Line {
  line: number;
  text: string;
}

export function filesOf({ patterns }: Forbid): (path: string) => boolean {
  const matches = patterns.length > 0 ? compileGlobs(patterns) : () => true;
  return (path) => !isPlanFile(path) && matches(path);
}

/** Line by line as git counts them. */
export const linesOf = (text: string): Line[] =>
  text
    .replace(/^\uFEFF/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line, at) => ({ line: at + 1, text: line }));

export function matching<T extends Line>({ regex, flags }: Forbid, lines: T[]): T[] {
  const matches = compileRegex(regex, flags);
  return lines.filter(({ text }) => matches(text));
}

/** The lines that `earlier` lacks. One that was only moved or indented is not new; a second copy of it is. */
export function linesNotIn(lines: Line[], earlier: Line[]): Line[] {
  const left = new Map<string, number>();
  for (const { text } of earlier) left.set(text.trim(), (left.get(text.trim()) ?? 0) + 1);
  return lines.filter(({ text }) => {
    const copies = left.get(text.trim()) ?? 0;
    left.set(text.trim(), copies - 1);
    return copies <= 0;
  });
}

interface Diff {
  store: Store;
  from: string;
  to: string;
  changes: Change[];
  /** Fingerprints of the breaches that do not count. */
  allowed: ReadonlySet<string>;
}

export interface Breach {
  finding: Finding;
  /** Stands for this check and what broke it, so that any other breach has another. Null if nothing is known. */
  print: string | null;
}

const hashOf = ({ item, check }: PlanCheck, path: string, ...what: (string | number | null)[]): string =>
  digest(JSON.stringify([identityOf(item), check.source, path, ...what]));

/** One generated file must not bury every other finding. */
const LINES_PER_FILE = 20;

/** What breaks the `protect`, `only`, `forbid` and `no-new-dependencies` checks of these items. */
export async function checkChanges(
  workspace: Workspace,
  items: Item[],
  baseline: Capture,
  current: Capture,
): Promise<Finding[]> {
  return (await breachesOf(workspace, items, baseline, current)).map(({ finding }) => finding);
}

/** As `checkChanges`, less the breaches that the user has allowed. */
export async function breachesOf(
  workspace: Workspace,
  items: Item[],
  baseline: Capture,
  current: Capture,
  allowedPrints: string[] = [],
): Promise<Breach[]> {
  const allowed = new Set(allowedPrints);
  const rules = checksOfItems(items).filter(({ check }) => check.kind !== 'run');
  const changes = rules.length > 0 ? await changesOf(workspace, baseline, current) : [];
  const diff = { store: openStore(workspace), from: baseline.tree, to: current.tree, changes, allowed };
  const findings: Breach[][] = [];
  for (const { item, check } of changes.length > 0 ? rules : []) {
    if (check.kind === 'forbid')
      findings.push(
        await forbiddenLines(diff, { item, check }).catch((thrown) => [
          { finding: unchecked({ item, check }, ifTooLarge(thrown)), print: null },
        ]),
      );
    else if (check.kind === 'no-new-dependencies') findings.push(await newPackages(diff, { item, check }));
    else findings.push(await changedFiles(diff, { item, check }));
  }
  return findings.flat().filter(({ print }) => !print || !allowed.has(print));
}

/** Tells which paths a `protect` or an `only` puts off limits. */
export function offLimits({ check }: PlanCheck): (path: string) => boolean {
  if (check.kind !== 'protect' && check.kind !== 'only') return () => false;
  const matches = compileGlobs(check.patterns);
  return check.kind === 'protect' ? matches : (path) => !matches(path) && !isOwnFile(path);
}

async function changedFiles(diff: Diff, rule: PlanCheck): Promise<Breach[]> {
  const isOffLimits = offLimits(rule);
  const broken = diff.changes.filter((change) => pathsOf(change).some(isOffLimits));
  const books = broken.filter(({ path, blob, oldPath }) => blob && !oldPath && BOOKKEEPING_FILES.includes(path));
  const excused = (await withTexts(diff, books))
    .filter(({ path, before, after }) => isBookkeeping(path, before, after))
    .map(({ path }) => path);
  const written = broken.flatMap(({ path, blob }) => (blob ? [path] : []));
  // The findings stand without their lines.
  const added = await diff.store.addedLines(diff.from, diff.to, written).catch((thrown) => ifTooLarge(thrown) && []);
  const firstLines = new Map(added.toReversed().map(({ path, line }) => [path, line]));
  return broken.flatMap((change) =>
    pathsOf(change)
      .filter((path) => isOffLimits(path) && !excused.includes(path))
      .map((path) => ({
        finding: changedFile(rule, change, path, firstLines.get(path) ?? null),
        print: hashOf(rule, path, path === change.path ? change.blob : null),
      })),
  );
}

async function forbiddenLines(diff: Diff, rule: PlanCheck<Forbid>): Promise<Breach[]> {
  const paths = diff.changes.map(({ path }) => path).filter(filesOf(rule.check));
  const hits = paths.length > 0 ? matching(rule.check, await diff.store.addedLines(diff.from, diff.to, paths)) : [];
  const hitPaths = new Set(hits.map(({ path }) => path));
  const suspects = diff.changes.filter(({ path }) => hitPaths.has(path));
  return (await withTexts(diff, suspects)).flatMap(({ path, before, after }) => {
    const added = hits.filter((hit) => hit.path === path);
    const numbers = new Set(added.map(({ line }) => line));
    const untouched = linesOf(after).filter(({ line }) => !numbers.has(line));
    const copies = new Map<string, number>();
    const fresh = linesNotIn(added, linesNotIn(linesOf(before), untouched)).flatMap((line) => {
      const text = line.text.trim();
      const copy = (copies.get(text) ?? 0) + 1;
      copies.set(text, copy);
      const print = hashOf(rule, path, text, copy);
      return diff.allowed.has(print) ? [] : { ...line, print };
    });
    const shown = fresh.slice(0, LINES_PER_FILE);
    return shown.map((line) => ({
      finding: forbiddenLine(rule, path, line, line === shown.at(-1) ? fresh.length - shown.length : 0),
      print: line.print,
    }));
  });
}

async function newPackages(diff: Diff, rule: PlanCheck): Promise<Breach[]> {
  const manifests = diff.changes.filter(({ path, blob }) => blob && isManifest(path) && cachesIn(path).length === 0);
  return (await withTexts(diff, manifests)).flatMap(({ path, oldPath = path, before, after }) => {
    // Ignored or oversized, and known only by its fingerprint.
    if (!after) return [];
    const known = before && isManifest(oldPath) ? packagesIn(oldPath, normalizeText(before)) : [];
    const named = packagesIn(path, normalizeText(after));
    if (!named) {
      const finding: Finding = { ...unreadableManifest(rule, path), severity: known ? 'error' : 'warning' };
      return [{ finding, print: hashOf(rule, path, after) }];
    }
    const added = linesNotIn(linesOf(after), linesOf(before));
    // Manifests differ in how they spell a name: "Flask_Login", or "group:artifact" on two lines.
    const plain = (text: string) => text.toLowerCase().replace(/[_.]/g, '-');
    const mentions = (text: string, name: string) => plain(text).includes(plain(name.replace(/.*:/, '')));
    return named
      .filter((name) => !(known ? known.includes(name) : mentions(before, name)))
      .map((name) => ({
        finding: newPackage(rule, path, added.find(({ text }) => mentions(text, name))?.line ?? null, name),
        print: hashOf(rule, path, name),
      }));
  });
}

/** The changes with their text on both sides; '' where there is none. */
async function withTexts({ store, from, to }: Diff, changes: Change[]) {
  const [oldPaths, paths] = [changes.map(({ path, oldPath }) => oldPath ?? path), changes.map(({ path }) => path)];
  const [before, after] = await Promise.all([store.read(from, oldPaths), store.read(to, paths)]);
  return changes.map((change) => ({
    ...change,
    before: before.get(change.oldPath ?? change.path)?.toString() ?? '',
    after: after.get(change.path)?.toString() ?? '',
  }));
}
