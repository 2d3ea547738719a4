// Asks a model for its opinion of an iteration.

import * as z from 'zod';
import type { Finding } from '../checks/finding.ts';
import { maskWithin, redactor } from '../config/redact.ts';
import { diagnose, warning } from '../diagnostics/diagnostic.ts';
import { abridge, oneLine, printable } from '../diagnostics/text.ts';
import { advisoryOf, criteriaOf, titleOf } from '../plan/plan.ts';
import type { LoopDeps } from './commands.ts';
import { askOwnModel, maskedDiff } from './opinion.ts';

/** A plugin may speak to a `solobot` of another release: add to these two shapes, and change neither. */
export const CASE = z.object({
  goal: z.string(),
  task: z.string(),
  criteria: z.array(z.string()),
  invariants: z.array(z.string()),
  /** A unified diff for each file. */
  patches: z.array(z.string()),
  /** Changed files that have no patch here. */
  omitted: z.int(),
});

/** `invariant` counts from 1; without it, the opinion is about the goal. */
export const VERDICT = z.object({
  findings: z.array(
    z.object({
      problem: z.string().trim().min(1),
      invariant: z.coerce.number().optional().catch(undefined),
      file: z.string().optional().catch(undefined),
      line: z.coerce.number().int().min(1).optional().catch(undefined),
    }),
  ),
});

export type Case = z.output<typeof CASE>;

export const JUDGE_UNAVAILABLE = 'judge-unavailable';

const LIMIT_SECONDS = 300;
const MAX_FILES = 100;
const MAX_PATCH = 60_000;
const MAX_OPINIONS = 5;

export interface JudgeRequest {
  /** The trees before and after the iteration. */
  from: string;
  to: string;
}

/** Never throws. Opinions are warnings, and so is a judge that cannot be reached. Undefined if there was nothing to judge. */
export async function askJudge(
  deps: LoopDeps,
  request: JudgeRequest,
): Promise<{ opinions: Finding[]; errors: Finding[] } | undefined> {
  try {
    const opinions = await collectOpinions(deps, request);
    return opinions && { opinions, errors: [] };
  } catch (thrown) {
    const errors = diagnose(thrown).map(({ message, fix }) => ({
      ...warning(JUDGE_UNAVAILABLE, `The judge gave no opinion. ${message}`, {
        fix: `For the user, and not the agent: ${fix ?? 'Check guard.judge.'}`,
      }),
      invariant: null,
    }));
    return { opinions: [], errors };
  }
}

async function collectOpinions(deps: LoopDeps, { from, to }: JudgeRequest): Promise<Finding[] | undefined> {
  const { workspace, seal } = deps;
  const model = seal.settings['guard.judge'];
  if (!model) return [];
  const { patches, shown, withheld } = await maskedDiff(workspace, from, to, MAX_FILES);
  if (shown.length === 0) return undefined;

  const invariants = advisoryOf(seal.plan).map(titleOf);
  const criteria = criteriaOf(seal.plan).map(({ text }) => text);
  const given: Case = {
    ...maskWithin(redactor(workspace), { goal: seal.plan.summary, task: seal.task, criteria, invariants }),
    patches: patches.map((patch) => abridge(patch, MAX_PATCH)),
    omitted: withheld.length,
  };
  deps.progress?.(`Asking the judge, ${model}`);
  const { findings } = await askOwnModel(deps, ['--judge', `--model=${model}`], VERDICT, {
    input: JSON.stringify(given),
    seconds: LIMIT_SECONDS,
    ifSlow: 'Name a faster model in guard.judge.',
  });
  return findings.slice(0, MAX_OPINIONS).map(({ problem, invariant = 0, file, line }) => ({
    ...warning('judge', `A model's opinion (${model}): ${oneLine(printable(problem), 400)}`, {
      ...(file && shown.includes(file) && { file, line }),
      fix: 'It may be wrong. Look for yourself, and repair it only if it is right.',
    }),
    invariant: invariants[invariant - 1] ?? null,
  }));
}
