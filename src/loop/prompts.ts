// All that a loop tells the model: the anchor, each iteration's prompt and the hand-over. None of it grows with the run.

import type { Change } from '../checkpoints/store.ts';
import { type Finding, isOwnFile } from '../checks/finding.ts';
import { isError } from '../diagnostics/diagnostic.ts';
import { bullets, clip, code, lines, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import type { Decision } from '../plan/decisions.ts';
import type { Item } from '../plan/parse.ts';
import { advisoryOf, criteriaOf, needsTick, type Plan } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import type { FullSpec } from '../plan/specs/spec.ts';
import type { ProofResult } from '../proof/commands.ts';
import type { Facts } from '../proof/gates/gate.ts';
import { objectionsTo } from '../proof/gates.ts';
import { failuresText, findingsText, findingText } from '../proof/texts.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { draftRequest } from './draft.ts';
import { type Message, PROMISE_PUT_OFF, typedText, undelivered } from './messages.ts';
import { type IterationEnd, type JournalEntry, type Loop, USER_WORK } from './state.ts';
import { keptMessage } from './tags.ts';
import { assignmentText, watchedListsText } from './tasks.ts';

export const RECENT_DECISIONS = 5;

/** The plan as it is ticked now, and what has been decided. */
export interface PlanAndDecisions {
  plan: Plan;
  /** Null if the log cannot be read. */
  decisions: Decision[] | null;
}

const promiseTag = (seal: Seal): string => code(`<promise>${seal.settings['loop.promise']}</promise>`);

export function anchorText(seal: Seal, { plan, decisions }: PlanAndDecisions, said: Message[]): string {
  const isTheTask = plan.summary !== '' && `${seal.task}\n\n`.startsWith(`${plan.summary}\n\n`);
  return paragraphs(
    '# SoloBot anchor',
    'The user sealed this plan. It holds for the whole loop, whatever a summary or an earlier message says.',
    // The task follows every anchor, and is not printed twice.
    planText({
      summary: isTheTask ? 'The task, as given below.' : plan.summary,
      items: plan.items.filter(({ inPrompt }) => !inPrompt),
    }),
    advisoryOf(plan).some(({ inPrompt }) => !inPrompt) &&
      'Nothing checks the bullets above that carry no check. Does each still hold? If one does not, repair it and name it in `<broke>…</broke>`.',
    decisionsText(decisions),
    typedText(said),
    lines('## How this loop works', bullets(protocol(seal, plan))),
  );
}

function protocol(seal: Seal, plan: Plan): string[] {
  const commands = seal.commands.map(({ command }) => code(command)).join(', ');
  const toTick = criteriaOf(plan).some(needsTick);
  return [
    'Each time you stop, SoloBot checks your changes against the plan and sends you back to work. The user is away: make sensible choices yourself.',
    `When all of the task is done, and not before, end your message with ${promiseTag(seal)}.${
      commands && ` SoloBot then runs ${commands} itself, and again with the original tests if you changed them.`
    }`,
    ...(commands ? ['If you change code, "done" needs a test that fails without your change and passes with it.'] : []),
    ...(toTick
      ? [`Tick each criterion that has no command or test in ${PROJECT_FILES.goal} (\`[x]\`) once it is true.`]
      : []),
    'Record a choice that later iterations must know in `<decision>what and why</decision>`.',
    'If you cannot go on without the user, ask in `<blocked>your question</blocked>`.',
    'Tags count only in your last message, written plainly: without backticks, quotes or a code fence.',
    'You may add to the goal, but never remove or reword any of the plan. Never undo changes that you did not make.',
  ];
}

/** For a subagent, which does part of the work and ends no iteration. */
export const helperText = (plan: Plan): string =>
  paragraphs('# SoloBot: the plan that your task serves', 'Do only your task, and stay within this.', planText(plan));

/** For a session that does not own the loop. */
export function backgroundText({ plan, decisions }: PlanAndDecisions, otherLoop: string | undefined): string {
  if (!plan.summary && plan.items.length === 0 && !otherLoop) return '';
  return paragraphs(
    "# SoloBot: this project's plan",
    'This is background. Do what the user asks in this conversation, and do not take up the goal unasked.',
    otherLoop,
    planText(plan),
    decisionsText(decisions),
  );
}

function planText({ summary, items }: Plan): string {
  const sections = new Map<string, Item[]>();
  // The memory brings the rules.
  for (const item of items.filter(({ section, rule }) => section !== 'summary' && !rule)) {
    const heading = item.heading || (item.section === 'invariants' ? 'Invariants' : 'Notes');
    const author = item.policy ? " (your organisation's policy)" : item.drafted ? ' (drafted by the agent)' : '';
    const title = heading + author;
    sections.set(title, [...(sections.get(title) ?? []), item]);
  }
  return paragraphs(
    summary && lines('## Goal', summary),
    ...[...sections].map(([title, listed]) => lines(`## ${title}`, ...listed.map(itemText))),
  );
}

function itemText({ text, bullet, depth, ticked }: Item): string {
  if (!bullet) return text;
  const box = ticked === null ? '' : `[${ticked ? 'x' : ' '}] `;
  return bullets([box + text]).replace(/^/gm, '  '.repeat(depth));
}

function decisionsText(decisions: Decision[] | null): string {
  if (!decisions)
    return `## Recent decisions\nSoloBot could not read ${PROJECT_FILES.decisions}, so they are missing here.`;
  const recent = decisions.slice(-RECENT_DECISIONS).map(({ text }) => oneLine(text, 500));
  const rest = ` (the rest are in ${PROJECT_FILES.decisions}, after those of earlier loops, which no longer apply)`;
  const heading = `## Recent decisions${decisions.length > recent.length ? rest : ''}`;
  return recent.length > 0 ? lines(heading, bullets(recent)) : '';
}

export const otherLoopText = (where: string, resume: string): string =>
  `A loop in this project is ${where}. It does not hold this conversation. Only the user can take it up here, with ${resume}.`;

export const MEMORY_CHANGED =
  "The user's memory files have changed. What SoloBot gave you from them earlier no longer counts.";

/** The task, the counter and the open findings, around whatever `feedback` there is. */
export function continuationText(
  loop: Pick<Loop, 'iteration' | 'maxIterations' | 'findings' | 'spec'> & Partial<Pick<Loop, 'rewound'>>,
  seal: Seal,
  feedback: string[],
  spec: FullSpec | null,
): string {
  const open = loop.findings.filter(isError);
  const lost = loop.findings.filter(({ code }) => code === USER_WORK);
  return paragraphs(
    `# SoloBot: iteration ${loop.iteration + 1} of ${loop.maxIterations}`,
    loop.rewound,
    ...feedback,
    lost.length > 0 &&
      lines(
        "## The user's own work is gone",
        findingsText(lost),
        'Bring it back first. If the task itself asked for this, say so in `<decision>…</decision>` and promise: the user will then review it.',
      ),
    open.length > 0 &&
      lines(
        '## The plan is broken',
        findingsText(open),
        'If you or your code did this, repair it first: what stands for three iterations pauses the loop. Never undo a change that you did not make: the user may be editing files too. Report it in `<blocked>…</blocked>`.',
      ),
    lines('## Task', seal.task),
    loop.iteration === 0 && draftRequest(seal),
    spec && assignmentText(spec, seal.spec?.withOptional ?? false, loop.spec?.parked ?? []),
    watchedListsText(seal.lists),
    `Work on it now. When ${spec ? 'every task of the spec' : 'all of it'} is done, end your message with ${promiseTag(seal)}, without the backticks.`,
  );
}

/** What the agent must know about the iteration that has just ended. */
export function feedbackOf({ event, loop }: JournalEntry<IterationEnd>, mistagged: boolean): string[] {
  const { proof, evidence, failure } = event;
  // The user's lost work is repeated in every prompt, for as long as it is gone.
  const warnings = event.warnings.filter(({ code }) => code !== USER_WORK);
  return [
    failure !== null && `The last attempt ended in an error, and its edits are still there: ${clip(failure, 500)}`,
    mistagged && 'Your message has a promise tag that did not count: it was quoted, or its text was not the one below.',
    proof ? refusalText({ findings: loop.findings, evidence, proof }) : failuresText(evidence),
    proof !== null && undelivered(loop).length > 0 && PROMISE_PUT_OFF,
    warnings.length > 0 && lines('## Warnings', findingsText(warnings)),
  ].filter((part) => part !== false);
}

export function startingPoint(evidence: ProofResult[]): string[] {
  const failures = failuresText(evidence, { atStart: true });
  return failures ? ['Before you began, on the untouched tree:', failures] : [];
}

export const startedInText = (folder: string): string => `The user gave this task in the folder ${code(`${folder}/`)}.`;

const SHOWN_FILES = 20;

/** For a context that may not have seen the earlier iterations. */
export function changedFilesText(changes: Change[]): string[] {
  const listed = changes
    .filter(({ path }) => !isOwnFile(path))
    .map(({ path, status }) => `${code(oneLine(path, 120))}${status === 'modified' ? '' : ` (${status})`}`);
  return listed.length > 0 ? [`Files that this loop has changed so far: ${listUpTo(listed, SHOWN_FILES)}.`] : [];
}

export const joinedText = (paths: string[]): string[] =>
  paths.length > 0 ? [`While the loop was paused, others changed ${listUpTo(paths, 20)}. Keep their work.`] : [];

/** It stays in every later prompt, since the decisions of the undone iterations stay in the log. */
export const rewoundText = (checkpoint: string, iteration: number, paths: string[], decisions: string[]): string =>
  lines(
    `After iteration ${iteration}, the user rewound the project to checkpoint ${checkpoint}. That undid the later work on: ${listUpTo(paths, 20) || 'no file'}. Go by the files, whatever earlier messages say is finished.`,
    decisions.length > 0 &&
      lines(
        'These were decided after that checkpoint, and may speak of the undone work:',
        bullets(decisions.slice(-5).map((text) => clip(text, 200))),
      ),
  );

export const askedText = (detail: string | null): string =>
  `The loop was paused for a question. ${detail ?? ''}\nThe user's answer, if they gave one, is among the latest decisions or their own words above.`;

export const TAKEN_OVER =
  'The user has moved the SoloBot loop to another session. Change nothing more, and end your turn now.';

const refusalText = (facts: Facts): string =>
  paragraphs('## Your promise was refused', ...objectionsTo(facts).map(({ forAgent }) => forAgent));

export const refusedEditText = (finding: Finding): string =>
  lines(
    'SoloBot refused this edit, because it would break the sealed plan.',
    findingText(finding),
    'Do not make it by other means. If the task cannot be done without it, say so in `<blocked>…</blocked>`.',
  );

export const rulesFirstText = (rules: string): string =>
  paragraphs(
    'SoloBot held back this write once, and nothing was changed: the file has rules that you had not seen.',
    rules || 'They come with the result of another call in this batch.',
    'Make the call again, following these rules.',
  );

/** What an agent with a fresh context is told about the one before it. */
export interface Handover {
  iteration: number;
  /** The end of that iteration's conversation. */
  message: string;
  /** Tool calls that the host's permissions refused. */
  denied: string[];
}

const MESSAGE_LIMIT = 2000;

export const handoverOf = (iteration: number, message: string, denied: string[]): Handover => ({
  iteration,
  message: keptMessage(message, MESSAGE_LIMIT),
  denied: [...new Set(denied)].slice(0, 5),
});

export function handoverText(handover: Handover | null, cutShort = false): string {
  return paragraphs(
    '# SoloBot: hand-over',
    'Each iteration starts with a fresh context. The next one sees the files and your final message, so say there, in a few lines, what you did, what failed and what comes next.',
    handover?.message &&
      lines(
        `The final message of iteration ${handover.iteration}, which nothing has verified:`,
        handover.message.replace(/^/gm, '> '),
      ),
    !!handover?.denied.length &&
      `The host denied it permission for: ${listUpTo(handover.denied, 5)}. The proof commands are allowed exactly as written.`,
    cutShort && 'An attempt at this iteration was cut short, and its edits are still there.',
  );
}
