import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep, win32 } from 'node:path';
import type { System, Workspace } from './workspace.ts';

/** An empty name, `.` or `..` in a path. */
const UNTIDY = /(?:^|[\\/])\.{0,2}(?:[\\/]|$)/;

/** `path` relative to `folder`, with forward slashes; undefined when it lies outside. */
export function within(folder: string, path: string): string | undefined {
  // `relative` is slow, and this runs for every rule at every tool call.
  const rest = path.startsWith(folder + sep) ? path.slice(folder.length + 1) : '';
  const inner = UNTIDY.test(rest) ? relative(folder, path) : rest;
  const outside = inner === '..' || inner.startsWith(`..${sep}`) || isAbsolute(inner);
  return outside ? undefined : inner.replaceAll(sep, '/');
}

/** With `home` for a leading `~`, as a shell reads it. */
export const fromHome = (path: string, home: string): string => path.replace(/^~(?=$|[\\/])/, () => home);

/** Resolves the links in a path whose last parts may not exist yet. */
export function resolveLinks(path: string): string {
  if (existsSync(path)) return realpathSync.native(path);
  return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
}

/** A path as patterns see it: relative to the project. Undefined outside the project. */
export function projectPath({ root, system }: Workspace, path: string, from = system.cwd): string | undefined {
  const absolute = resolve(from, path);
  return within(root, absolute) ?? within(root, resolveLinks(absolute));
}

/** A path as people read it: relative to the project, else to `~`, else whole. */
export function displayPath({ root, system }: Workspace, path: string): string {
  if (!isAbsolute(path)) return path;
  const inProject = within(root, path);
  if (inProject !== undefined) return inProject || '.';
  const inHome = within(system.home, path);
  return inHome === undefined ? path : `~/${inHome}`;
}

/** SoloBot's own files, relative to the project. Other tools' files are rows of the tables that read them. */
export const PROJECT_FILES = {
  folder: '.solobot',
  gitignore: '.solobot/.gitignore',
  planmem: '.solobot/planmem',
  goal: '.solobot/planmem/goal.md',
  invariants: '.solobot/planmem/invariants.md',
  decisions: '.solobot/planmem/decisions-log.md',
  archivedGoals: '.solobot/planmem/archived-goals',
  integrations: '.solobot/integrations',
  sessions: '.solobot/sessions',
  channels: '.solobot/channels',
  download: '.solobot/download',
  log: '.solobot/logs/solobot.log',
  loopState: '.claude/solobot.local.md',
} as const;

export const projectFile = (workspace: Workspace, name: keyof typeof PROJECT_FILES): string =>
  join(workspace.root, PROJECT_FILES[name]);

/** What `~/.solobot/state/<project>/` holds. */
export const STATE_FILES = {
  owner: 'project.json',
  worktreeLink: 'worktree-link',
  runs: 'runs',
  trust: 'trust.json',
  checkpoints: 'checkpoints.git',
  contexts: 'contexts',
  sessions: 'sessions',
  locks: 'locks',
  scratch: 'scratch',
  log: 'solobot.log',
} as const;

export const stateFile = (workspace: Workspace, name: keyof typeof STATE_FILES, ...rest: string[]): string =>
  join(workspace.stateDir, STATE_FILES[name], ...rest);

/**
 * The folders of an organisation's policy, highest first. `SOLOBOT_POLICY_DIR` adds one below the system's,
 * for containers and CI jobs; it cannot switch the system's off.
 */
export function policyFolders({ platform, env }: System): string[] {
  const [path, base] =
    platform === 'win32'
      ? [win32, 'C:\\ProgramData']
      : [posix, platform === 'darwin' ? '/Library/Application Support' : '/etc'];
  const folders = ['solobot', 'hawacode'].map((name) => path.join(base, name));
  return env.SOLOBOT_POLICY_DIR ? [...folders, path.resolve(env.SOLOBOT_POLICY_DIR)] : folders;
}
