// What a kind of check has to provide, and the helpers that the kinds share.

import { pathsOf } from '../../checkpoints/diff.ts';
import type { Change, Store } from '../../checkpoints/store.ts';
import { type Details, error } from '../../diagnostics/diagnostic.ts';
import type { Check, KindName } from '../../patterns/check-syntax.ts';
import { compileGlobs } from '../../patterns/globs.ts';
import type { Item } from '../../plan/parse.ts';
import { identityOf, titleOf } from '../../plan/plan.ts';
import { ignoresCase } from '../../workspace/paths.ts';
import { digest } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Finding } from '../finding.ts';
import { changedTexts } from '../tree-files.ts';

export interface Kind<Name extends KindName> {
  /** What breaks the check in the changes since the baseline. Not called if nothing has changed. */
  onDiff(diff: Diff, planCheck: PlanCheck<Name>): Promise<Breach[]>;
  /** Why to refuse an edit before it is made. This runs on every edit, so an innocent one must start no process. */
  onEdit?(edit: Edit, planCheck: PlanCheck<Name>): Promise<Finding | undefined>;
  /** The files that stay in the checkpoints even if the agent adds them to `.gitignore`. */
  watches(workspace: Workspace, check: Check<Name>): (path: string) => boolean;
  /** Globs of the files that count even if no checkpoint holds them, because they are ignored or too large. */
  fingerprints?(check: Check<Name>): string[];
  /** Whether the user can accept one of its findings with `amend --finding`. */
  canBeAllowed: boolean;
  /** In a loop, the files that the proof commands have written do not break it. */
  skipsGenerated?: boolean;
  /**
   * It is about the work as a whole, and so is no drift in the middle of it. `onDiff` gets every change, also those
   * outside a path rule's `paths`.
   */
  atEndOnly?: boolean;
}

/** A check with the plan's bullet that holds it. */
export interface PlanCheck<Name extends KindName = KindName> {
  item: Item;
  check: Check<Name>;
}

export interface Diff {
  workspace: Workspace;
  store: Store;
  /** The tree of the baseline. */
  from: string;
  to: string;
  changes: Change[];
  /** The hashes of the breaches that the user has allowed. */
  allowed: ReadonlySet<string>;
}

export interface Breach {
  finding: Finding;
  /** From `hashOf`. Null if the check could not be made, which cannot be allowed. */
  hash: string | null;
}

/** An edit that the agent is about to make. */
export interface Edit {
  workspace: Workspace;
  /** Relative to the project. */
  path: string;
  /** The file after the edit; undefined if that is unknown. */
  content: string | undefined;
  /** The file's findings from the last iteration. */
  openFindings: Finding[];
  /** The file as it is now; undefined if it is missing or too large. */
  onDisk(): string | undefined;
  /** The file in the baseline, if it was there. This starts git. With no baseline, the file on disk. */
  original(): Promise<string | undefined>;
}

/** A check's patterns. Where the disk takes `Secrets/` for `secrets/`, so do they. */
export const globsIn = (workspace: Workspace, patterns: string[]): ((path: string) => boolean) =>
  compileGlobs(patterns, ignoresCase(workspace));

/** The files that a bullet's checks cover: those of its path rule, or all. */
export const coveredBy = (workspace: Workspace, { paths }: Item): ((path: string) => boolean) =>
  paths ? globsIn(workspace, paths) : () => true;

/** Identifies a check and what broke it, so that allowing one breach allows no other. Seals store it. */
export const hashOf = ({ item, check }: PlanCheck, path: string, ...what: (string | number | null)[]): string =>
  digest(JSON.stringify([identityOf(item), check.source, path, ...what]));

export const findingOf = ({ item, check }: PlanCheck, message: string, details: Details): Finding => ({
  ...error(check.kind, message, details),
  invariant: titleOf(item),
});

export const OR_ASK = 'If the goal cannot be reached otherwise, stop and ask the user.';

/** The changes with their text on both sides; '' where there is none. */
export async function withTexts({ workspace, from, to }: Diff, changes: Change[]) {
  const { before, after } = await changedTexts(workspace, from, to, changes.flatMap(pathsOf));
  return changes.map((change) => ({
    ...change,
    before: before.get(change.oldPath ?? change.path) ?? '',
    after: after.get(change.path) ?? '',
  }));
}

export interface Line {
  line: number;
  text: string;
}

/** Line by line as git counts them. */
export const linesOf = (text: string): Line[] =>
  text
    .replace(/^\uFEFF/, '')
    .replace(/\r?\n$/, '')
    .split(/\r?\n/)
    .map((line, at) => ({ line: at + 1, text: line }));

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
