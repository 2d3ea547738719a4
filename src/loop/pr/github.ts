// GitHub, through its `gh` program.

import * as z from 'zod';
import { withoutGitState } from '../../checkpoints/git.ts';
import { fail, parseJson } from '../../diagnostics/diagnostic.ts';
import { abridge } from '../../diagnostics/text.ts';
import { findProgram } from '../../process/find.ts';
import { runProgram, verdictOf } from '../../process/run.ts';
import type { Caller } from '../../workspace/caller.ts';
import { type Git, setting, withoutCredentials } from './git.ts';
import type { Remotes } from './remote.ts';

/** Marks a description as ours to replace. */
export const MARK = '<!-- Written by solobot pr, which replaces it when it runs again. -->';

/** Marks the title where the repository has no drafts, as a private one on a free plan may not. */
const DRAFT = '[Draft] ';
const NO_DRAFTS = /draft pull requests are not supported|permission to convert the pull request/i;

const TIMEOUT_MS = 2 * 60_000;
const NOT_LOGGED_IN = 4;
const OTHER_FORGES = /gitlab|gitee|bitbucket|codeberg|gitea/;

const listed = () =>
  z.array(
    z.object({
      number: z.number(),
      url: z.string(),
      state: z.string(),
      isDraft: z.boolean(),
      title: z.string(),
      body: z.string(),
      baseRefName: z.string(),
      headRefOid: z.string(),
      isCrossRepository: z.boolean(),
      headRepositoryOwner: z.object({ login: z.string().optional() }).nullable(),
    }),
  );

export type PullRequest = z.infer<ReturnType<typeof listed>>[number];

interface Wanted {
  base: string;
  title: string;
  bodyFile: string;
  draft: boolean;
}

export interface GitHub {
  /** The branch's open pull request, or else its latest. */
  existing: PullRequest | undefined;
  /** The arguments of each call of `gh` that opens or updates it. */
  calls(wanted: Wanted): string[][];
  /** Makes those calls, and gives the pull request's address. `titled` if only its title can say that it is a draft. */
  send(wanted: Wanted): Promise<{ url: string | null; titled: boolean }>;
}

/** Why `gh` cannot open the pull request. `failed` unless that is how the machine or the remote is set up. */
export interface NoGitHub {
  why: string;
  failed: boolean;
}

/** From `https://host/owner/name.git` or `git@host:owner/name.git`. Undefined for a folder. */
function repositoryAt(url: string) {
  const [, host, owner, name] =
    /^(?:\w+:\/\/)?(?:[^/]*@)?([^/:]{2,})(?::\d+\/|:\/?|(?<=:\/\/.+)\/)(.+)\/([^/]+?)(?:\.git)?\/?$/.exec(url) ?? [];
  return host && owner && name
    ? { host: host.toLowerCase().replace(/^(ssh|www)\.(?=github\.com$)/, ''), owner, name }
    : undefined;
}

