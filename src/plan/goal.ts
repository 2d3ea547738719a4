import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { redactor } from '../config/redact.ts';
import { slugOf } from '../diagnostics/text.ts';
import { fenced } from '../markdown/outline.ts';
import { renamePath } from '../workspace/files.ts';
import { displayPath, PROJECT_FILES } from '../workspace/paths.ts';
import { digest, readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { writeFile } from '../workspace/write.ts';
import { parseGoal } from './parse.ts';
import { identityOf, type PlanFiles, planFile } from './plan.ts';
import { goalTemplate } from './planmem.ts';

/** A hash of what a goal says, without its ticks and comments. Null for a goal that says nothing. */
export function goalFingerprint(text: string): string | null {
  const { summary, items } = parseGoal(text, PROJECT_FILES.goal);
  return summary || items.length > 0 ? digest([summary, ...items.map(identityOf)].join('\0')) : null;
}

/** A `goal.md` whose Summary reads back as exactly `prompt`, and that gains no section or check from it. */
export function goalText(prompt: string): string {
  const plain = goalTemplate(prompt);
  // The probe shows whether the prompt swallows what follows it, as an open fence or comment would.
  const read = parseGoal(`${plain}\n- probe`, PROJECT_FILES.goal);
  const faithful =
    !/[\n*_]/.test(prompt) && read.summary === prompt && read.items.length === 1 && read.diagnostics.length === 0;
  // A formatter leaves a fence alone.
  return faithful ? plain : goalTemplate(fenced(prompt));
}

const MARK = /\n*<!-- (?:Reached\. )?The next loop replaces this goal.*-->\n?/g;

/** Marks a goal that is only a prompt, or is reached, so that any clone can tell whether it was edited since. */
export function markReplaceable(text: string, why: 'prompt' | 'reached'): string {
  const bare = text.replace(MARK, '\n').trimEnd();
  const note = `${why === 'reached' ? 'Reached. ' : ''}The next loop replaces this goal unless you edit it.`;
  return `${bare}\n\n<!-- ${note} (${goalFingerprint(bare)}) -->\n`;
}

export const isReplaceable = (text: string): boolean => text.includes(`(${goalFingerprint(text)}) -->`);

export const isReached = (text: string): boolean => isReplaceable(text) && text.includes('<!-- Reached. ');

/** Moves `goal.md` into `archived-goals/`, with its secrets masked, and returns where. */
export function archiveGoal(workspace: Workspace, summary: string): string {
  const folder = planFile(workspace, 'archivedGoals');
  const mask = redactor(workspace);
  const day = workspace.system.now().toISOString().slice(0, 10);
  const slug = slugOf(mask(summary), 40) || 'goal';
  let file = join(folder, `${day}-${slug}.md`);
  for (let copy = 2; existsSync(file); copy += 1) file = join(folder, `${day}-${slug}-${copy}.md`);
  mkdirSync(folder, { recursive: true });
  renamePath(planFile(workspace, 'goal'), file);
  const text = readText(file) ?? '';
  if (mask(text) !== text) writeFile(file, mask(text));
  return displayPath(workspace, file);
}

/** The plan without a goal that is reached: its criteria and boundaries were for that goal alone. */
export const withoutReachedGoal = (files: PlanFiles): PlanFiles =>
  isReached(files.goal) ? { ...files, goal: '' } : files;
