import { diagnose, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { lines, listUpTo, paragraphs } from '../diagnostics/text.ts';
import { INSTALLS_PYTHON } from '../ecosystems/local-files.ts';
import { verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { findOriginals, type Originals, type ProofScope } from './original-tests.ts';
import { type CommandResult, runCommand } from './run-command.ts';
import { inScratch, type Layout, namesFolder, redirect } from './scratch.ts';

export interface ReplayOptions extends ProofScope {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface ReplayResult {
  /** `unavailable`: it could not be tried, and `output` says why. */
  outcome: 'passed' | 'failed' | 'unavailable';
  /** The first command that did not pass. */
  command: string | null;
  output: string;
}

const PASSED: ReplayResult = { outcome: 'passed', command: null, output: '' };
const unavailable = (output: string, command: string | null = null): ReplayResult => ({
  outcome: 'unavailable',
  command,
  output,
});

/** Runs the commands on the final code with the original tests, in scratch copies of the project. Never throws. */
export async function replay(
  workspace: Workspace,
  baselineTree: string,
  tree: string,
  options: ReplayOptions,
): Promise<ReplayResult> {
  try {
    const originals = await findOriginals(workspace, baselineTree, tree, options);
    return (
      whyUnsafe(workspace, originals, options) ??
      (await runWithOriginals(workspace, { baselineTree, tree, ...originals }, options))
    );
  } catch (thrown) {
    if (options.signal?.aborted) return unavailable('The replay was interrupted.');
    return unavailable(lines('A scratch copy of the project could not be made.', formatDiagnostics(diagnose(thrown))));
  }
}

/** Finds a command that would reach from the copy into the real project. */
function whyUnsafe({ root }: Workspace, { commands }: Originals, proof: ProofScope): ReplayResult | undefined {
  const install = commands.map((words) => words.join(' ')).find((line) => INSTALLS_PYTHON.test(line));
  if (install) {
    return unavailable(
      `\`${install}\` would change the project's own Python environment. Take it out of the proof commands.`,
    );
  }
  const absolute = commands
    .flat()
    .find((word) => namesFolder(word, root) && !proof.commands.some((line) => line.includes(word)));
  return absolute
    ? unavailable(`A script names ${absolute}, so it would not run on a copy. Make the path relative.`)
    : undefined;
}

async function runWithOriginals(
  workspace: Workspace,
  layout: Layout & Originals,
  options: ReplayOptions,
): Promise<ReplayResult> {
  const { commands, timeoutMs, signal } = options;
  /** Earlier commands run too, since a later one may need what they build. */
  const runInCopy = (differences: Partial<Layout>, last = commands.at(-1) ?? '') =>
    inScratch(workspace, { ...layout, ...differences }, async ({ folder, env, leftOut }) => {
      const failures: CommandResult[] = [];
      for (const command of commands.slice(0, commands.lastIndexOf(last) + 1)) {
        const line = redirect(command, workspace.root, folder);
        const result = await runCommand(workspace, line, { timeoutMs, signal, cwd: folder, env });
        signal?.throwIfAborted();
        if (!result.passed)
          failures.push({ ...result, command, output: result.output.replaceAll(folder, workspace.root) });
      }
      return { failures, leftOut };
    });

  /** Those of these commands that fail in another layout. */
  const failing = async (failures: CommandResult[], differences: Partial<Layout>) => {
    const again = failures.length > 0 ? (await runInCopy(differences, failures.at(-1)?.command)).failures : [];
    return failures.filter(({ command }) => again.some((other) => other.command === command));
  };

  // New tests may need the new helpers and set-up, so they stay out at first.
  const originalsOnly = { restored: [...layout.restored, ...layout.newTests] };
  const first = (await runInCopy(originalsOnly)).failures;
  // But a command may name a new test, or want a moved file gone. This is also a flaky test's second chance.
  let failures = await failing(first, { movedSources: new Map() });
  // Or pytest is asked for a test that only the changed files hold. Then both the originals and those files must pass.
  if (layout.extended.length > 0) {
    const real = await failing(failures, { ...originalsOnly, allowEmptySelection: true });
    const restored = layout.restored.filter((path) => !layout.extended.includes(path));
    failures = real.length > 0 ? real : await failing(failures, { restored });
  }
  const [failure] = failures;
  if (!failure) return PASSED;

  // The originals are only to blame if the agent's own tests pass in a copy.
  const { command } = failure;
  const control = await runInCopy({ restored: [], rewritten: new Map(), movedSources: new Map() }, command);
  const broken = control.failures.find((other) => other.command === command);
  if (!broken)
    return { outcome: 'failed', command, output: paragraphs(failure.output, failure.timedOut && 'It timed out.') };
  const why = lines(
    `\`${command}\` ${verdictOf(broken)} in a scratch copy even with the changed tests, so it needs something that a copy lacks.`,
    control.leftOut.length > 0 && `Too large or unreadable, and not copied: ${listUpTo(control.leftOut, 5)}.`,
  );
  return unavailable(paragraphs(why, broken.output), command);
}
