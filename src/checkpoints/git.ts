// Runs git: in the user's repository, which it only reads, and in SoloBot's own store.
import { type StdioOptions, spawn } from 'node:child_process';
import { type Diagnostic, diagnose, errorCode, fail } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import { gitProgram } from '../process/find.ts';
import { stateFile } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** How much of one diff is held in memory. */
export const MAX_DIFF_BYTES = 32 * 1024 * 1024;
export const MAX_DIFF_LINES = 500_000;
/** Keeps the paths of one call within every system's limit on arguments. */
export const PATHS_PER_CALL = 100;

export const refuseLargeDiff = (): never =>
  fail(
    'too-large',
    `The changes are too large to check: over ${MAX_DIFF_BYTES / 2 ** 20} MiB or ${MAX_DIFF_LINES} lines.`,
    {
      fix: 'Remove generated files and data, or keep them out of the patterns of the check.',
    },
  );

/** For a `catch`: gives the diagnostic if a diff was too large, and throws any other error again. */
export function ifTooLarge(thrown: unknown): Diagnostic {
  const [cause] = diagnose(thrown);
  if (cause?.code !== 'too-large') throw thrown;
  return cause;
}

export interface GitOptions {
  /** The folder to run in; for the store, its work tree. The project by default. */
  folder?: string;
  /** An index file in place of the repository's own. */
  index?: string;
  input?: string;
  /** Exit codes, besides 0, that are an answer and not a failure. */
  allow?: number[];
  /** With more output than this, git is stopped and the changes are refused as too large. */
  maxBytes?: number;
  /** A warning is a failure too. */
  strict?: boolean;
}

/** What git tells its hooks about one repository (`git rev-parse --local-env-vars`), and what changes its output. */
const INHERITED =
  /^GIT_(DIR|COMMON_DIR|(IMPLICIT_)?WORK_TREE|PREFIX|INDEX_\w+|\w*OBJECT_DIRECTOR\w+|QUARANTINE_PATH|NAMESPACE|(GRAFT|SHALLOW)_FILE|CONFIG(_PARAMETERS)?|\w+_PATHSPECS|DIFF_OPTS|EXTERNAL_DIFF|ATTR_SOURCE)$/i;

/** Spread over `env`, this unsets the `INHERITED` variables. */
export const withoutGitState = (env: NodeJS.ProcessEnv): NodeJS.ProcessEnv =>
  Object.fromEntries(Object.keys(env).flatMap((name) => (INHERITED.test(name) ? [[name, undefined]] : [])));

/** Without it, Git for Windows stops at 260 characters. Other gits pass over it. */
const LONG_PATHS = 'core.longpaths=true';

const settings = (...pairs: string[]) => pairs.flatMap((pair) => ['-c', pair]);

/** Runs git with the user's settings, in their repository, with none of their hooks, and no write to it. */
export function userGit(workspace: Workspace, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const quiet = settings(
    'core.fsmonitor=false',
    'core.hooksPath=/dev/null',
    'core.splitIndex=false',
    'core.safecrlf=false',
    LONG_PATHS,
  );
  return git(workspace, [...quiet, ...args], options, { GIT_OPTIONAL_LOCKS: '0', GIT_LFS_SKIP_SMUDGE: '1' });
}

/** Runs git with the user's settings on a folder that is no repository, so that their global ignore file counts. */
export function looseGit(workspace: Workspace, args: string[], options: GitOptions = {}): Promise<Buffer> {
  return userGit(workspace, [...inStore(workspace), ...args], { ...options, index: noIndex(workspace) });
}

/** Runs git in SoloBot's own store, with none of the user's settings. */
export function storeGit(workspace: Workspace, args: string[], options: GitOptions = {}): Promise<Buffer> {
  const own = settings('core.excludesFile=/dev/null', 'core.quotePath=false', 'gc.auto=0', LONG_PATHS);
  const env = { GIT_CONFIG_GLOBAL: '/dev/null', GIT_CONFIG_NOSYSTEM: '1', GIT_CONFIG_COUNT: '0' };
  return git(workspace, [...inStore(workspace), ...own, ...args], options, env);
}

/** As `storeGit`, for what reads only trees. `diff-tree` would load the index first, which is slow in a large project. */
export const treeGit = (workspace: Workspace, args: string[], options: GitOptions = {}): Promise<Buffer> =>
  storeGit(workspace, args, { ...options, index: noIndex(workspace) });

const noIndex = (workspace: Workspace) => stateFile(workspace, 'checkpoints', 'no-index');

const inStore = (workspace: Workspace) => [
  `--git-dir=${stateFile(workspace, 'checkpoints')}`,
  '--work-tree=.',
  ...settings('core.bare=false'),
];

/** Reads `process.env` once, since each read of it is slow. */
function environmentOf({ system }: Workspace): NodeJS.ProcessEnv {
  const env = { ...system.env };
  return Object.assign(env, withoutGitState(env));
}

async function git(workspace: Workspace, args: string[], options: GitOptions, extra: NodeJS.ProcessEnv) {
  const { folder = workspace.root, index, input, allow = [], strict, maxBytes = Number.POSITIVE_INFINITY } = options;
  const env = { ...environmentOf(workspace), ...extra, GIT_INDEX_FILE: index };
  // A terminal sends Ctrl+C to our whole group, and the first one asks the runner to finish its iteration.
  const detached = workspace.system.platform !== 'win32';
  const stdio: StdioOptions = [input === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'];
  const child = spawn(gitProgram(workspace.system), ['-C', folder, ...args], {
    env,
    stdio,
    detached,
    windowsHide: true,
  });
  const [stdout, stderr]: [Buffer[], Buffer[]] = [[], []];
  let bytes = 0;
  child.stdout?.on('data', (chunk) => {
    bytes += chunk.length;
    if (bytes <= maxBytes) stdout.push(chunk);
    else child.kill();
  });
  child.stderr?.on('data', (chunk) => stderr.push(chunk));
  // If git stops reading, its exit code says why.
  child.stdin?.on('error', () => {}).end(input);
  const code = await new Promise<number | null>((done, failed) => child.on('error', failed).on('close', done)).catch(
    (thrown) => {
      if (errorCode(thrown) !== 'ENOENT') throw thrown;
      return fail('no-git', 'SoloBot needs git to see what changed, and found none on the PATH.', {
        fix: 'Install git. The project itself need not be a repository.',
      });
    },
  );
  if (bytes > maxBytes) refuseLargeDiff();
  if ((code !== 0 && !allow.includes(code ?? -1)) || (strict && stderr.length > 0)) {
    fail('git-failed', `git failed: ${oneLine(Buffer.concat(stderr).toString(), 600) || 'it was stopped.'}`, {
      file: folder,
      fix: 'Put right what git reports, and try again.',
    });
  }
  return Buffer.concat(stdout);
}

/** Git's `-z` output as a list, and a list as its `-z` input. */
export const fromZ = (output: Buffer): string[] => output.toString().split('\0').slice(0, -1);
export const toZ = (items: string[]): string => items.map((item) => `${item}\0`).join('');

export const firstLine = (output: Buffer): string => output.toString().split('\n', 1)[0] ?? '';
