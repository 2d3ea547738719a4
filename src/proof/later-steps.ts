// In `mocha && eslint .`, a failing test keeps the rest from running, where a new failure may then hide.

import { posix } from 'node:path';
import { openTree } from '../checks/tree-files.ts';
import { isTaskFile, makeCall, type Task, tasksIn } from '../ecosystems/task-files.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { simpleCommands } from './scripts.ts';

const RUNS_TESTS =
  /(?:\s--test|\b(?:vitest|jest|_?mocha|pytest)|\b(?:go|cargo|make|mvnw?|gradlew?|npm|pnpm|yarn)(?: run)? test)(?![\w./-])/;
const STOPS_EARLY = /\s(--bail|--exitfirst|--maxfail|--?failfast)\b|\bmocha\b.* -b\b|\bpytest\b.* -[qvs]*x[qvs]*\b/;
const RUNS_SCRIPTS = /^(npm|pnpm|yarn|bun)$/;

/** Commands that a failure cuts short, also by way of the project's scripts and targets. */
export interface CutShort {
  /** The runner stops at a failing test, or a step comes after the tests. */
  byTest: Set<string>;
  /** It has several steps, so a failure that is no test's may be in any of them. */
  byStep: Set<string>;
}

export async function withLaterSteps(workspace: Workspace, tree: string, commands: string[]): Promise<CutShort> {
  const files = await openTree(workspace, tree);
  const texts = await files.texts([...files.paths].filter((path) => isTaskFile(path) && posix.dirname(path) === '.'));
  const tasks = [...texts].flatMap(([path, text]) => tasksIn(path, text));
  const where = (holds: (steps: string[]) => boolean) =>
    new Set(commands.filter((each) => holds(allSteps(tasks, each))));
  const stopsAt = (step: string, at: number, { length }: string[]) =>
    RUNS_TESTS.test(step) && (at < length - 1 || STOPS_EARLY.test(step));
  return { byTest: where((steps) => steps.some(stopsAt)), byStep: where(({ length }) => length > 1) };
}

function allSteps(tasks: Task[], command: string): string[] {
  const seen = new Set<Task>();

  /** The steps in the order in which they run, each of which runs only if those before it pass. */
  function stepsOf(script: string): string[] {
    return script
      .split(/&&|\n/)
      .filter((step) => /^\s*(?!echo\b|#)\S/.test(step))
      .flatMap((step) => {
        const inner = simpleCommands(step).flatMap((words) => {
          const targets = makeCall(words)?.targets;
          if (targets) return targets.flatMap(ofTarget);
          const name = RUNS_SCRIPTS.test(words[0] ?? '') && words.slice(1).find((word) => !/^(-|run$)/.test(word));
          return name ? [`pre${name}`, name, `post${name}`].flatMap(ofScript) : [];
        });
        return inner.length > 0 ? inner : [step];
      });
  }
  function take(name: string, isTarget: boolean) {
    const found = tasks.filter((task) => task.name === name && !!task.isTarget === isTarget && !seen.has(task));
    for (const task of found) seen.add(task);
    return found;
  }
  const ofScript = (name: string): string[] => take(name, false).flatMap(({ script }) => stepsOf(script));
  const ofTarget = (name: string): string[] =>
    take(name, true).flatMap(({ needs, script }) => [...needs.flatMap(ofTarget), ...stepsOf(script)]);

  return stepsOf(command);
}
