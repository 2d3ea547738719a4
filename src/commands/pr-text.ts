// The title and the description of a pull request.

import { bullets, code, listUpTo, oneLine, paragraphs, printable } from '../diagnostics/text.ts';
import { STALE, stateLabel } from '../loop/notices.ts';
import type { Work } from '../loop/pr/files.ts';
import { MARK } from '../loop/pr/github.ts';
import type { Status } from '../loop/status.ts';

/** GitHub takes 256 characters of a title and 65,536 of a description. A title is a commit's subject too. */
const MAX_TITLE = 72;
const MAX_BODY = 60_000;
const MAX_NAMED = 20;

/** GitHub closes an issue that is named after such a word, by its number or its address. */
const CLOSING = /\b(clos|fi|resolv)((?:e[sd]?|x(?:e[sd])?):?\s+(?:[\w./-]*#\d|GH-\d|https?:))/gi;
const closingNothing = (text: string) => text.replace(CLOSING, '$1\u200b$2');

export function titleOf(prompt: string): string {
  const first = printable(prompt).trim().split('\n', 1)[0] ?? '';
  const title = oneLine(first.replace(/^#+\s+/, ''), MAX_TITLE) || 'Work of a SoloBot loop';
  return closingNothing(title).replace(/(?<!\w)@(?=\w)/g, '@\u200b');
}

const span = (text: string) => code(oneLine(printable(text), 200));
const named = (items: string[]) => listUpTo(items.map(span), MAX_NAMED);

/** Null if the pull request is ready for review. */
export function draftReason(status: Status, { leftOut }: Work, untested: string[]): string | null {
  if (status.state !== 'done') return `The loop is not done: its state is ${stateLabel(status)}.`;
  if (status.stale) return `The loop's verdict is stale. ${STALE}`;
  if (untested.length > 0) return `The branch has changed since the checks ran, in ${named(untested)}.`;
  return leftOut.some(({ needed }) => needed) ? "Some of the agent's files had to be left out." : null;
}

/** How the branch differs from what the report describes. `others` are the commits that the loop did not make. */
export function caveats(
  { leftOut, lacks, bySetup }: Work,
  others: { id: string; subject: string }[],
  base: string,
): string[] {
  const reasons = [...new Set(leftOut.map(({ why }) => why))].map(
    (why) => `Left out, since ${why}: ${named(leftOut.filter((each) => each.why === why).map(({ path }) => path))}.`,
  );
  const commits = others.map(({ id, subject }) => `${id.slice(0, 7)} ${subject}`);
  const [setups, users] = [lacks.filter((path) => bySetup.has(path)), lacks.filter((path) => !bySetup.has(path))];
  return [
    reasons.length + lacks.length > 0 && 'This branch is not exactly what the checks ran on.',
    users.length > 0 && `They ran with uncommitted work that it lacks, in ${named(users)}.`,
    setups.length > 0 && `They ran with what the worktree's setup wrote, in ${named(setups)}.`,
    ...reasons,
    others.length > 0 && `It also holds commits that are not this loop's and not in ${span(base)}: ${named(commits)}.`,
  ].filter((text) => text !== false);
}

export function bodyOf(draft: string | null, notes: string[], report: string): string {
  const whole = closingNothing(
    paragraphs(draft && `**Draft.** ${draft}`, notes.length > 0 && bullets(notes), printable(report)),
  );
  if (whole.length <= MAX_BODY) return `${paragraphs(whole, MARK)}\n`;
  // Between lines, since half a code span would turn the text in it into markup.
  const kept = whole.slice(0, whole.lastIndexOf('\n', MAX_BODY));
  return `${paragraphs(kept, 'The rest is too long for GitHub. `solobot report` has all of it.', MARK)}\n`;
}
