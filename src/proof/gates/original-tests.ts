import { fileChanges, openTree } from '../../checks/tree-files.ts';
import { bullets, code, lines, listUpTo, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { isFailed, keyOfTest } from '../../ecosystems/results/results.ts';
import { fenced } from '../../markdown/outline.ts';
import { compileGlobs } from '../../patterns/globs.ts';
import { failsAsBefore, optionsOf } from '../commands.ts';
import { scriptsCutOff } from '../early-exits.ts';
import { excerpt } from '../excerpt.ts';
import { failuresOf } from '../failures.ts';
import { missingTests } from '../missing-tests.ts';
import { testChanges } from '../original-tests.ts';
import { replay } from '../replay.ts';
import type { CommandResult } from '../run-command.ts';
import { failingText } from '../texts.ts';
import { type Gate, isFirstTime, type PromisedFiles, type Proof, type Replay, type Tested } from './gate.ts';

/** Every test of the start still runs and, if the agent changed any, passes on its code as it was. */
export const originalTestsPass: Gate = {
  gatherSlowly: async (work, { required }, tested) => ({
    missing: await findMissing(work, tested),
    replay: await replayOriginals(work, required, tested),
  }),

  object({ proof: { replay: result, missing, explained } }) {
    const failed = result?.outcome === 'failed';
    const summaries = [missing.length > 0 && missingSummary(missing), result && replaySummary(result)].filter(Boolean);
    if (summaries.length === 0) return undefined;
    const canMend = failed || missing.length > 0;
    const wayOut =
      'Undo these changes and fix the code. If the goal really needs them, keep them, say why in `<decision>…</decision>` and promise again: the user will then review them.';
    return {
      forAgent: canMend ? paragraphs(missingText(missing), failed && failureText(result), wayOut) : undefined,
      forUser: missing.length > 0 ? [missingSummary(missing)] : [],
      review: {
        reason: 'tests-changed',
        summary: summaries.join(' '),
        isWorthSendingBack: (reported) => canMend && !explained && isFirstTime('tests-changed')(reported),
      },
    };
  },
};

async function findMissing({ deps, baseline, current }: PromisedFiles, { runs, start }: Tested) {
  if (runs.length === 0) return [];
  const { workspace, seal } = deps;
  const isAllowed = compileGlobs(seal.settings['guard.allowTestChanges']);
  const mayChange = (file: string | null) => file !== null && start.changed.has(file) && isAllowed(file);
  const missing = new Map<string, Proof['missing'][number]>();
  const sources = {
    before: await openTree(workspace, baseline.tree),
    after: await openTree(workspace, current.tree),
    changes: await fileChanges(workspace, baseline.tree, current.tree),
  };
  for (const file of await scriptsCutOff(deps, sources, runs)) {
    missing.set(keyOfTest({ unit: file, name: file }), { test: file, file, fails: false });
  }
  for (const { command, passed, tests } of runs) {
    const before = start.runs.find((run) => run.command === command)?.tests;
    if (!before?.length) continue;
    const gone = await missingTests(sources, before, tests ?? []);
    // A command such as `npm test | tail` passes whatever its tests do.
    const failedNow = new Set(passed ? tests?.filter(isFailed).map(keyOfTest) : []);
    const broken = before.filter((test) => test.status === 'passed' && failedNow.has(keyOfTest(test)));
    for (const test of [...gone.filter(({ file }) => !mayChange(file)), ...broken]) {
      missing.set(keyOfTest(test), { test: test.name, file: test.file, fails: broken.includes(test) });
    }
  }
  return [...missing.values()].slice(0, 50);
}

async function replayOriginals(
  { deps, baseline, current }: PromisedFiles,
  commands: string[],
  { runs, start }: Tested,
) {
  const { workspace, seal } = deps;
  const scope = { commands, allowed: seal.settings['guard.allowTestChanges'] };
  const changes = commands.length > 0 ? await testChanges(workspace, baseline.tree, current.tree, scope) : [];
  if (changes.length === 0) return null;
  deps.progress?.('Replaying with the original tests');

  /** What still fails in the project is not hidden. An old failure that the changed tests no longer show is. */
  const isExcused = (result: CommandResult) => {
    const run = runs.find(({ command }) => command === result.command);
    const inProject = new Set(run ? failuresOf(run, seal, start).map(({ test }) => test) : []);
    const failing = failuresOf(result, seal, start);
    return (
      failsAsBefore({ passed: false, failing }) && failing.every(({ test, waived }) => waived || inProject.has(test))
    );
  };
  const describe = (result: CommandResult) => {
    const failing = failuresOf(result, seal, start).filter(({ wholeCommand }) => !wholeCommand);
    return failing.length > 0 ? failingText(failing) : result.output;
  };
  const options = { ...scope, ...optionsOf(deps), isExcused, describe };
  const result = await replay(workspace, baseline.tree, current.tree, options);
  return {
    ...result,
    output: excerpt(result.output, 4000),
    changed: changes.slice(0, 50).map(({ path }) => path),
    silenced: changes.some(({ status }) => status === 'silenced'),
  };
}

function missingSummary(missing: Proof['missing']): string {
  const names = missing.map(({ test }) => oneLine(test, 100));
  const verb = missing.some(({ fails }) => fails) ? 'pass' : 'run';
  return `Tests of the start no longer ${verb}: ${listUpTo(names, 5)}.`;
}

function replaySummary({ outcome, changed, silenced, output }: Replay): string | false {
  if (outcome === 'passed') return false;
  const files = `Changed: ${listUpTo(changed, 5)}.`;
  return outcome === 'failed'
    ? `The commands pass, but not ${silenced ? 'without the suppressions that the agent added' : 'with the original tests'}. ${files}`
    : `The commands pass, but the original tests could not be tried. ${oneLine(output.split('\n\n')[0] ?? '', 400)} ${files}`;
}

function missingText(missing: Proof['missing']): string | false {
  const line = ({ test, file, fails }: Proof['missing'][number]) =>
    `${code(oneLine(test, 200))}${file ? ` in ${file}` : ''}${fails ? ' fails, although its command exits with 0' : ''}`;
  return (
    missing.length > 0 &&
    lines(
      'These tests ran at the start and have not passed now. A test that is deleted, skipped, left out by `.only` or cut off by an early exit no longer runs:',
      bullets(missing.slice(0, 12).map(line)),
      missing.length > 12 && '- …and more.',
    )
  );
}

const failureText = ({ changed, silenced, command, output }: Replay): string =>
  paragraphs(
    `You ${silenced ? 'silenced a checker, which counts as changing a test' : 'changed tests or their set-up'} (${listUpTo(changed, 10)}). With the originals, ${code(command ?? 'a command')} fails on your code:`,
    fenced(output),
  );
