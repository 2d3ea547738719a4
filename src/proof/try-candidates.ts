// Runs the candidates for evidence in scratch copies, without the change and with it.

import { abridge } from '../diagnostics/text.ts';
import { isFailed, keyOfTest, type TestResult } from '../ecosystems/results/results.ts';
import type { Candidate, Rejected, Search } from './candidates.ts';
import { optionsOf } from './commands.ts';
import type { Evidence } from './gates/gate.ts';
import type { CommandResult } from './run-command.ts';
import { type CopyRun, failsInCopyText, reasonOf, runInCopy } from './run-in-copy.ts';
import type { Layout } from './scratch.ts';

export interface Found {
  evidence: Evidence[];
  rejected: Rejected;
  problem: string | null;
}

/**
 * Runs the candidates without the change. One that was red at the start runs too, since it may have failed by chance
 * or for want of a package. Any other must then pass in an exact copy, or its failure was the copy's fault.
 */
export async function tryInCopies(search: Search, candidates: Candidate[], all = false): Promise<Found> {
  const { deps, commands } = search;
  const run = (layout: Layout, wanted: Candidate[]): Promise<CopyRun> => {
    const files = wanted.map(({ test }) => test?.file ?? null);
    const only = all || files.includes(null) ? undefined : [...new Set(files as string[])];
    const upTo = commands.findLast((command) => wanted.some((candidate) => candidate.command === command));
    const { collect, ...options } = optionsOf(deps);
    return runInCopy(deps.workspace, layout, { ...options, commands, upTo, collect: { ...collect, only } });
  };
  const found: Found = { evidence: [], rejected: [], problem: null };
  if (candidates.length === 0) return found;

  let red = candidates;
  let green: Candidate[] = [];
  try {
    deps.progress?.('Trying the tests without the change');
    const without = outcomes(await run(search.red, candidates));
    const passing = new Set(candidates.filter((candidate) => without(candidate) === 'passed'));
    found.rejected = [...passing]
      .filter(({ isNew }) => isNew)
      .map(({ command, test }) => ({ test: test?.name ?? command, why: 'passes-without-change' }));
    red = candidates.filter((each) => !passing.has(each) && (each.wasRed || isRed(search, each, without(each))));

    const unsure = red.filter(({ wasRed }) => !wasRed);
    if (unsure.length > 0) {
      const control = await run(search.green, unsure);
      const withChange = outcomes(control);
      green = unsure.filter((candidate) => withChange(candidate) === 'passed');
      const broken = control.results.findLast(({ passed }) => !passed);
      if (green.length === 0 && broken) found.problem = failsInCopyText(broken, control.leftOut);
    }
  } catch (thrown) {
    found.problem = reasonOf(thrown);
  }
  found.evidence = [...red.filter(({ wasRed }) => wasRed), ...green].map(evidenceOf);
  return { ...found, problem: found.problem && abridge(found.problem, 4000) };
}

/** `unloaded`: its file or package, or a build before the runner, failed. `absent`: it did not run for another reason. */
type Outcome = 'passed' | 'failed' | 'unloaded' | 'absent';

function outcomes({ results }: CopyRun): (candidate: Candidate) => Outcome {
  const byCommand = new Map(results.map((result) => [result.command, outcomesOf(result)]));
  return ({ command, test }) => byCommand.get(command)?.(test) ?? 'absent';
}

function outcomesOf({ passed, tests }: CommandResult): (test: TestResult | null) => Outcome {
  const failed = (tests ?? []).filter(isFailed);
  const passedKeys = new Set(tests?.filter(({ status }) => status === 'passed').map(keyOfTest));
  const failedKeys = new Set(failed.map(keyOfTest));
  const unloaded = new Set(failed.filter(({ isUnit }) => isUnit).map(({ unit }) => unit));
  const ranUnits = new Set(tests?.map(({ unit }) => unit));
  return (test) => {
    // A command with tests is the evidence only where it fails in something else.
    if (!test) return passed ? 'passed' : failed.length === 0 ? 'failed' : 'passed';
    if (failedKeys.has(keyOfTest(test))) return 'failed';
    if (passedKeys.has(keyOfTest(test))) return 'passed';
    const brokeFirst = !passed && failed.length === 0 && !ranUnits.has(test.unit);
    return unloaded.has(test.unit) || brokeFirst ? 'unloaded' : 'absent';
  };
}

function isRed({ sources, red }: Search, { test, isNew }: Candidate, outcome: Outcome): boolean {
  if (outcome === 'failed') return true;
  // An inline test of a new module is missing with that module.
  const isInNewModule =
    !!test?.file &&
    !sources.before.paths.has(test.file) &&
    !red.restored.includes(test.file) &&
    sources.after.paths.has(test.file);
  return isNew && (outcome === 'unloaded' || isInNewModule);
}

export const evidenceOf = ({ command, test, wasRed }: Candidate): Evidence => ({
  test: test?.name ?? command,
  wholeCommand: test === null,
  file: test?.file ?? null,
  command,
  redIn: wasRed ? 'baseline' : 'copy',
});
