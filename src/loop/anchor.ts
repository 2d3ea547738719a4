// What the model is told about the plan. None of it grows with the run.
import { bullets, code, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import type { Decision } from '../plan/decisions.ts';
import type { Item } from '../plan/parse.ts';
import { advisoryOf, commandsOf, criteriaOf, type Plan } from '../plan/plan.ts';
import type { Seal } from '../plan/seal.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';

export const RECENT_DECISIONS = 5;

/** The plan as it stands, and what has been decided. */
export interface Bearings {
  plan: Plan;
  decisions: Decision[];
}

export const promiseTag = (seal: Seal): string => code(`<promise>${seal.settings['loop.promise']}</promise>`);

export function anchorText(seal: Seal, { plan, decisions }: Bearings, said: string[]): string {
  return paragraphs(
    '# SoloBot anchor',
    'The user sealed this plan. It holds for the whole loop, whatever a summary or an earlier message says.',
    planText(plan),
    advisoryOf(plan).length > 0 &&
      'Nothing checks the bullets above that carry no check. Does each still hold? If one does not, repair it and name it in `<broke>…</broke>`.',
    decisionsText(decisions),
    said.length > 0 && lines('## What the user said during this loop', bullets(said)),
    lines('## How this loop works', bullets(protocol(seal, plan))),
  );
}

function protocol(seal: Seal, plan: Plan): string[] {
  const commands = seal.commands.map(({ command }) => code(command)).join(', ');
  const toTick = criteriaOf(plan).some((item) => commandsOf(item).length === 0);
  return [
    'Each time you stop, SoloBot checks your changes against the plan and sends you back to work. The user is away: make sensible choices yourself.',
    `When all of the task is done, and not before, end your message with ${promiseTag(seal)}.${
      commands && ` SoloBot then runs ${commands} itself, and again with the original tests if you changed them.`
    }`,
    ...(toTick ? [`Tick each criterion that has no command in ${PROJECT_FILES.goal} (\`[x]\`) once it is true.`] : []),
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
export function backgroundText({ plan, decisions }: Bearings, standing: string | undefined): string {
  if (!plan.summary && plan.items.length === 0 && !standing) return '';
  return paragraphs(
    "# SoloBot: this project's plan",
    'This is background. Do what the user asks in this conversation, and do not take up the goal unasked.',
    standing,
    planText(plan),
    decisionsText(decisions),
  );
}

function planText({ summary, items }: Plan): string {
  const sections = new Map<string, Item[]>();
  for (const item of items.filter(({ section }) => section !== 'summary')) {
    const heading = item.heading || (item.section === 'invariants' ? 'Invariants' : 'Notes');
    const title = item.policy ? `${heading} (your organisation's policy)` : heading;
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

function decisionsText(decisions: Decision[]): string {
  const recent = decisions.slice(-RECENT_DECISIONS).map(({ text }) => oneLine(text, 500));
  const rest = ` (the rest are in ${PROJECT_FILES.decisions}, after those of earlier loops, which no longer apply)`;
  const heading = `## Recent decisions${decisions.length > recent.length ? rest : ''}`;
  return recent.length > 0 ? lines(heading, bullets(recent)) : '';
}

export const standingText = (where: string, resume: string): string =>
  `A loop in this project is ${where}. It does not hold this conversation. Only the user can take it up here, with ${resume}.`;

export const MEMORY_CHANGED =
  "The user's memory files have changed. What SoloBot gave you from them earlier no longer counts.";
