// Which remote a pull request is pushed to, and which branch it is for.

import { fail } from '../../diagnostics/diagnostic.ts';
import { listUpTo } from '../../diagnostics/text.ts';
import { holdsSecrets } from '../kept-out.ts';
import { commitOf, type Git, setting } from './git.ts';

export interface Remotes {
  /** Gets the branch. */
  push: string;
  /** Gets the pull request. It differs from `push` with a fork. */
  target: string;
  all: string[];
}

const UNREACHABLE = 'Check the remote with git remote -v, and that git can sign in to it without asking.';

/** Goes by the settings of `branch`, as git and gh do. */
export async function chooseRemotes(git: Git, branch: string | null, named?: string): Promise<Remotes> {
  const all = (await git(['remote'])).split('\n').filter(Boolean);
  if (all.length === 0) {
    fail('no-remote', 'The repository has no remote to push to.', { fix: 'Add one with git remote add origin URL.' });
  }
  if (named && !all.includes(named)) {
    fail('no-remote', `There is no remote "${named}".`, { fix: `Use --remote with one of: ${all.join(', ')}.` });
  }
  const [tracked, ...preferred] = await Promise.all(
    [`branch.${branch}.remote`, `branch.${branch}.pushRemote`, 'remote.pushDefault'].map((key) => setting(git, key)),
  );
  const known = (...names: (string | undefined)[]) => names.find((name) => name && all.includes(name));
  const push =
    known(named, ...preferred, tracked, 'origin', all.length === 1 ? all[0] : '') ??
    fail('no-remote', `Nothing says which remote to push to: ${all.join(', ')}.`, {
      fix: 'Choose one with git config remote.pushDefault NAME.',
    });
  // `gh repo set-default` and `gh repo fork` leave this mark.
  const marks = await Promise.all(all.map((name) => setting(git, `remote.${name}.gh-resolved`)));
  return { push, target: known(all[marks.indexOf('base')], tracked) ?? push, all };
}

/** The remote's default branch, and the commits of those of `names` that it has. */
export async function listRemote(git: Git, remote: string, names: string[]) {
  const refs = names.map((name) => `refs/heads/${name}`);
  const listed = await git(['ls-remote', '--symref', '--', remote, 'HEAD', ...refs], { fix: UNREACHABLE });
  const tips = new Map([...listed.matchAll(/^(\w+)\trefs\/heads\/(.+)$/gm)].map(([, id = '', name]) => [name, id]));
  const [main, commit] = [/^ref: refs\/heads\/(.+)\tHEAD$/m, /^(\w+)\tHEAD$/m].map((line) => line.exec(listed)?.[1]);
  if (main && commit) tips.set(main, commit);
  return { main, tips };
}

/** The usual names of a base, which is never pushed. */
export const TRUNKS = ['main', 'master', 'trunk', 'develop'];

/** The branch that `from` stands for on the remote, or else the remote's default one. */
export async function chooseBase(git: Git, { target }: Remotes, from: string | null, named?: string) {
  const [chosen, tracked] = await Promise.all([
    setting(git, `branch.${from}.gh-merge-base`),
    setting(git, `branch.${from}.merge`),
  ]);
  const wanted = named ? [named] : [chosen, tracked.replace('refs/heads/', ''), from ?? ''].filter(Boolean);
  const { main, tips } = await listRemote(git, target, [...wanted, ...TRUNKS]);
  const base = (named ? wanted : [...wanted, main ?? '', ...TRUNKS]).find((name) => tips.has(name));
  if (!base) {
    return fail('no-base', `${target} has no branch ${named ? `"${named}" ` : ''}for a pull request to go into.`, {
      fix: 'Push that branch first, or name another with `pr --base BRANCH`.',
    });
  }
  // The remote may be ahead of the last fetch.
  const known = await Promise.all(
    [tips.get(base) ?? '', `refs/remotes/${target}/${base}`].map((name) => commitOf(git, name)),
  );
  return { base, main, inBase: known.filter(Boolean) };
}

/** Throws if a push of a new branch would be refused before any hook has run. It sends nothing. */
export async function tryPush(git: Git, remote: string, branch: string): Promise<void> {
  await git(['push', '--dry-run', '--no-verify', '--', remote, `HEAD:refs/heads/${branch}`], { fix: UNREACHABLE });
}

export async function pushBranch(git: Git, remote: string, branch: string): Promise<void> {
  const ref = `refs/heads/${branch}`;
  await git(['push', '--quiet', '--no-follow-tags', '--', remote, `${ref}:${ref}`], {
    fix: `The work is on the local branch ${branch}. Put right what git reports, and run \`pr\` again.`,
  });
}

/** The commits of `tips` that none of `others` has, oldest first. */
export async function commitsBeyond(git: Git, tips: string[], others: string[]) {
  const listed = await git(['rev-list', '--reverse', '--format=%H %s', ...tips, '--not', ...others, '--']);
  return [...listed.matchAll(/^([\da-f]{40,}) (.*)$/gm)].map(([, id = '', subject = '']) => ({ id, subject }));
}

/** Commits from before the loop, or from before a pause, go along with its work. An agent may have made those too. */
export async function refuseSecretCommits(git: Git, tips: string[], pushed: string[], mask: (text: string) => string) {
  const flags = ['--no-renames', '--no-relative', '--no-color', '--no-show-signature', '--format='];
  const log = (...more: string[]) => git(['log', ...flags, ...more, ...tips, '--not', '--remotes', ...pushed, '--']);
  const files = (await log('-z', '--name-only', '--diff-filter=A')).split('\0').filter(holdsSecrets);
  const added = (await log('-U0', '--no-ext-diff', '--no-textconv')).replace(/^[^+].*$/gm, '');
  if (files.length === 0 && mask(added) === added) return;
  const what = files.length > 0 ? `a file for secrets (${listUpTo(files, 5)})` : 'a line that looks like a key';
  fail('secret-commit', `A commit that would be pushed with the work adds ${what}.`, {
    fix: 'Take it out of the commits (git log -p HEAD --not --remotes shows them). If it is no secret, push them yourself first.',
  });
}
