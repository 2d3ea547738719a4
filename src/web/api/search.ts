// Searches a run's paths, changed lines and messages for a literal text, in any case.
import { type Change, linesOfPairs, type PatchLine } from '../../checkpoints/diff.ts';
import { ifTooLarge } from '../../checkpoints/git.ts';
import type { Mask } from '../../config/redact.ts';
import { printable, spelledOut, squeeze } from '../../diagnostics/text.ts';
import { readJournal } from '../../loop/journal.ts';
import { decisionsOfLoop } from '../../loop/own-decisions.ts';
import { readSeal } from '../../loop/runs.ts';
import type { JournalEntry, Loop } from '../../loop/state.ts';
import { readDecisions } from '../../plan/decisions.ts';
import { PROJECT_FILES } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { type Step, secretTest, stepsOf, touchesByFile } from './changes.ts';

export interface Said {
  by: 'agent' | 'user' | 'decision';
  /** Null if no iteration has ended since. */
  number: number | null;
  text: string;
}

/** All that was said in a run, by iteration. */
export function saidIn(workspace: Workspace, loop: Loop): Said[] {
  const entries = readJournal(workspace, loop.run);
  const ends = entries.flatMap(({ event, loop: { iteration, updatedAt } }) =>
    event.type === 'iteration' ? { number: iteration, text: event.message, time: Date.parse(updatedAt) } : [],
  );
  const ended = (number: number | null) => (ends.some((end) => end.number === number) ? number : null);
  const decisions = decisionsOfLoop(workspace, readDecisions(workspace), loop).map(({ time, text }): Said => {
    // A decision has only a time, to the second, so the message that quotes it is the better sign.
    const since = ends.filter((end) => end.time >= Date.parse(time));
    const end = since.find((each) => each.text.includes(`${text}</decision>`)) ?? since[0];
    return { by: 'decision', number: end?.number ?? null, text };
  });
  const task = { text: readSeal(workspace, entries[0]?.loop ?? loop).prompt, iteration: ends[0]?.number ?? null };
  const all: Said[] = [
    ...[task, ...usersMessages(entries, loop)].map(
      ({ text, iteration }): Said => ({ by: 'user', number: ended(iteration), text }),
    ),
    ...ends.map(({ number, text }): Said => ({ by: 'agent', number, text })),
    ...decisions,
  ];
  const order = ({ number }: Said) => number ?? Number.MAX_SAFE_INTEGER;
  return all
    .filter(({ text }) => text)
    .map((said) => ({ ...said, text: printable(said.text) }))
    .sort((a, b) => order(a) - order(b));
}

/** A loop keeps only the start of its latest messages, but each was in some line of the journal. */
function usersMessages(entries: JournalEntry[], { said }: Loop) {
  const found = new Map<string, Loop['said'][number]>();
  const given = entries.flatMap(({ loop }) => loop.said.filter(({ iteration }) => iteration !== null));
  for (const message of [...given, ...said]) {
    const key = `${message.iteration} ${message.text.slice(0, 500)}`;
    if (!found.has(key)) found.set(key, message);
  }
  return [...found.values()];
}

/** A match, with the text on either side. */
export type Excerpt = [before: string, match: string, after: string];

const AROUND = 80;
const MAX_RESULTS = 200;

const firstOf = <T>(all: T[]) => ({ found: all.slice(0, MAX_RESULTS), total: all.length });

function excerptOf(text: string, pattern: RegExp): Excerpt | undefined {
  const match = pattern.exec(text);
  if (!match) return undefined;
  const end = match.index + match[0].length;
  const before = text.slice(Math.max(0, match.index - AROUND), match.index).replace(/^[\uDC00-\uDFFF]/, '');
  const after = text.slice(end, end + AROUND).replace(/[\uD800-\uDBFF]$/, '');
  return [
    match.index > AROUND ? `…${before}` : before.trimStart(),
    match[0],
    after + (end + AROUND < text.length ? '…' : ''),
  ];
}

export async function searchRun(workspace: Workspace, loop: Loop, text: string, mask: Mask) {
  const pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&').replace(/\s+/g, '\\s+'), 'iu');
  // Only the masked text decides, or the results would confirm a guess at a secret. The first test just saves time.
  const find = (within: string) =>
    pattern.test(within) ? excerptOf(spelledOut(squeeze(mask(within))), pattern) : undefined;
  const steps = await stepsOf(workspace, loop);
  const files = [...touchesByFile(steps)]
    .filter(([path]) => pattern.test(path))
    .map(([path, touches]) => ({ path, first: touches[0]?.number ?? null }))
    .sort((a, b) => a.path.length - b.path.length || a.path.localeCompare(b.path));
  const messages = saidIn(workspace, loop).flatMap(({ text: said, ...who }) => {
    const excerpt = find(said.replace(/<\/?(decision|blocked|broke)>/g, ' '));
    return excerpt ? { ...who, excerpt } : [];
  });
  const { hits, tooLarge } = await searchLines(workspace, steps, find, secretTest(steps));
  return { files: firstOf(files), messages: firstOf(messages), lines: firstOf(hits), tooLarge };
}

/** The first line that matches in one iteration's change to one file, and how many do. */
interface LineHit extends Pick<PatchLine, 'sign' | 'line'> {
  number: number;
  path: string;
  excerpt: Excerpt;
  count: number;
}

/** One git process, unless the diffs do not fit in memory together. `tooLarge` has the iterations that do not alone. */
async function searchLines(
  workspace: Workspace,
  steps: Step[],
  find: (text: string) => Excerpt | undefined,
  isSecret: (change: Change) => boolean,
): Promise<{ hits: LineHit[]; tooLarge: number[] }> {
  const pairs = steps.map(({ pair }) => pair);
  const patches = await linesOfPairs(workspace, pairs).catch((thrown) => void ifTooLarge(thrown));
  if (!patches) {
    if (steps.length === 1) return { hits: [], tooLarge: steps.map(({ number }) => number) };
    const early = await searchLines(workspace, steps.slice(0, steps.length >> 1), find, isSecret);
    const late = await searchLines(workspace, steps.slice(steps.length >> 1), find, isSecret);
    return { hits: [...early.hits, ...late.hits], tooLarge: [...early.tooLarge, ...late.tooLarge] };
  }
  const hits = steps.flatMap(({ number, pair, changes }) => {
    // The decisions are among the messages.
    const left = new Set([PROJECT_FILES.decisions, ...changes.filter(isSecret).map(({ path }) => path)]);
    const byFile = new Map<string, LineHit>();
    for (const { path, sign, line, text } of patches.get(pair)?.() ?? []) {
      const excerpt = sign !== '@' && !left.has(path) && find(text);
      if (!excerpt) continue;
      const hit = byFile.get(path) ?? { number, path, sign, line, excerpt, count: 0 };
      byFile.set(path, { ...hit, count: hit.count + 1 });
    }
    return [...byFile.values()];
  });
  return { hits, tooLarge: [] };
}
