import { withScratch } from '../checkpoints/disk.ts';
import { hasRepository } from '../checks/git-state.ts';
import { redactor } from '../config/redact.ts';
import { type Diagnostic, diagnose, error, fail, warning } from '../diagnostics/diagnostic.ts';
import { count, lines, oneLine, paragraphs } from '../diagnostics/text.ts';
import { stateLabel } from '../loop/notices.ts';
import { requireLoop } from '../loop/owner.ts';
import {
  ANOTHER_BRANCH,
  chooseTarget,
  commitsOf,
  loopHistory,
  moveBranch,
  planUpdate,
  untested,
} from '../loop/pr/branch.ts';
import { agentWork, type Job } from '../loop/pr/files.ts';
import { differences, openGit } from '../loop/pr/git.ts';
import { MARK, openGitHub } from '../loop/pr/github.ts';
import { updatePullRequest } from '../loop/pr/record.ts';
import { pushBranch, refuseSecretCommits } from '../loop/pr/remote.ts';
import { buildReport } from '../loop/report.ts';
import { runFile } from '../loop/runs.ts';
import { readStatus } from '../loop/status.ts';
import { readUserWork } from '../loop/user-work.ts';
import { refuseIfHalfRewound } from '../loop/verdict.ts';
import type { Caller } from '../workspace/caller.ts';
import { withLock } from '../workspace/lock.ts';
import { writeFile } from '../workspace/write.ts';
import type { Command, Input, Outcome } from './command.ts';
import { bodyOf, caveats, draftReason, titleOf } from './pr-text.ts';
import { reportMarkdown } from './report-markdown.ts';
import { shellWord } from './worktree-flag.ts';

export const pr: Command = {
  name: 'pr',
  summary: "Push the agent's work on a branch, and open or update a pull request with the report",
  flags: [
    { name: 'dry-run', summary: 'Show the branch, the commits, the files and the description, and change nothing' },
    { name: 'base', summary: 'The branch to merge into', value: { label: 'BRANCH', kind: 'word' } },
    { name: 'remote', summary: 'The remote to push to', value: { label: 'NAME', kind: 'word' } },
    { name: 'branch', summary: 'Put the work on a new branch of this name', value: { label: 'NAME', kind: 'word' } },
    { name: 'include-mine', summary: "Include your uncommitted edits where they cannot be parted from the agent's" },
  ],
  userOnly: true,
  async run(caller, input) {
    const { workspace, commandName } = caller;
    const loop = requireLoop(caller);
    if (loop.state === 'running' || loop.inFlight) {
      fail('still-running', 'The agent is still working.', {
        fix: `Wait for the loop to end, or stop it with ${commandName('pause')} to open a draft.`,
      });
    }
    refuseIfHalfRewound(loop);
    const start =
      ((await hasRepository(workspace)) && readUserWork(workspace, loop.run).head?.commit) ||
      fail('no-repository', 'A pull request needs a git repository that had a commit when the loop began.', {
        fix: `Open it by hand, with ${commandName('report')} --markdown.`,
      });
    return withLock(workspace, 'pr', () =>
      withScratch(workspace, async (scratch) => {
        const git = await openGit(caller, input.flags['dry-run'] && scratch);
        const job = { workspace, loop, git, scratch, start, prefix: await git(['rev-parse', '--show-prefix']) };
        const plan = await planOf(caller, job, input);
        return input.flags['dry-run'] || plan.merged ? preview(job, plan) : publish(job, plan);
      }),
    );
  },
};

type Plan = Awaited<ReturnType<typeof planOf>>;

