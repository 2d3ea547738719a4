// Asks a model for its opinion of an iteration. The model is reached through `solobot cli --judge`, since no hook holds that code.

import * as z from 'zod';
import { openStore } from '../checkpoints/store.ts';
import { type Finding, isOwnFile } from '../checks/finding.ts';
import { isSecretFile } from '../checks/ignored-files.ts';
import { maskWithin, redactor } from '../config/redact.ts';
import { diagnose, fail, parseJson, warning } from '../diagnostics/diagnostic.ts';
import { abridge, duration, oneLine, printable } from '../diagnostics/text.ts';
import { advisoryOf, criteriaOf, titleOf } from '../plan/plan.ts';
import { runProgram } from '../process/run.ts';
import type { LoopDeps } from './commands.ts';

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

/** What the command prints when it fails. */
const REFUSAL = z.object({ diagnostics: z.array(z.object({ message: z.string(), fix: z.string().nullish() })) });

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
  /** What starts `solobot`, if it is installed. */
  program: string[] | undefined;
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

async function collectOpinions(deps: LoopDeps, { from, to, program }: JudgeRequest): Promise<Finding[] | undefined> {
  const { workspace, seal } = deps;
  const model = seal.settings['guard.judge'];
  if (!model) return [];
  if (!program)
    fail(JUDGE_UNAVAILABLE, 'It needs the solobot command, which is not on the PATH.', {
      fix: "Install it, as SoloBot's README says.",
    });
  const store = openStore(workspace);
  const paths = (await store.changes(from, to)).map(({ path }) => path).filter((path) => !isOwnFile(path));
  const shown = paths.filter((path) => !isSecretFile(path)).slice(0, MAX_FILES);
  if (shown.length === 0) return undefined;

  const invariants = advisoryOf(seal.plan).map(titleOf);
  const mask = redactor(workspace);
  const criteria = criteriaOf(seal.plan).map(({ text }) => text);
  const { findings } = await verdictOn(deps, program, {
    ...maskWithin(mask, { goal: seal.plan.summary, task: seal.task, criteria, invariants }),
    patches: (await store.patches(from, to, shown)).map((patch) => abridge(mask(patch), MAX_PATCH)),
    omitted: paths.length - shown.length,
  });
  return findings.slice(0, MAX_OPINIONS).map(({ problem, invariant = 0, file, line }) => ({
    ...warning('judge', `A model's opinion (${model}): ${oneLine(printable(problem), 400)}`, {
      ...(file && shown.includes(file) && { file, line }),
      fix: 'It may be wrong. Look for yourself, and repair it only if it is right.',
    }),
    invariant: invariants[invariant - 1] ?? null,
  }));
}

async function verdictOn(
  { workspace, seal, signal, progress }: LoopDeps,
  [program = '', ...args]: string[],
  given: Case,
) {
  const model = seal.settings['guard.judge'];
  const { env, platform } = workspace.system;
  progress?.(`Asking the judge, ${model}`);
  const { stdout, output, timedOut } = await runProgram(
    program,
    [...args, 'cli', '--judge', `--model=${model}`, '--json'],
    {
      ...{ env, platform, signal, cwd: workspace.root },
      input: JSON.stringify(given),
      timeoutMs: LIMIT_SECONDS * 1000,
    },
  );
  if (timedOut)
    fail(JUDGE_UNAVAILABLE, `It did not answer in ${duration(LIMIT_SECONDS)}.`, {
      fix: 'Name a faster model in guard.judge.',
    });
  const answer = parseJson(stdout);
  const { message = `solobot said: ${oneLine(output, 200)}`, fix = 'Update solobot.' } =
    REFUSAL.safeParse(answer).data?.diagnostics[0] ?? {};
  return VERDICT.safeParse(answer).data ?? fail(JUDGE_UNAVAILABLE, message, { fix });
}
