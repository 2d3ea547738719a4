import { pathsOf } from '../checkpoints/diff.ts';
import { fromZ, toZ, userGit } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { formatDiagnostics, isError } from '../diagnostics/diagnostic.ts';
import { diagnose } from '../diagnostics/failure.ts';
import { count, oneLine } from '../diagnostics/text.ts';
import { readJournal, readLoop } from '../loop/journal.ts';
import { readSeal } from '../loop/runs.ts';
import type { Step } from '../loop/state.ts';
import { PROJECT_FILES } from '../workspace/locations.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { gitAsUser } from './git.ts';

/** Throws now what would otherwise fail in the middle of the night. */
export async function prepareCommits(workspace: Workspace): Promise<void> {
  await gitAsUser(workspace, ['rev-parse', '--git-dir'], '--commit needs a git repository.');
  await gitAsUser(workspace, ['var', 'GIT_COMMITTER_IDENT'], 'Set user.name and user.email with git config.');
}

/** No finding stands, the agent did not crash, and its tests did not fail the replay. */
const isClean = ({ event, loop }: Step): boolean =>
  event.type === 'iteration' &&
  event.failure === null &&
  !loop.findings.some(isError) &&
  (event.proof?.replay?.outcome ?? 'passed') === 'passed';

/** Commits the agent's files if the iteration that has just ended was clean. Gives a line to show, and never throws. */
export async function commitIteration(workspace: Workspace, signal?: AbortSignal): Promise<string | undefined> {
  try {
    const loop = readLoop(workspace);
    const ends = loop ? readJournal(workspace, loop.run).filter(({ event }) => event.type === 'iteration') : [];
    const last = ends.at(-1);
    if (!loop || !last) return undefined;
    if (!isClean(last)) return `Iteration ${loop.iteration} was not clean, so it is not committed.`;

    const git = (args: string[], input?: string) =>
      gitAsUser(workspace, args, 'The work stays in the tree for the next commit.', { input, signal });
    const listings = [
      await userGit(workspace, ['ls-files', '-z', '--modified', '--others', '--exclude-standard']),
      await userGit(workspace, ['diff', '-z', '--cached', '--name-only', '--no-renames', '--relative']),
    ];
    const [unstaged, staged] = listings.map((listing) => new Set(fromZ(listing)));
    // The commit before this one may hold a change that the agent has since taken back.
    const agents = await agentsPaths(workspace, ends.filter(isClean).slice(-2));
    const paths = agents.filter((path) => unstaged?.has(path) || staged?.has(path));
    if (paths.length === 0) return undefined;

    const literal = (some: string[]) => toZ(some.map((path) => `:(literal)${path}`));
    const fromInput = ['--pathspec-from-file=-', '--pathspec-file-nul'];
    const toStage = paths.filter((path) => unstaged?.has(path));
    if (toStage.length > 0) await git(['add', '--all', ...fromInput], literal(toStage));
    const subject = `${oneLine(readSeal(workspace, loop).prompt, 55)} (iteration ${loop.iteration})`;
    await git(['commit', '--quiet', '--only', `--message=${subject}`, ...fromInput], literal(paths));
    return `Committed ${count(paths.length, 'file')} as ${(await git(['rev-parse', '--short', 'HEAD'])).trim()}.`;
  } catch (thrown) {
    return formatDiagnostics(diagnose(thrown).map((problem) => ({ ...problem, severity: 'warning' })));
  }
}

/** The user's own uncommitted files stay uncommitted, and so does the plan. */
async function agentsPaths(workspace: Workspace, ends: Step[]): Promise<string[]> {
  const store = openStore(workspace);
  const changes = await Promise.all(ends.map(({ loop }) => store.changes(loop.baseline.tree, loop.tree)));
  return [...new Set(changes.flat().flatMap(pathsOf))].filter((path) => !path.startsWith(`${PROJECT_FILES.folder}/`));
}
