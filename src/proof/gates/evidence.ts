import { join } from 'node:path';
import * as z from 'zod';
import { openStore } from '../../checkpoints/store.ts';
import { isOwnFile } from '../../checks/finding.ts';
import { bullets, code, lines, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { fenced } from '../../markdown/outline.ts';
import { digest } from '../../workspace/read.ts';
import { codec, object, oneOf } from '../../workspace/stored.ts';
import { findEvidence } from '../red-to-green.ts';
import type { Found } from '../try-candidates.ts';
import { type Evidence, type Gate, isFirstTime, type PromisedFiles, type RedToGreen, type Tested } from './gate.ts';

export const somethingChanged: Gate = {
  object({ proof: { change, onlyTicks, reopened } }) {
    if (change !== 'none') return undefined;
    const but = onlyTicks ? ', but for the task list and notes on it' : '';
    const differs = reopened ? 'has changed since the loop was reopened' : 'differs from the start';
    return {
      forAgent: `No file ${differs}${but}. Do the task. If it needs no change, say why and promise again: the user will then review that.`,
      forUser: [`no file ${differs}${but}`],
      review: {
        reason: 'no-change',
        summary: `The agent changed no file${reopened ? ' after you reopened the loop' : ''}${but}, so see whether the task needed nothing.`,
        isWorthSendingBack: isFirstTime('no-change'),
      },
    };
  },
};

export const wentRedToGreen: Gate = {
  async gatherSlowly(work, { required, change, namedTests, missing }, tested) {
    if (required.length === 0 || change === 'none') return {};
    const { evidence: found, rejected, problem } = await findOnce(work, tested);
    // A script that was cut off only seems to pass, and so does a command that runs it.
    const scripts = missing.flatMap(({ test, file }) => (test === file ? file : []));
    const evidence = found.filter(({ test, wholeCommand }) =>
      wholeCommand ? scripts.length === 0 : !scripts.includes(test),
    );
    // The report says of each criterion's test whether it was red, so those must not fall to the limit.
    const named = namedTests.flatMap(({ name }) => evidence.find(({ test }) => test.includes(name)) ?? []);
    const redToGreen = {
      evidence: [...new Set([...named, ...evidence])].slice(0, 100),
      total: evidence.length,
      problem,
    };
    return { redToGreen: { ...redToGreen, rejected: rejected.slice(0, 10) } };
  },

  object({ proof: { redToGreen, change, explained } }) {
    if (!redToGreen || redToGreen.total > 0 || change === 'prose') return undefined;
    const { problem } = redToGreen;
    const summary = problem
      ? `The tests could not be tried without the change. ${oneLine(problem.split('\n\n')[0] ?? '', 400)}`
      : 'No test fails without the change, so nothing shows that it works.';
    return {
      forAgent: requestText(redToGreen),
      forUser: [problem ? summary : 'no test went from red to green'],
      review: {
        reason: 'no-evidence',
        summary,
        isWorthSendingBack: isFirstTime('no-evidence'),
        isExplained: explained && !problem,
      },
    };
  },
};

export const WHY_NO_EVIDENCE: Record<RedToGreen['rejected'][number]['why'], string> = {
  skipped: 'is skipped',
  flaky: 'passed only on a second try',
  'asserts-nothing': 'asserts nothing',
  'passes-without-change': 'passes without the change too',
};

const requestText = ({ rejected, problem }: RedToGreen): string =>
  paragraphs(
    'Nothing went from red to green, so nothing shows that your change works. Finish the task, and add a test that fails without your change and passes with it. The proof commands must run it.',
    rejected.length > 0 &&
      lines(
        'These do not count:',
        bullets(rejected.map(({ test, why }) => `${code(oneLine(test, 200))} ${WHY_NO_EVIDENCE[why]}.`)),
      ),
    problem && lines('SoloBot tries such a test in a scratch copy of the project, and that failed:', fenced(problem)),
    'If no test can show the change, as with a refactor, say why in `<decision>…</decision>` and promise again.',
  );

/** The last search's result, by the change that it was about. */
const foundCodec = codec<Found & { key: string }>({
  ifDamaged: 'reset',
  schema: () =>
    object<Found & { key: string }>({
      key: z.string(),
      evidence: z.array(evidenceSchema()),
      rejected: z.array(rejectedSchema()),
      problem: z.null(),
    }),
});

export const evidenceSchema = () =>
  object<Evidence>({
    test: z.string(),
    wholeCommand: z.boolean(),
    file: z.string().nullable(),
    command: z.string(),
    redIn: oneOf<Evidence['redIn']>({ baseline: true, copy: true }),
  });

export const rejectedSchema = () =>
  object<RedToGreen['rejected'][number]>({
    test: z.string(),
    why: z.enum(Object.keys(WHY_NO_EVIDENCE) as (keyof typeof WHY_NO_EVIDENCE)[]),
  });

/** The runs in copies are not repeated for the same change. */
async function findOnce(work: PromisedFiles, { runs, start, reopened }: Tested): Promise<Found> {
  const { deps, current, generated, runFolder } = work;
  const before = reopened ?? { tree: work.baseline.tree, runs: start.runs };
  const changes = (await openStore(deps.workspace).changes(before.tree, current.tree)).filter(
    ({ path }) => !isOwnFile(path) && !generated.has(path),
  );
  const key = digest(
    JSON.stringify([changes, before.runs.map(({ tree }) => tree), runs.map(({ command }) => command)]),
  );
  const file = join(runFolder, 'evidence.json');
  const known = foundCodec.read(file);
  if (known?.key === key) return { ...known, evidence: known.evidence.filter(stillPasses(runs)) };
  const found = await findEvidence(deps, { baseline: before.tree, current: current.tree }, runs, before.runs);
  if (!found.problem && !deps.signal?.aborted) foundCodec.write(file, { ...found, key }, { mode: 0o600, fsync: false });
  return found;
}

export function stillPasses(runs: Tested['runs']): (evidence: Evidence) => boolean {
  const passing = new Set(
    runs.flatMap(({ command, passed, flaky, tests }) => [
      ...(passed && !flaky ? [command] : []),
      ...(tests ?? []).flatMap((test) => (test.status === 'passed' && !test.flaky ? test.name : [])),
    ]),
  );
  return ({ test }) => passing.has(test);
}
