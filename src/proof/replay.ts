import { paragraphs } from '../diagnostics/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findOriginals, type Originals, type ProofScope } from './original-tests.ts';
import type { CommandResult } from './run-command.ts';
import { type CopyOptions, failsInCopyText, reasonOf, runInCopy, UNCHANGED } from './run-in-copy.ts';
import type { Layout } from './scratch.ts';

export interface ReplayOptions extends ProofScope, CopyOptions {
  /** Whether a failure is one that the agent's changes to the tests cannot have hidden. */
  isExcused?(result: CommandResult): boolean;
  /** What to show of a failure. By default, its output. */
  describe?(result: CommandResult): string;
}

export interface ReplayResult {
  /** `unavailable`: it could not be tried, and `output` says why. */
  outcome: 'passed' | 'failed' | 'unavailable';
  /** The first command that did not pass. */
  command: string | null;
  output: string;
}

/** Runs the commands on the final code with the original tests, in scratch copies of the project. */
export async function replay(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  options: ReplayOptions,
): Promise<ReplayResult> {
  const originals = await findOriginals(workspace, baselineTree, tree, options);
  return runWithOriginals(workspace, { baselineTree, tree, ...originals }, options).catch((thrown) => ({
    outcome: 'unavailable',
    command: null,
    output: reasonOf(thrown),
  }));
}

async function runWithOriginals(
  workspace: Workspace,
  layout: Layout & Originals,
  options: ReplayOptions,
): Promise<ReplayResult> {
  const run = async (differences: Partial<Layout>, upTo?: string) => {
    const { results, leftOut } = await runInCopy(workspace, { ...layout, ...differences }, { ...options, upTo });
    return { failures: results.filter((result) => !result.passed && !options.isExcused?.(result)), leftOut };
  };

  /** Those of these commands that fail in another layout. */
  const failing = async (failures: CommandResult[], differences: Partial<Layout>) => {
    const again = failures.length > 0 ? (await run(differences, failures.at(-1)?.command)).failures : [];
    return failures.filter(({ command }) => again.some((other) => other.command === command));
  };

  // New tests may need the new helpers and set-up, so they stay out at first.
  const originalsOnly = { restored: [...layout.restored, ...layout.newTests] };
  const first = (await run(originalsOnly)).failures;
  // But a command may name a new test, or want a moved file gone. This is also a flaky test's second chance.
  let failures = await failing(first, { movedSources: new Map() });
  // Or pytest is asked for a test that only the changed files hold. Then both the originals and those files must pass.
  if (layout.extended.length > 0) {
    const real = await failing(failures, { ...originalsOnly, allowEmptySelection: true });
    const restored = layout.restored.filter((path) => !layout.extended.includes(path));
    failures = real.length > 0 ? real : await failing(failures, { restored });
  }
  const [failure] = failures;
  if (!failure) return { outcome: 'passed', command: null, output: '' };

  // The originals are only to blame if the agent's own tests pass in a copy.
  const { command } = failure;
  const control = await run(UNCHANGED, command);
  const broken = control.failures.find((other) => other.command === command);
  if (broken) return { outcome: 'unavailable', command, output: failsInCopyText(broken, control.leftOut) };
  const output = paragraphs(options.describe?.(failure) ?? failure.output, failure.timedOut && 'It timed out.');
  return { outcome: 'failed', command, output };
}