export async function openGitHub(
  caller: Caller,
  git: Git,
  remotes: Remotes,
  branch: string,
): Promise<GitHub | NoGitHub> {
  const { root, system } = caller.workspace;
  const urlOf = async (key: string) => repositoryAt(await setting(git, `remote.${key}`));
  const target = await urlOf(`${remotes.target}.url`);
  const source = (await urlOf(`${remotes.push}.pushurl`)) ?? (await urlOf(`${remotes.push}.url`));
  const elsewhere = { why: `gh does not know ${target?.host ?? remotes.target} as a GitHub host.`, failed: false };
  if (OTHER_FORGES.test(target?.host ?? '')) return elsewhere;
  const program = findProgram('gh', system.env, system.platform);
  if (!program) return { why: "GitHub's gh is not installed.", failed: false };
  const plain = { GH_PROMPT_DISABLED: '1', GH_REPO: undefined, GH_FORCE_TTY: undefined, CLICOLOR_FORCE: undefined };
  const env = { ...system.env, ...withoutGitState(system.env), ...plain };
  const run = async (args: string[]) => {
    const options = { cwd: root, env, platform: system.platform, timeoutMs: TIMEOUT_MS, signal: caller.signal };
    const result = await runProgram(program, args, options);
    const said = abridge(withoutCredentials(result.output.trim()), 600);
    return { ...result, problem: `gh ${args[0]} ${args[1]} ${verdictOf({ ...result, passed: false })}. ${said}` };
  };

  // With one remote, gh finds the repository itself, even behind an alias of ssh. With more, it might pick another.
  const isNamed = target?.host === 'github.com' || remotes.all.length > 1;
  if (isNamed && target?.host !== 'github.com') {
    if (!target || (await run(['auth', 'status', `--hostname=${target.host}`])).exitCode !== 0) return elsewhere;
  }
  const repo = isNamed && target ? [`--repo=${target.host}/${target.owner}/${target.name}`] : [];
  const fork = source && target && source.owner.toLowerCase() !== target.owner.toLowerCase() ? source.owner : undefined;

  const fields = Object.keys(listed().element.shape).join(',');
  const answer = await run(['pr', 'list', ...repo, `--head=${branch}`, '--state=all', `--json=${fields}`]);
  if (answer.exitCode === NOT_LOGGED_IN) return { why: 'gh is not logged in (see gh auth login).', failed: false };
  if (answer.exitCode !== 0 && answer.output.includes('none of the git remotes')) return elsewhere;
  const found = answer.exitCode === 0 ? listed().safeParse(parseJson(answer.stdout)).data : undefined;
  if (!found) return { why: answer.exitCode === 0 ? 'gh pr list gave no list.' : answer.problem, failed: true };
  // Other people's forks may have a branch of the same name.
  const ours = found.filter(({ isCrossRepository, headRepositoryOwner: owner }) =>
    fork ? owner?.login?.toLowerCase() === fork.toLowerCase() : !isCrossRepository,
  );
  const existing = ours.find(({ state }) => state === 'OPEN') ?? ours[0];

  const isTitled = existing?.title.startsWith(DRAFT) ?? false;

  function calls({ base, title, bodyFile, draft }: Wanted, hasDrafts = !isTitled): string[][] {
    const body = `--body-file=${bodyFile}`;
    if (!existing) {
      const create = ['pr', 'create', ...repo, `--base=${base}`, `--head=${fork ? `${fork}:` : ''}${branch}`];
      if (!hasDrafts) return [[...create, `--title=${DRAFT}${title}`, body]];
      return [[...create, `--title=${title}`, body, ...(draft ? ['--draft'] : [])]];
    }
    const which = [String(existing.number), ...repo];
    const isOurs = existing.body.includes(MARK);
    const retitle = (text: string) => ['pr', 'edit', ...which, `--title=${text}`];
    const toDraft = hasDrafts ? ['pr', 'ready', ...which, '--undo'] : retitle(DRAFT + existing.title);
    return [
      // First, so that a failure never leaves unfinished work marked as ready.
      draft && !existing.isDraft && !isTitled && toDraft,
      isOurs && ['pr', 'edit', ...which, body, ...(existing.baseRefName === base ? [] : [`--base=${base}`])],
      isOurs && !draft && existing.isDraft && ['pr', 'ready', ...which],
      isOurs && !draft && isTitled && retitle(existing.title.slice(DRAFT.length)),
    ].filter((args) => args !== false);
  }

  async function send(wanted: Wanted, hasDrafts = !isTitled): ReturnType<GitHub['send']> {
    let url = existing?.url ?? null;
    for (const args of calls(wanted, hasDrafts)) {
      const result = await run(args);
      if (result.exitCode === 0) url ??= result.stdout.trim().split('\n').at(-1) ?? null;
      else if (wanted.draft && hasDrafts && NO_DRAFTS.test(result.output)) return send(wanted, false);
      else fail('gh', result.problem);
    }
    return { url, titled: wanted.draft && !hasDrafts };
  }

  return { existing, calls, send };
}
