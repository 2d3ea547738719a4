// The top of a report: whether the work can be merged, what to look at first, and what the agent says of it.

import { isError, located } from '../diagnostics/diagnostic.ts';
import { code, oneLine, printable } from '../diagnostics/text.ts';
import { openBoxLines } from '../proof/gates/open-tasks.ts';
import { undelivered } from './messages.ts';
import { STALE, testName } from './notices.ts';
import type { Report } from './report.ts';
import { latestReview } from './review.ts';
import { isLoss, type JournalEntry, type Loop } from './state.ts';

export interface Verdict {
  /** To "can I merge this?". `check` is "only after your own review". */
  answer: 'yes' | 'check' | 'no';
  /** `concerns`: it is verified, and `lookFirst` has something that the proof does not answer. */
  cause: 'verified' | 'concerns' | 'not-verified' | 'stale' | Exclude<Loop['state'], 'done'>;
  /** The reason, in English. */
  text: string;
}

/** Most urgent first. */
const TITLES = {
  losses: 'Gone',
  objections: 'The reviewer objects',
  failing: 'Failing',
  findings: 'Open findings',
  questions: 'Waiting for your answer',
  missing: 'Tests that no longer run or pass',
  'old-failures': 'Failing, as at the start',
  unreviewed: 'Not reviewed',
  withdrawn: 'Taken back by the agent',
  'open-tasks': 'Still open',
  undelivered: 'The agent never got your message',
  uncommitted: 'Not committed',
  ignored: 'Ignored by git, so a merge lacks it',
  'only-ticked': 'Ticked by the agent, and checked by nothing',
  'changed-tests': 'Existing tests or their set-up changed',
  waived: 'Failing, as you allowed',
  flaky: 'Flaky',
};

/** Worth a look, and no reason to doubt a proof that held. */
const MINOR: Concern['kind'][] = ['changed-tests', 'waived', 'flaky'];

export interface Concern {
  kind: keyof typeof TITLES;
  /** The kind, in English. */
  title: string;
  /** The first few, of `total`. Each is one line, and may hold code spans. */
  items: string[];
  total: number;
}

export interface Summary {
  verdict: Verdict;
  lookFirst: Concern[];
  /** The latest that the agent said at an iteration's end. It is a claim: nothing has checked it. */
  lastMessage: { iteration: number; text: string } | null;
}

type Facts = Omit<Report, keyof Summary>;

export const NOT_VERIFIED = {
  'no-command': 'no command proved it',
  'no-change': 'no file changed',
  prose: 'only prose changed, which no test can prove',
  'still-failing': 'it was accepted while tests were failing',
  'no-evidence': 'no test was seen to fail without the change and pass with it',
};

export function summaryOf(loop: Loop, entries: JournalEntry[], facts: Facts, stale: boolean): Summary {
  const lookFirst = concernsOf(loop, entries, facts);
  return { verdict: verdictOf(loop, facts, lookFirst, stale), lookFirst, lastMessage: lastMessageOf(entries) };
}

function verdictOf({ state, verified, detail }: Loop, facts: Facts, lookFirst: Concern[], stale: boolean): Verdict {
  const verdict = (answer: Verdict['answer'], cause: Verdict['cause'], ...said: (string | null)[]) => ({
    answer,
    cause,
    text: said.filter(Boolean).join(' '),
  });
  if (stale) return verdict('no', 'stale', 'The work was judged earlier.', STALE, state === 'review' ? detail : null);
  if (state === 'review') return verdict('check', state, detail);
  if (state === 'running') return verdict('no', state, 'The agent is still at work.');
  if (state !== 'done') return verdict('no', state, detail ?? 'It stopped before the work was proven.');
  if (!verified) {
    const why = NOT_VERIFIED[facts.whyNotVerified ?? 'no-evidence'];
    return verdict('check', 'not-verified', `Not verified: ${why}.`, detail);
  }
  return lookFirst.every(({ kind }) => MINOR.includes(kind))
    ? verdict('yes', 'verified', detail ?? 'Its commands passed, and something went from red to green.')
    : verdict('check', 'concerns', 'The proof held, but it does not answer what is under "Look at first".', detail);
}

function concernsOf(loop: Loop, entries: JournalEntry[], facts: Facts): Concern[] {
  const review = latestReview(entries);
  const failing = (wanted: (test: Facts['failing'][number]) => boolean) =>
    facts.failing.filter(wanted).map(({ test, stale }) => testName(test) + (stale ? ' (on earlier files)' : ''));
  const items: Record<Concern['kind'], string[]> = {
    // One line has room for several names, and for only one explanation.
    losses: facts.losses.map((loss) =>
      facts.losses.length > 1 && loss.file && loss.file !== '.git' ? loss.file : located(loss),
    ),
    objections: review ? [...review.objections, ...review.unchecked] : [],
    failing: failing(({ old }) => !old),
    findings: loop.findings.filter((finding) => isError(finding) && !isLoss(finding)).map(located),
    questions: loop.spec?.parked.map(({ task, question }) => `${question} (${task})`) ?? [],
    missing: facts.missing.map(({ test }) => testName(test)),
    'old-failures': failing(({ old, waived }) => old && !waived),
    unreviewed: review?.problem && review.objections.length === 0 ? [review.problem] : [],
    withdrawn: facts.drafted.flatMap(({ text, withdrawn }) => (withdrawn ? text : [])),
    'open-tasks': openBoxLines(facts.openLists),
    undelivered: loop.state === 'running' ? [] : undelivered(loop).map(({ text }) => text),
    uncommitted: facts.uncommitted.map((text) => text.replace(/^Not committed, /, '')),
    // The commands may have passed only because of these.
    ignored: facts.ignoredChanges.map(({ path }) => code(path)),
    'only-ticked': facts.criteria.flatMap(({ text, ticked, drafted }) =>
      ticked && !drafted && facts.unverified.includes(text) ? text : [],
    ),
    'changed-tests': facts.changes.flatMap(({ path, kind }) => (kind === 'changed-test' ? code(path) : [])),
    waived: failing(({ waived }) => waived),
    flaky: facts.flaky.map(({ test }) => testName(test)),
  };
  return (Object.keys(TITLES) as Concern['kind'][])
    .map((kind) => ({
      kind,
      title: TITLES[kind],
      items: items[kind].slice(0, 5).map((text) => oneLine(printable(text), 300)),
      total: items[kind].length,
    }))
    .filter(({ total }) => total > 0);
}

const LABELS: Record<string, string> = { decision: 'Decision', blocked: 'Question', broke: 'Broke' };

function lastMessageOf(entries: JournalEntry[]): Summary['lastMessage'] {
  for (const { event, loop } of entries.toReversed()) {
    if (event.type !== 'iteration' || !event.message) continue;
    const text = printable(event.message).replace(
      /\s*(?<!`)<(decision|blocked|broke)>([\s\S]*?)<\/\1>\s*/g,
      (_, tag: string, said: string) => `\n${LABELS[tag]}: ${said.trim()}\n`,
    );
    if (text.trim()) return { iteration: loop.iteration, text: text.trim() };
  }
  return null;
}
