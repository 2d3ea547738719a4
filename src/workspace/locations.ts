import { join, posix, win32 } from 'node:path';
import type { System } from './system.ts';
import type { Workspace } from './workspace.ts';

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
