import { existsSync, readdirSync, realpathSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, posix, relative, resolve, sep, win32 } from 'node:path';
import { tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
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

/** Resolves the links in a path whose last parts may not exist yet, and gives each name the case that it has on disk. */
export function resolveLinks(path: string): string {
  if (existsSync(path)) return withTrueCase(realpathSync.native(path));
  return dirname(path) === path ? path : join(resolveLinks(dirname(path)), basename(path));
}

/** The same for all names that a file system which ignores case and Unicode form takes for one. */
export const folded = (name: string): string => name.normalize().toLowerCase().toUpperCase();

const inOtherCase = (name: string): string => (name.toUpperCase() === name ? name.toLowerCase() : name.toUpperCase());

/**
 * On Windows and macOS a real path has the true case already. Linux keeps the case as typed, also on a disk that
 * ignores it, such as /mnt/c under WSL. One look for the name in another case tells, so other disks cost no listing.
 */
function withTrueCase(real: string): string {
  const [folder, name] = [dirname(real), basename(real)];
  if (folder === real) return real;
  const other = inOtherCase(name);
  if (other === name) return join(withTrueCase(folder), name);
  const twin = join(folder, other);
  if (!existsSync(twin) || realpathSync.native(twin) !== twin) return real;
  return join(withTrueCase(folder), listedName(folder, name));
}

const caseBlind = new Map<string, boolean>();

/** Whether the project's disk ignores case: it finds one of the project's names in a spelling that it does not list. */
export function ignoresCase({ root }: Workspace): boolean {
  if (!caseBlind.has(root)) {
    const names = new Set(tolerate(['ENOENT', ...UNREADABLE], () => readdirSync(root)));
    const name = [...names].find((each) => /^[ -~]+$/.test(each) && !names.has(inOtherCase(each)));
    if (name) caseBlind.set(root, existsSync(join(root, inOtherCase(name))));
  }
  return caseBlind.get(root) ?? false;
}

function listedName(folder: string, name: string): string {
  const names = tolerate(UNREADABLE, () => readdirSync(folder)) ?? [];
  return names.includes(name) ? name : (names.find((each) => folded(each) === folded(name)) ?? name);
}

/** As `resolveLinks`, but a link at the end of the path is not followed. */
export function resolveEntry(path: string): string {
  const [folder, name] = [resolveLinks(dirname(path)), basename(path)];
  if (!existsSync(path)) return join(folder, name);
  const real = resolveLinks(path);
  return real === join(folder, name) ? real : join(folder, listedName(folder, name));
}

/** A path as patterns and git see it: relative to the project, and as it is on disk. Undefined outside the project. */
export function projectPath({ root, system }: Workspace, path: string, from = system.cwd): string | undefined {
  const absolute = resolve(from, path);
  const [named, onDisk] = [within(root, absolute), within(root, resolveEntry(absolute))];
  // On macOS, git lists a name in the Unicode form in which it is typed, not in the stored one.
  if (named?.normalize() === onDisk?.normalize()) return named ?? within(root, resolveLinks(absolute));
  return onDisk ?? named;
}

/** The file behind a path, and then the path as it was named, if that differs. A rule for either one holds. */
export function projectPaths({ root, system }: Workspace, path: string): string[] {
  const absolute = resolve(system.cwd, path);
  const [real, named] = [within(root, resolveLinks(absolute)), within(root, absolute)];
  return [...new Set([real, named])].filter((each) => each !== undefined);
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
  lostNotices: 'lost-notices.json',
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
