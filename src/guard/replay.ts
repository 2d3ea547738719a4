import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { diagnose } from '../diagnostics/failure.ts';
import { lines, paragraphs, some } from '../diagnostics/text.ts';
import { INSTALLS_PYTHON } from '../ecosystems/local-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type CommandResult, runCommand, verdictOf } from './commands.ts';
import { inScratch, type Layout } from './scratch.ts';
import { namesFolder, redirect } from './scratch-env.ts';
import { findOriginals, type Originals, type Proof } from './test-changes.ts';

export interface ReplayOptions extends Proof {
  timeoutMs: number;
  signal?: AbortSignal;
}

export interface Replay {
  /** `unavailable`: it could not be tried, and `output` says why. */
  outcome: 'passed' | 'failed' | 'unavailable';
  /** The first command that did not pass. */
  command: string | null;
  output: string;
}

const PASSED: Replay = { outcome: 'passed', command: null, output: '' };
const unavailable = (output: string, command: string | null = null): Replay => ({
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
): Promise<Replay> {
  try {
    const originals = await findOriginals(workspace, baselineTree, tree, options);
    return (
      obstacle(workspace, originals, options) ?? (await judge(workspace, { baselineTree, tree, ...originals }, options))
    );
  } catch (thrown) {
    if (options.signal?.aborted) return unavailable('The replay was interrupted.');
    return unavailable(lines('A scratch copy of the project could not be made.', formatDiagnostics(diagnose(thrown))));
  }
}

/** A command that would reach from the copy into the real project. */
function obstacle({ root }: Workspace, { commands }: Originals, proof: Proof): Replay | undefined {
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

async function judge(workspace: Workspace, layout: Layout & Originals, options: ReplayOptions): Promise<Replay> {
  const { commands, timeoutMs, signal } = options;
  /** Earlier commands run too, since a later one may need what they build. */
  const attempt = (differences: Partial<Layout>, last = commands.at(-1) ?? '') =>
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

  // New tests may need the new helpers and set-up, so they stay out at first.
  const first = (await attempt({ restored: [...layout.restored, ...layout.newTests] })).failures;
  if (first.length === 0) return PASSED;
  // But a command may name a new test, or want a moved file gone. This is also a flaky test's second chance.
  const second = (await attempt({ movedSources: new Map() }, first.at(-1)?.command)).failures;
  const failure = first.find(({ command }) => second.some((other) => other.command === command));
  if (!failure) return PASSED;

  // The originals are only to blame if the agent's own tests pass in a copy.
  const { command } = failure;
  const control = await attempt({ restored: [], rewritten: new Map(), movedSources: new Map() }, command);
  const broken = control.failures.find((other) => other.command === command);
  if (!broken)
    return { outcome: 'failed', command, output: paragraphs(failure.output, failure.timedOut && 'It timed out.') };
  const why = lines(
    `\`${command}\` ${verdictOf(broken)} in a scratch copy even with the changed tests, so it needs something that a copy lacks.`,
    control.leftOut.length > 0 && `Too large or unreadable, and not copied: ${some(control.leftOut, 5)}.`,
  );
  return unavailable(paragraphs(why, broken.output), command);
}
