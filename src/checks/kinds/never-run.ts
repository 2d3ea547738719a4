// `never-run: COMMAND`: no shell line may run it. No diff shows that, so it has no row among the other kinds.

import { resolve } from 'node:path';
import { oneLine } from '../../diagnostics/text.ts';
import { type Invocation, programName } from '../../process/shell-line.ts';
import { isCommand } from '../../process/shell-match.ts';
import { UNKNOWN } from '../../process/shell-programs.ts';
import { projectPath } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Finding } from '../finding.ts';
import { mayReach } from '../fingerprints.ts';
import { placesOf } from '../written-paths.ts';
import { coveredBy, findingOf, OR_ASK, type PlanCheck } from './kind.ts';

export function refuseRun(
  workspace: Workspace,
  commands: Invocation[],
  planCheck: PlanCheck<'never-run'>,
): Finding | undefined {
  const [program = '', ...words] = planCheck.check.words;
  const banned = { name: programName(program), args: words };
  const found = commands.find((command) => isCommand(command, banned) && isCovered(workspace, command, planCheck));
  if (!found) return undefined;
  const shown = oneLine([found.name, ...found.args].join(' ').replaceAll(UNKNOWN, '…'), 160);
  return findingOf(planCheck, `This command breaks \`${planCheck.check.source}\`: ${shown}`, {
    fix: `Do without it; do not just run it another way. ${OR_ASK}`,
  });
}

/** A path rule spares a command that is plainly about other files: those that it names, or else the folder it runs in. */
function isCovered(workspace: Workspace, { args, cwd }: Invocation, { item, check }: PlanCheck<'never-run'>): boolean {
  const { paths } = item;
  if (!paths || !cwd) return true;
  const named = args
    .filter((arg) => /^[^-]/.test(arg) && !arg.includes(UNKNOWN) && !check.words.includes(arg))
    .flatMap((arg) => placesOf(workspace, resolve(cwd, arg)))
    .filter(({ exists, isPattern }) => exists || isPattern)
    .map(({ path }) => path);
  const folder = projectPath(workspace, cwd);
  const places = named.length > 0 || folder === undefined ? named : [folder && `${folder}/`];
  const covers = coveredBy(workspace, item);
  return places.some((path) => (path === '' || path.endsWith('/') ? mayReach(workspace, paths, path) : covers(path)));
}
