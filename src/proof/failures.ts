// Tells a command's old failures from the agent's own.

import { clip } from '../diagnostics/text.ts';
import { isFailed, keyOfTest, type TestResult } from '../ecosystems/results/results.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Seal } from '../plan/seal.ts';
import { verdictOf } from '../process/run.ts';
import { type BaselineRun, failureHash } from './baseline.ts';
import type { CutShort } from './later-steps.ts';
import type { CommandResult } from './run-command.ts';

export interface FailingTest {
  /** Its name or, with `wholeCommand`, the command. */
  test: string;
  wholeCommand: boolean;
  file: string | null;
  /** Where it failed, as `path:line`. */
  place: string | null;
  message: string;
  /** It failed at the start too. */
  old: boolean;
  /** It is old, and `--allow-failing` lets it fail. */
  waived: boolean;
}

/** What failures are compared with. */
export interface Start {
  runs: BaselineRun[];
  /** The paths that the agent has changed since. */
  changed: Set<string>;
  /** Only where a failure may be waived. */
  cutShort?: CutShort;
}

/** The shell's codes for a program that is missing or may not be run. Such a command has checked nothing. */
export const NOT_STARTED = [126, 127, 9009];

const MESSAGE_LIMIT = 600;
/** It ends the program that runs a package's tests. */
const GO_PANIC = /^panic: [\s\S]*^goroutine \d/m;

/** New failures first, and waived ones last. */
export function failuresOf(result: CommandResult, seal: Seal, { runs, changed, cutShort }: Start): FailingTest[] {
  const { command, passed, timedOut, output, tests } = result;
  const start = runs.find((run) => run.command === command);
  const isAllowed = allowedFor(command, seal);
  const atStart = failuresAtStart(start, changed);
  const failing = (tests ?? []).filter(isFailed).map((test): FailingTest => {
    const { name, file, line, place, message = '' } = test;
    const earlier = atStart(test);
    const isSame = start?.isCertain || earlier?.failure === failureHash(message);
    return {
      test: name,
      wholeCommand: false,
      file,
      place: place ?? (file && line ? `${file}:${line}` : file),
      message: clip(message, MESSAGE_LIMIT),
      old: earlier !== undefined,
      waived: earlier !== undefined && isSame && isAllowed(name, file),
    };
  });
  if (!passed && (failing.length === 0 || timedOut)) {
    const old = !!start && !start.passed && (timedOut ? start.timedOut : !start.tests?.some(isFailed));
    // A new failure can hide in a command that failed anyway, so only the very same output is waived.
    const hasRunWhole = !timedOut && !NOT_STARTED.includes(result.exitCode ?? 0) && !cutShort?.byStep.has(command);
    const waived = old && hasRunWhole && start.failure === failureHash(output) && isAllowed(command, null);
    const message = `It ${verdictOf(result)}.`;
    failing.push({ test: command, wholeCommand: true, file: null, place: null, message, old, waived });
  }
  const isCutShort = cutShort?.byTest.has(command) || tests?.some(({ message = '' }) => GO_PANIC.test(message));
  if (!passed && isCutShort && failing.every(({ waived, wholeCommand }) => waived && !wholeCommand)) {
    const message =
      'The allowed failures may have kept its later steps from running, or other tests. Give each step its own --verify, and let the runner go on after a failure or leave that test out.';
    failing.push({ test: command, wholeCommand: true, file: null, place: null, message, old: true, waived: false });
  }
  return failing.sort((a, b) => Number(a.old) - Number(b.old) || Number(a.waived) - Number(b.waived));
}

/** Gives the failure that each test had at the start. Asked about two tests of one name, it gives each failure once. */
function failuresAtStart(start: BaselineRun | undefined, changed: Set<string>) {
  const failed = (start?.tests ?? []).filter(isFailed);
  const unloaded = new Map(failed.filter(({ isUnit }) => isUnit).map((test) => [test.unit, test]));
  const byKey = new Map<string, typeof failed>();
  for (const test of failed) byKey.set(keyOfTest(test), [...(byKey.get(keyOfTest(test)) ?? []), test]);
  // The tests of a file that could not be loaded failed with it, unless the agent may have written them since.
  return (test: TestResult) =>
    byKey.get(keyOfTest(test))?.pop() ?? (test.file && !changed.has(test.file) ? unloaded.get(test.unit) : undefined);
}

/** A pattern is a glob for the test's file, or a part of its name in which `*` stands for anything. */
function allowedFor(command: string, { settings, commands }: Seal): (name: string, file: string | null) => boolean {
  // A criterion's command fails at the start because it is the task. Only a pattern that names its test waives that.
  const isCriterion = commands.some((each) => each.command === command && each.origin === 'criterion');
  const patterns = settings['guard.allowFailing'].filter((pattern) => !isCriterion || !/^\*+$/.test(pattern));
  const matchesFile = compileGlobs(patterns);
  return (name, file) => (file !== null && matchesFile(file)) || patterns.some((pattern) => holds(name, pattern));
}

function holds(name: string, pattern: string): boolean {
  let at = 0;
  return pattern.split('*').every((part) => {
    const found = name.indexOf(part, at);
    at = found + part.length;
    return found >= 0;
  });
}
