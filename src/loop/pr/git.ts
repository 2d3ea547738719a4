// Git for a pull request: with the user's settings, never a prompt, and no password in what it says.

import { mkdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { firstLine, userGit, withoutGitState } from '../../checkpoints/git.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { abridge } from '../../diagnostics/text.ts';
import { gitProgram } from '../../process/find.ts';
import { runProgram, verdictOf } from '../../process/run.ts';
import type { Caller } from '../../workspace/caller.ts';

interface Options {
  input?: string;
  index?: string;
  /** The work tree, in place of the project. */
  folder?: string;
  /** An exit code, besides 0, that is an answer. */
  allow?: number;
  fix?: string;
}

export type Git = (args: string[], options?: Options) => Promise<string>;

/** Long enough for a pre-push hook that runs the tests. */
const TIMEOUT_MS = 30 * 60_000;
const LISTING_TIMEOUT_MS = 2 * 60_000;

export const withoutCredentials = (text: string): string => text.replace(/(:\/\/)[^\s/]*@/g, '$1');

/** With `scratch`, new objects go into that folder, so the repository stays as it is. */
export async function openGit({ workspace, session, signal }: Caller, scratch?: string): Promise<Git> {
  const { root, system } = workspace;
  // A dialog that asks for a password would wait all night. No child of ours has a terminal to ask in.
  const unattended = { GIT_ASKPASS: '', SSH_ASKPASS_REQUIRE: 'never', GCM_INTERACTIVE: 'never' };
  const env: NodeJS.ProcessEnv = {
    ...system.env,
    ...withoutGitState(system.env),
    ...(session?.runner && unattended),
    GIT_TERMINAL_PROMPT: '0',
  };
  const place = async (...args: string[]) => resolve(root, firstLine(await userGit(workspace, ['rev-parse', ...args])));
  const gitDir = await place('--git-dir');
  if (scratch) {
    env.GIT_ALTERNATE_OBJECT_DIRECTORIES = JSON.stringify(await place('--git-path', 'objects'));
    env.GIT_OBJECT_DIRECTORY = join(scratch, 'objects');
    mkdirSync(env.GIT_OBJECT_DIRECTORY);
  }
  // A remote at a relative path was added in the main checkout, and a worktree is elsewhere.
  const common = await place('--git-common-dir');
  const listed = ['config', '--get-regexp', '^remote\\..*url$', '^\\.\\.?/'];
  const relative = common === gitDir ? '' : (await userGit(workspace, listed, { allow: [1] })).toString();
  const urls = [...relative.matchAll(/ (.+)/g)].flatMap(([, url = '']) => [
    '-c',
    `url.${resolve(common, '..', url)}.insteadOf=${url}`,
  ]);
  return async (args, { input, index, folder, allow, fix } = {}) => {
    const elsewhere = folder && { GIT_DIR: gitDir, GIT_WORK_TREE: folder };
    const ownIndex = ['core.splitIndex', 'core.fsmonitor', 'core.sparseCheckout'].flatMap((key) => [
      '-c',
      `${key}=false`,
    ]);
    const result = await runProgram(gitProgram(system), [...urls, ...(index ? ownIndex : []), ...args], {
      cwd: folder ?? root,
      env: { ...env, ...elsewhere, GIT_INDEX_FILE: index },
      platform: system.platform,
      timeoutMs: args[0] === 'ls-remote' ? LISTING_TIMEOUT_MS : TIMEOUT_MS,
      input,
      signal,
    });
    if (result.exitCode === 0 || result.exitCode === allow) return result.stdout.replace(/\n$/, '');
    const said = abridge(withoutCredentials(result.output.trim()), 1000);
    return fail('git', `git ${args[0]} ${verdictOf({ ...result, passed: false })}. ${said}`.trim(), { fix });
  };
}

/** '' if it is not set. */
export const setting = (git: Git, key: string): Promise<string> => git(['config', '--get', key], { allow: 1 });

/** '' if this repository has no such commit. */
export const commitOf = (git: Git, name: string): Promise<string> =>
  git(['rev-parse', '-q', '--verify', `${name}^{commit}`], { allow: 1 });

export const contains = async (git: Git, later: string, commit: string): Promise<boolean> =>
  (await commitOf(git, commit)) !== '' && (await git(['merge-base', commit, later], { allow: 1 })) === commit;

/** What differs in `to`, by path from the repository's root, as `mode id`. A removed file has the mode 000000. */
export async function differences(git: Git, from: string, to: string): Promise<Map<string, string>> {
  const listed = await git(['diff-tree', '-r', '-z', '--no-renames', from, to]);
  const records = listed.matchAll(/:\d+ (\d+) \w+ (\w+) \w+\0([^\0]+)\0/g);
  return new Map([...records].map(([, mode, id, path = '']) => [path, `${mode} ${id}`]));
}

/** The tree of `base` with these entries of `differences`. */
export async function treeWith(git: Git, index: string, base: string, entries: [string, string][]): Promise<string> {
  await git(['read-tree', base], { index });
  const input = entries.map(([path, entry]) => `${entry}\t${path}\0`).join('');
  await git(['update-index', '-z', '--replace', '--index-info'], { index, input });
  return git(['write-tree'], { index });
}