/** All that will happen. It reads the remote and GitHub, and changes neither. */
async function planOf(caller: Caller, job: Job, { flags }: Input) {
  const { workspace, loop, git } = job;
  const diagnostics: Diagnostic[] = [];
  const work = await agentWork(job, flags['include-mine'] !== undefined);
  const history = await loopHistory(job, work);
  const given = { remote: flags.remote?.at(-1), base: flags.base?.at(-1), branch: flags.branch?.at(-1) };
  const target = await chooseTarget(job, history, given);
  const { remotes, base, branch } = target;
  const update = await planUpdate(job, target, history, work);
  const began = (target.own && loop.branch?.from) || job.start;
  const files = [...(await differences(git, began, update.tree)).keys()];
  const commits = await commitsOf(job, target, history, update);
  const notes = caveats(
    work,
    commits.filter(({ byLoop }) => !byLoop),
    base,
  );
  if (!target.last && (files.length === 0 || (commits.length === 0 && !update.needsCommit))) {
    const why = work.leftOut.length > 0 ? notes.filter((note) => note.startsWith('Left out')) : [];
    fail('no-change', [`The loop has no change that ${base} lacks.`, ...why].join(' '));
  }

  const mask = redactor(workspace);
  const onRemote = [...target.inBase, ...(target.pushed ? [target.pushed] : [])];
  if (commits.some(({ byLoop }) => !byLoop)) await refuseSecretCommits(git, update.parents, onRemote, mask);

  const github = await openGitHub(caller, git, remotes, branch);
  const existing = 'why' in github ? undefined : github.existing;
  const merged = existing?.state === 'MERGED' && !update.needsCommit && existing.headRefOid === update.parents[0];
  if (existing && existing.state !== 'OPEN' && !merged) {
    const isClosed = existing.state === 'CLOSED';
    fail(
      'pr-closed',
      `${existing.url} was ${isClosed ? 'closed' : 'merged, and there is new work'}, so nothing is pushed.`,
      {
        fix: isClosed ? `Reopen it, or ${ANOTHER_BRANCH}.` : `To open another, ${ANOTHER_BRANCH}.`,
      },
    );
  }

  const status = await readStatus(workspace, diagnostics);
  const reason = draftReason(status, work, target.own ? await untested(job, work, update) : []);
  const title = titleOf(mask(status.prompt ?? ''));
  const body = mask(bodyOf(reason, notes, reportMarkdown(status, await buildReport(workspace, loop, diagnostics))));
  const message = paragraphs(
    title,
    `SoloBot's loop is ${stateLabel(status)} after ${count(loop.iteration, 'iteration')}.`,
  );
  const bodyFile = runFile(workspace, loop.run, 'pull-request.md');
  const wanted = { base, title, bodyFile, draft: reason !== null };
  const calls = 'why' in github || merged ? [] : github.calls(wanted);
  if (history.dropped) notes.push(`The commits made during the loop are not pushed, since ${history.dropped}.`);
  if (existing && !existing.body.includes(MARK))
    notes.push(`Its description is yours, and stays. The report is in ${bodyFile}.`);
  const data = {
    ...{ remote: remotes.push, branch, base, title, body, bodyFile, files, commits },
    ...{ draft: reason !== null, draftReason: reason, leftOut: work.leftOut, lacks: work.lacks },
    ...{ url: existing?.url ?? null, commands: calls.map((args) => ['gh', ...args]), pushed: false },
  };
  return { data, diagnostics, notes, target, history, update, message, github, wanted, merged };
}

function summary({ data, target, notes }: Plan): string {
  return lines(
    `Branch   ${data.branch}, on ${data.remote}`,
    `Base     ${data.base}, on ${target.remotes.target}`,
    `Title    ${data.title}`,
    data.draftReason && `Draft    ${data.draftReason}`,
    ...notes.map((note) => `Note     ${note}`),
  );
}

function preview({ workspace }: Job, plan: Plan): Outcome {
  const { data, diagnostics, update, github } = plan;
  if (plan.merged) return { data, diagnostics, text: `${data.url} is merged, and there is no new work.` };
  const section = (title: string, items: string[]) => lines(title, ...items.map((item) => `  ${item}`));
  const commits = data.commits.map(
    ({ id, subject, byLoop }) => `${id.slice(0, 7)} ${oneLine(subject, 100)}${byLoop ? '' : " (not the loop's)"}`,
  );
  const text = paragraphs(
    summary(plan),
    section('Commits', [...commits, ...(update.needsCommit ? [`(new)   ${data.title}`] : [])]),
    section('Files', data.files),
    section(
      'Commands',
      [['git', 'push', data.remote, data.branch], ...data.commands].map((args) =>
        args.map((word) => shellWord(workspace, word)).join(' '),
      ),
    ),
    'why' in github && `No pull request would be opened: ${github.why}`,
    'Description',
    data.body.trim(),
    'This was a dry run. Nothing was changed.',
  );
  return { data, diagnostics, text };
}

async function publish(job: Job, plan: Plan): Promise<Outcome> {
  const { workspace, loop, git } = job;
  const { target, update, github, diagnostics } = plan;
  const { remote, branch, base, bodyFile } = plan.data;
  writeFile(bodyFile, plan.data.body);
  const commit = await moveBranch(job, target, plan.history, update, plan.message);
  const made = update.needsCommit ? [commit] : [];
  const published = { remote, base, branch, commit, tree: update.work, made: [...(target.last?.made ?? []), ...made] };
  updatePullRequest(workspace, loop.run, { published });
  const pushed = target.pushed !== commit;
  if (pushed) await pushBranch(git, remote, branch);

  const commits = [...plan.data.commits, ...made.map((id) => ({ id, subject: plan.data.title, byLoop: true }))];
  const data = { ...plan.data, commits, pushed };
  const done = pushed
    ? `Pushed ${count(data.files.length, 'file')} in ${count(commits.length, 'commit')}.`
    : 'The branch is up to date.';
  const outcome = (text: string, exitCode = 0) => ({
    data,
    diagnostics,
    exitCode,
    text: paragraphs(summary(plan), lines(done, text)),
  });
  const byHand = `Open the pull request yourself${data.draft ? ', as a draft' : ''}. Its description is in ${bodyFile}`;
  if ('why' in github) return outcome(lines(github.why, byHand), github.failed ? 2 : 0);
  try {
    const { url, titled } = await github.send(plan.wanted);
    data.url = url;
    if (titled)
      diagnostics.push(
        warning('no-drafts', 'GitHub allows no draft here, so the title says that it is one. Nothing stops a merge.'),
      );
  } catch (thrown) {
    diagnostics.push(
      ...diagnose(thrown).map(({ message }) => error('gh', message, { fix: 'Put that right, and run `pr` again.' })),
    );
    return outcome(`The description is in ${bodyFile}`, 2);
  }
  return outcome(`${github.existing ? 'Updated' : 'Opened'} ${data.url}`);
}
