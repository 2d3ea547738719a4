// The last gate's facts: what the reviewer is told, whether it is asked at all, and what its answer means.

import { openStore } from '../checkpoints/store.ts';
import { isOwnFile } from '../checks/finding.ts';
import { maskSecrets } from '../config/redact.ts';
import { diagnose, fail } from '../diagnostics/diagnostic.ts';
import { code, oneLine, printable } from '../diagnostics/text.ts';
import { advisoryOf, criteriaOf, titleOf } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { describeResult } from '../proof/commands.ts';
import type { Facts, Opinion, PromisedFiles } from '../proof/gates/gate.ts';
import { opinionText } from '../proof/gates/reviewer.ts';
import { askReviewer } from '../proof/reviewer/ask.ts';
import { agentName, type Client, nameOf, reviewerOf } from '../proof/reviewer/choice.ts';
import type { Caller, Session } from '../workspace/caller.ts';
import { digest } from '../workspace/read.ts';
import { readJournal } from './journal.ts';
import { spend } from './pause.ts';
import type { Agent, JournalEntry, Loop } from './state.ts';
import { tagsIn } from './tags.ts';

const MAX_OBJECTIONS = 10;

/** The client that does the work: the runner's agent, or the host of the session. */
export function workerOf(session: Session | undefined, agent: Agent | null): Client | undefined {
  if (session?.runner) return agent && 'name' in agent ? agent : undefined;
  const name = agentName(session?.host);
  return name && { name, args: [], model: session?.model?.() };
}

/** Call it only for a promise that would otherwise be accepted. Null if nobody reviews. The reviewer's failure is no error. */
export async function reviewPromise(
  caller: Caller,
  loop: Loop,
  files: PromisedFiles,
  facts: Omit<Facts, 'findings'>,
  decisions: string[],
): Promise<Opinion | null> {
  const { deps, baseline, current, generated } = files;
  const { workspace, seal } = deps;
  const reviewer = reviewerOf(seal.settings, workerOf(caller.session, loop.agent));
  if (!reviewer || deps.signal?.aborted) return null;

  const changes = await openStore(workspace).changes(baseline.tree, current.tree);
  const work = digest(JSON.stringify(changes.filter(({ path }) => !isOwnFile(path) && !generated.has(path))));
  const asked = requestOf(seal, loop);
  const request = digest(JSON.stringify([asked, nameOf(reviewer)]));
  const verdicts = opinionsIn(readJournal(workspace, loop.run)).filter(hasVerdict);
  const standing = verdicts.findLast((opinion) => opinion.work === work);
  const said = decisions.filter(Boolean);
  const claims = [...new Set([...(standing?.claims ?? []), ...said.map((text) => digest(text))])];
  // Asking again about the same work would pass it sooner or later, by luck.
  const isAnswered = standing && standing.objections.length > 0 && claims.length > standing.claims.length;
  if (standing?.request === request && !isAnswered) return standing;

  const earlier = (standing ?? verdicts.at(-1))?.objections ?? [];
  const brief = { ...asked, evidence: evidenceOf(facts), earlier, claims: earlier.length > 0 ? said : [] };
  const opinion = { reviewer: maskSecrets(workspace, nameOf(reviewer)), work, request, claims };
  const clean = (text: string, limit: number) => oneLine(printable(maskSecrets(workspace, text)), limit);
  const used = { tokens: 0, cost: 0 };
  deps.progress?.(`Asking the reviewer, ${opinion.reviewer}`);
  try {
    const answer = await askReviewer(deps, reviewer, { from: baseline.tree, to: current.tree, brief }, used);
    const objections =
      objectionsIn(answer) ??
      fail('no-answer', `Its answer has neither an objection nor the tag for none: "${clean(answer, 100)}"`);
    return { ...opinion, objections: objections.map((text) => clean(text, 1000)), problem: null };
  } catch (thrown) {
    const problem = clean(
      diagnose(thrown)
        .flatMap(({ message, fix }) => [message, fix ?? []].flat())
        .join(' '),
      500,
    );
    return standing?.objections.length ? { ...standing, problem } : { ...opinion, objections: [], problem };
  } finally {
    if (used.tokens > 0 || used.cost > 0) await spend(caller, used);
  }
}

/** The user's side of the brief. What the agent drafted is its own reading, which is what is under review. */
function requestOf({ task, plan: whole, spec, authoredGoal }: Seal, loop: Loop) {
  const plan = { ...whole, items: whole.items.filter(({ drafted }) => !drafted) };
  const due = spec?.tasks.filter(({ optional }) => !optional || spec.withOptional) ?? [];
  // The text of a `resume` is part of the task already.
  const remarks = loop.said.flatMap(({ via, text }) => (via === 'resume' ? [] : text));
  return {
    words: [authoredGoal || spec ? plan.summary : '', task, ...remarks].filter(Boolean),
    criteria: criteriaOf(plan).map(({ text }) => text),
    tasks: due.map(({ text, details, status }) =>
      [status === 'done' ? `${text} (done before this work)` : text, ...details].join('\n'),
    ),
    constraints: advisoryOf(plan).map(titleOf),
  };
}

function evidenceOf({ evidence: results, proof: { redToGreen } }: Omit<Facts, 'findings'>): string[] {
  const proven = redToGreen?.evidence.map(({ test }) => `${code(test)} fails without the change and passes with it.`);
  return [
    ...results.map((result) => `${code(result.command)} ${describeResult(result)}.`),
    ...(proven?.length ? proven : ['No test was seen to fail without the change and pass with it.']),
  ];
}

/** Undefined for an answer in any other form. */
function objectionsIn(answer: string): string[] | undefined {
  // A model may wrap its whole answer in a fence or a code span.
  const [, , wrapped] = /^(`+)(?:\w*\r?\n)?\s*(<[\s\S]*>)\s*\1$/.exec(answer.trim()) ?? [];
  const text = (wrapped ?? answer).replace(/<no-objection\s*\/>/g, '<no-objection></no-objection>');
  const tags = tagsIn(text, ['objection', 'no-objection']);
  const objections = [...new Set(tags.objection.filter(Boolean))].slice(0, MAX_OBJECTIONS);
  return objections.length > 0 || tags['no-objection'].length > 0 ? objections : undefined;
}

const hasVerdict = ({ objections, problem }: Opinion): boolean => problem === null || objections.length > 0;

const opinionsIn = (entries: JournalEntry[]): Opinion[] =>
  entries.flatMap(({ event }) => (event.type === 'iteration' && event.proof?.opinion) || []);

/** The latest review, as `status` and `report` give it. Its keys are public. */
export interface ReviewStatus extends Pick<Opinion, 'reviewer' | 'objections' | 'problem'> {
  iteration: number;
  /** If no review took place: the objections to earlier work, which nobody has seen settled. */
  unchecked: string[];
}

export function latestReview(entries: JournalEntry[]): ReviewStatus | null {
  const entry = entries.findLast((each) => opinionsIn([each]).length > 0);
  const opinions = opinionsIn(entries);
  const last = opinions.at(-1);
  if (!entry || !last) return null;
  const { reviewer, objections, problem } = last;
  const unchecked = hasVerdict(last) ? [] : (opinions.findLast(hasVerdict)?.objections ?? []);
  return { reviewer, objections, problem, iteration: entry.loop.iteration, unchecked };
}

export const reviewLines = (review: ReviewStatus | null): string[] =>
  review
    ? [
        `Iteration ${review.iteration}: ${opinionText(review)}`,
        ...review.objections,
        ...review.unchecked.map((text) => `Objected to earlier, and not looked at again: ${text}`),
      ]
    : [];
