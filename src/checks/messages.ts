import type { Change } from '../checkpoints/store.ts';
import { type Details, type Diagnostic, error } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import type { Check } from '../patterns/check-syntax.ts';
import type { Item } from '../plan/parse.ts';
import { titleOf } from '../plan/plan.ts';
import type { Finding } from './finding.ts';
import type { Line } from './kinds.ts';

// What the agent and the user read when a check is broken, or is about to be.

/** A check with the bullet that it stands in. */
export interface PlanCheck<Kind extends Check = Check> {
  item: Item;
  check: Kind;
}

export const checksOfItems = (items: Item[]): PlanCheck[] =>
  items.flatMap((item) => item.checks.map((check) => ({ item, check })));

const finding = ({ item, check }: PlanCheck, message: string, details: Details): Finding => ({
  ...error(check.kind, message, details),
  invariant: titleOf(item),
});

const BY_CONSENT = 'If the goal cannot be reached otherwise, stop and ask the user.';
const breach = ({ check }: PlanCheck) => `${check.kind === 'only' ? 'is outside' : 'is under'} \`${check.source}\``;

/** `path` is the side of the change that breaks a `protect` or an `only`. */
export function changedFile(rule: PlanCheck, change: Change, path: string, line: number | null): Finding {
  const [what, undo] = {
    added: ['was added', 'Remove it, or move it to where the plan allows.'],
    modified: ['was changed', 'Undo the change.'],
    deleted: ['was removed', 'Put it back as it was.'],
    renamed: [
      path === change.path ? `was moved here from ${change.oldPath}` : `was moved to ${change.path}`,
      'Move it back.',
    ],
  }[change.status];
  return finding(rule, `This file ${breach(rule)} and ${what}.`, {
    file: path,
    line,
    fix: `${undo} ${BY_CONSENT}`,
  });
}

export const refusedFile = (rule: PlanCheck, file: string): Finding =>
  finding(rule, `This file ${breach(rule)}.`, { file, fix: `Leave it alone, and find another way. ${BY_CONSENT}` });

export const forbiddenLine = (rule: PlanCheck, file: string, { line, text }: Line, more = 0): Finding =>
  finding(
    rule,
    `A new line matches \`${rule.check.source}\`${more ? ` (as do ${more} more below)` : ''}: ${oneLine(text, 160)}`,
    {
      file,
      line,
      fix: 'Do without what the pattern forbids; do not just spell it another way.',
    },
  );

export const newPackage = (rule: PlanCheck, file: string, line: number | null, name: string): Finding =>
  finding(rule, `"${name}" is a new dependency.`, {
    file,
    line,
    fix: `Remove it, from the lockfile too, and use what the project has. ${BY_CONSENT}`,
  });

export const unreadableManifest = (rule: PlanCheck, file: string): Finding =>
  finding(rule, 'This manifest cannot be parsed, so a new dependency in it would go unseen.', {
    file,
    fix: 'Repair its syntax.',
  });

export const unchecked = (rule: PlanCheck, { message, fix }: Diagnostic): Finding =>
  finding(rule, `Nothing shows that \`${rule.check.source}\` holds. ${message}`, { fix });

/** `how` is like "failed (exit 1)". */
export const failedCommand = (rule: PlanCheck, how: string, output: string): Finding =>
  finding(rule, `\`${rule.check.source}\` ${how}.${output && `\n${output}`}`, {
    file: rule.item.file,
    line: rule.item.line,
    fix: 'Run the command, and put right what it reports.',
  });
