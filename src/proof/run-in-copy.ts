// Runs proof commands in a scratch copy of the project, or says why that cannot be done.

import { diagnose, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { lines, listUpTo, paragraphs } from '../diagnostics/text.ts';
import { INSTALLS_PYTHON } from '../ecosystems/local-files.ts';
import { isFailed } from '../ecosystems/results/results.ts';
import { verdictOf } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { entersParent, namesProject, redirect } from './project-paths.ts';
import { type CommandOptions, type CommandResult, runCommand } from './run-command.ts';
import { inScratch, type Layout } from './scratch.ts';
import { simpleCommands } from './scripts.ts';
import { removeStaleBuilds } from './stale-builds.ts';

export interface CopyOptions extends Pick<CommandOptions, 'timeoutMs' | 'signal' | 'collect'> {
  commands: string[];
  /** The last command to run. Those before it run too, since it may need what they build. */
  upTo?: string;
}

export interface CopyRun {
  results: CommandResult[];
  /** Ignored files that the copy had to do without. */
  leftOut: string[];
}

/** The message tells the user why, and what to do about it. */
class CopyUnavailable extends Error {}

/** For `catch`: gives the reason, and throws any other error again. */
export function reasonOf(thrown: unknown): string {
  if (thrown instanceof CopyUnavailable) return thrown.message;
  throw thrown;
}

/** The part of a layout that leaves its tree as it is. */
export const UNCHANGED = { restored: [], rewritten: new Map(), movedSources: new Map() } satisfies Partial<Layout>;

/** Throws nothing but `CopyUnavailable`. */
export async function runInCopy(workspace: Workspace, layout: Layout, options: CopyOptions): Promise<CopyRun> {
  const { commands, upTo = commands.at(-1) ?? '', timeoutMs, signal, collect } = options;
  const unsafe = whyUnsafe(workspace, layout, commands);
  if (unsafe) throw new CopyUnavailable(unsafe);
  try {
    return await inScratch(workspace, layout, async ({ folder, env, leftOut }) => {
      await removeStaleBuilds(workspace.root, folder, layout);
      const results: CommandResult[] = [];
      const inProject = (text: string) => text.replaceAll(folder, workspace.root);
      for (const command of commands.slice(0, commands.lastIndexOf(upTo) + 1)) {
        const line = redirect(workspace, command, folder);
        const result = await runCommand(workspace, line, { timeoutMs, signal, cwd: folder, env, collect });
        signal?.throwIfAborted();
        for (const test of result.tests ?? []) test.message &&= inProject(test.message);
        results.push({ ...result, command, output: inProject(result.output) });
      }
      return { results, leftOut };
    });
  } catch (thrown) {
    if (signal?.aborted) throw new CopyUnavailable('The run in a scratch copy was interrupted.');
    const cause = formatDiagnostics(diagnose(thrown));
    throw new CopyUnavailable(lines('A scratch copy of the project could not be made.', cause));
  }
}

/** Finds a command that would reach from the copy into the real project. */
function whyUnsafe(workspace: Workspace, { commands }: Layout, proofCommands: string[]): string | undefined {
  const install = commands.map((words) => words.join(' ')).find((line) => INSTALLS_PYTHON.test(line));
  if (install)
    return `\`${install}\` would change the project's own Python environment. Run it once yourself, and take it out of the proof commands and their scripts.`;
  const leaves = commands.find((words) => entersParent(workspace, words));
  if (leaves)
    return `\`${leaves.join(' ')}\` leads out of a scratch copy, to a folder that holds the project. Use paths relative to the project.`;
  // The proof commands' own paths are redirected, and so are variables.
  const own = new Set(proofCommands.flatMap(simpleCommands).map((words) => words.join(' ')));
  const absolute = commands
    .filter((words) => !own.has(words.join(' ')))
    .flat()
    .find((word) => namesProject(workspace, word));
  return absolute && `A script names ${absolute}, so it would not run on a copy. Make the path relative.`;
}

/** For a command that passes in the project, and not in an exact copy. */
export const failsInCopyText = (broken: CommandResult, leftOut: string[]): string =>
  paragraphs(
    lines(
      `\`${broken.command}\` ${verdictOf(broken)} in a scratch copy even with the changed tests, so it needs something that a copy lacks, such as a folder beside the project or a build cache. Make it run in a fresh checkout.`,
      leftOut.length > 0 && `Too large or unreadable, and not copied: ${listUpTo(leftOut, 5)}.`,
    ),
    // Raw output can bury the cause among passes.
    lines(
      ...(broken.tests ?? [])
        .filter(isFailed)
        .slice(0, 5)
        .map(({ name, message }) => `${name}: ${message ?? 'failed'}`),
    ) || broken.output,
  );
