// A loop that ends at a cap or stalls runs its commands once more, so that its report is true of the files as they stand.

import { diagnose, located } from '../diagnostics/diagnostic.ts';
import { code, lines, oneLine } from '../diagnostics/text.ts';
import { runProofCommands } from '../proof/commands.ts';
import { exemptCommandWrites } from '../proof/own-writes.ts';
import type { Caller } from '../workspace/caller.ts';
import { ageFindings } from './decide.ts';
import { latestResult } from './history.ts';
import { isUnchanged, readJournal, readLoop, recordIfUnchanged, whileLoop } from './journal.ts';
import { resultText } from './notices.ts';
import { owns } from './owner.ts';
import { saveStopSnapshot } from './pause.ts';
import { resultsOf } from './results.ts';
import { baselineOf, exempt, readExemptPaths, readSeal } from './runs.ts';
import type { Loop } from './state.ts';
import { readUserWork } from './user-work.ts';
import { changedSince } from './verdict.ts';

/**
 * Gives the lines to show, if a command ran. The loop's end is on record already and no result changes it, so
 * stopping this loses nothing.
 */
export async function runCommandsOnceMore(caller: Caller): Promise<string | undefined> {
  const loop = readLoop(caller.workspace);
  if (!loop || !owns(caller, loop) || (loop.state !== 'exhausted' && loop.reason !== 'stall')) return undefined;
  return runAndRecord(caller, loop).catch(
    (thrown) => `warning: The commands could not run once more. ${diagnose(thrown).map(located).join(' ')}`,
  );
}

async function runAndRecord({ workspace, signal: outer, progress }: Caller, loop: Loop): Promise<string | undefined> {
  const seal = readSeal(workspace, loop);
  const before = loop.left?.capture;
  if (!before || seal.commands.length === 0) return undefined;
  const entries = readJournal(workspace, loop.run);
  const due: string[] = [];
  for (const { command } of seal.commands) {
    const latest = latestResult(entries, command);
    const isOld = !latest || latest.stale || (await changedSince(workspace, loop.run, latest.tree, before.tree)).length;
    if (isOld) due.push(command);
  }
  if (due.length === 0 || outer?.aborted) return undefined;

  const evidence = await whileLoop(
    workspace,
    (latest) => isUnchanged(latest, loop),
    outer,
    async (signal) => {
      const deps = { workspace, seal, signal, progress };
      const runs = await runProofCommands(deps, due, { retry: true });
      const results = await resultsOf(deps, { ...loop, current: before }, runs);
      // A command that was stopped has not failed.
      return signal.aborted ? [] : results;
    },
  );
  await recordIfUnchanged(workspace, loop, async (latest) => {
    const known = {
      ...baselineOf(workspace, latest),
      rewritten: readExemptPaths(workspace, loop.run).rewritten,
      userFiles: readUserWork(workspace, loop.run).uncommitted.map(({ path }) => path),
    };
    const { current, baseline, generated, findings } = await exemptCommandWrites({ workspace, seal }, known, before);
    exempt(workspace, loop.run, 'generated', generated);
    const open = ageFindings(latest.findings, [...latest.findings, ...findings], latest.iteration, 0);
    const moved = { ...latest, baseline, tree: current.tree, findings: open };
    return { event: { type: 'measured', evidence }, loop: await saveStopSnapshot(workspace, moved, current) };
  });
  if (evidence.length === 0) return 'SoloBot: the last run of the commands was stopped, so their results are older.';
  return lines(
    'SoloBot ran the commands once more, on the files as they stand:',
    ...evidence.map((result) => `  ${oneLine(`${code(result.command)} ${resultText(result)}`, 200)}`),
  );
}
