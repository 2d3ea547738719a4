// A plain test script has no set of tests to compare, so an exit that the agent added must be seen as it happens.

import { join } from 'node:path';
import { gainsExit, mayExit, watchExits } from '../ecosystems/exit-watch.ts';
import { isTestFile } from '../ecosystems/test-files.ts';
import { removeTree } from '../workspace/files.ts';
import { logFailure } from '../workspace/log.ts';
import { resolveLinks } from '../workspace/paths.ts';
import { type CommandRun, type LoopDeps, optionsOf } from './commands.ts';
import { makeFolder, runCommand } from './run-command.ts';
import { followProof } from './scripts.ts';
import type { Sources } from './test-sources.ts';

const scriptsIn = ({ tests }: CommandRun) =>
  (tests ?? []).flatMap(({ isUnit, status, file }) => (isUnit && status === 'passed' && file) || []);

/** The test scripts that such an exit ends. Their commands run once more, and only if the agent added one. */
export async function scriptsCutOff(deps: LoopDeps, sources: Sources, runs: CommandRun[]): Promise<string[]> {
  const { workspace } = deps;
  const commands = runs
    .filter((run) => (run.passed && !run.tests) || scriptsIn(run).length > 0)
    .map(({ command }) => command);
  const exiting = commands.length > 0 ? await filesThatGainExits(sources) : [];
  if (exiting.length === 0) return [];

  const { checks } = await followProof(sources.after, commands);
  const tests = [...new Set([...[...sources.after.paths].filter(isTestFile), ...checks, ...runs.flatMap(scriptsIn)])];
  const root = resolveLinks(workspace.root);
  const absolute = (path: string) => join(root, path);
  const folder = makeFolder(workspace);
  try {
    deps.progress?.('Checking that the test scripts run to their end');
    const { env, read } = watchExits(folder, workspace.system.env, tests.map(absolute), exiting);
    for (const command of commands)
      await runCommand(workspace, command, { ...optionsOf(deps), collect: undefined, env });
    const cutOff = read();
    return tests.filter((path) => cutOff.has(absolute(path)));
  } finally {
    logFailure(workspace, 'remove a scratch folder', () => removeTree(folder));
  }
}

async function filesThatGainExits({ before, after, changes }: Sources): Promise<string[]> {
  const code = changes.flatMap(({ from = '', to }) => (to && mayExit(to) && !isTestFile(to) ? { from, to } : []));
  const [old, now] = [await before.texts(code.map(({ from }) => from)), await after.texts(code.map(({ to }) => to))];
  return code.filter(({ from, to }) => gainsExit(to, old.get(from) ?? '', now.get(to) ?? '')).map(({ to }) => to);
}
