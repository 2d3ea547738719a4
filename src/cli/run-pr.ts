// `--pr`: a check before the loop starts, and `solobot pr` when it stops.

import { hasRepository, readHead } from '../checks/git-state.ts';
import type { Input } from '../commands/command.ts';
import { pr } from '../commands/pr.ts';
import { perform } from '../commands/table.ts';
import { redactor } from '../config/redact.ts';
import { type Diagnostic, diagnose, fail, formatDiagnostics, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, listUpTo, oneLine } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { refuseAgent } from '../loop/owner.ts';
import { openGit } from '../loop/pr/git.ts';
import { openGitHub } from '../loop/pr/github.ts';
import { readPullRequest, updatePullRequest } from '../loop/pr/record.ts';
import { chooseBase, chooseRemotes, commitsBeyond, refuseSecretCommits, tryPush } from '../loop/pr/remote.ts';
import type { Caller } from '../workspace/caller.ts';

/** Throws now what would otherwise fail in the morning, and gives what the user should know of. */
export async function checkPullRequest(caller: Caller, { flags }: Input, resumes: boolean): Promise<Diagnostic[]> {
  const { workspace } = caller;
  if (!flags.pr) return [];
  refuseAgent(caller, 'open a pull request');
  const head = (await hasRepository(workspace)) ? await readHead(workspace) : undefined;
  if (!head?.commit) {
    return fail('no-repository', '--pr needs a git repository with a commit.', { fix: 'Make one, or leave out --pr.' });
  }
  const git = await openGit(caller);
  await git(['var', 'GIT_COMMITTER_IDENT'], { fix: 'Set user.name and user.email with git config.' });
  const remotes = await chooseRemotes(git, head.branch);
  const { base, inBase } = await chooseBase(git, remotes, head.branch);
  const unused = `solobot/check-${process.pid}`;
  await tryPush(git, remotes.push, unused);
  const github = await openGitHub(caller, git, remotes, unused);
  // After a start, the loop's own commits would be among them.
  const ahead = resumes ? [] : await commitsBeyond(git, [head.commit], inBase);
  if (ahead.length > 0) await refuseSecretCommits(git, [head.commit], inBase, redactor(workspace));
  const subjects = listUpTo(
    ahead.map(({ subject }) => `"${oneLine(subject, 60)}"`),
    5,
  );
  return [
    'why' in github && `--pr will push a branch, and leave the pull request to you: ${github.why}`,
    subjects &&
      `--pr will also push ${count(ahead.length, 'commit')} that ${remotes.target}/${base} lacks: ${subjects}.`,
  ].flatMap((text) => (text ? warning('pr', redactor(workspace)(text)) : []));
}

/** Keeps the flag for `resume`. */
export function keepPullRequestFlag({ workspace }: Caller, { flags }: Input): void {
  const loop = flags.pr && readLoop(workspace);
  if (loop) updatePullRequest(workspace, loop.run, { wanted: true });
}

/** Undefined if none is due. A failure is in the result, since it is no verdict on the loop. */
export async function openPullRequest(caller: Caller) {
  const loop = readLoop(caller.workspace);
  // Whoever stops a loop by hand is there to decide.
  const wasStopped = loop?.state === 'cancelled' || loop?.reason === 'user' || caller.signal?.aborted;
  if (!loop || wasStopped || loop.owner.id !== caller.session?.id) return undefined;
  try {
    if (!readPullRequest(caller.workspace, loop.run).wanted) return undefined;
    const { data, text, diagnostics = [] } = await perform(pr, caller, { args: [], flags: {} });
    return { data: { ...data, diagnostics }, text: lines(text, formatDiagnostics(diagnostics)) };
  } catch (thrown) {
    const diagnostics = diagnose(thrown);
    const text = lines(
      `No pull request was opened or updated. To try again, run ${caller.commandName('pr')}.`,
      formatDiagnostics(diagnostics),
    );
    return { data: { pushed: false, url: null, diagnostics }, text };
  }
}
