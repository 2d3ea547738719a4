import * as z from 'zod';
import { bullets, count, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { object } from '../../workspace/stored.ts';
import type { Gate, Opinion } from './gate.ts';

export function opinionSchema() {
  const [text, texts] = [z.string(), z.array(z.string())];
  return object<Opinion>({
    reviewer: text,
    objections: texts,
    problem: text.nullable(),
    work: text,
    request: text,
    claims: texts,
  });
}

const TIMES_TOLD = 2;

/** `loop/review.ts` gathers the opinion, since only the loop knows whether it would otherwise be done. */
export const reviewerHasNoObjection: Gate = {
  object({ proof: { opinion } }) {
    const [first] = opinion?.objections ?? [];
    if (!opinion || first === undefined) return undefined;
    const { objections } = opinion;
    return {
      forAgent: paragraphs(
        "A reviewer compared your work with the user's words, and objects:",
        bullets(objections),
        'Mend what is right, and promise again. If an objection is wrong, say why in `<decision>…</decision>` with your promise. With neither, the objections stand.',
      ),
      forUser: objections.map((text) => `the reviewer objects: ${text}`),
      review: {
        reason: 'reviewer',
        summary: `The reviewer has ${count(objections.length, 'objection')}${objections.length > 1 ? '. The first' : ''}: ${oneLine(first, 300)}`,
        isWorthSendingBack: ({ told }) => told.filter((reason) => reason === 'reviewer').length < TIMES_TOLD,
      },
    };
  },
};

/** One sentence on a review. The objections themselves are not in it. */
export function opinionText({
  reviewer,
  objections,
  problem,
}: Pick<Opinion, 'reviewer' | 'objections' | 'problem'>): string {
  const found = objections.length > 0 ? count(objections.length, 'objection') : 'no objection';
  if (problem === null) return `The reviewer, ${reviewer}, had ${found}.`;
  if (objections.length === 0) return `No review took place. The reviewer, ${reviewer}, gave no verdict. ${problem}`;
  return `No new review took place, so the work is still held to ${found} by ${reviewer}. ${problem}`;
}
