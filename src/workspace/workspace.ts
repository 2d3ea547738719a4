import { existsSync, statSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { type Diagnostic, fail, tolerate } from '../diagnostics/diagnostic.ts';
import type { ShellOptions, ShellResult } from '../process/run.ts';
import { resolveLinks } from './paths.ts';
import { findStateFolder, hasLoopAtWork } from './state-folder.ts';

/** Everything that SoloBot takes from its surroundings. Only `main/` reads these from the process. */
export interface System {
  home: string;
  cwd: string;
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  now(): Date;
  /** The program and arguments that start this SoloBot's command line. The plugin has none. */
  launcher?: string[];
  /** The path by which its script was started, with no link resolved. */
  calledAs?: string;
  /** The table in `hosts/hosts.ts`, for the folders below it. It is loaded on demand, since few hooks need it. */
  hosts(): Promise<Record<string, HostInfo>>;
}

/** What `doctor` and the guard need to know of a host. */
export interface HostInfo {
  title: string;
  /** Undefined if SoloBot is not installed there for this project. Throws if a file of the host's cannot be read. */
  inspect(workspace: Workspace): Installation | undefined;
  /** The hooks and MCP entries there that cannot start, or are out of date. Throws as `inspect` does. */
  checkHooks(workspace: Workspace): Promise<Diagnostic[]>;
  /** Its client as a reviewer, which can only read. `futile`: it would go on trying in vain, and is to be stopped. */
  reviewer(
    job: ReviewJob,
    onProgress: (soFar: { tokens: number; cost: number; futile: boolean }) => void,
  ): Promise<ReviewRun>;
}

export interface ReviewJob {
  workspace: Workspace;
  program: string;
  /** The copy of the project in which it starts, and an empty folder for its own files. Both are removed afterwards. */
  folder: string;
  ownFolder: string;
  env: NodeJS.ProcessEnv;
  signal: AbortSignal;
  /** The worker's. Only what chooses the model and the account may carry over. */
  args: string[];
  model: string | undefined;
  /** The files that the worker has changed. */
  changed: string[];
}

export interface ReviewRun {
  args: string[];
  env: NodeJS.ProcessEnv;
  onOutput: NonNullable<ShellOptions['onOutput']>;
  /** Its last message. Throws if it failed. */
  answer(result: ShellResult): string;
}

/** SoloBot as one host has it installed for this project. */
export interface Installation {
  /** Where the host records it. */
  file: string;
  /** The host's settings that keep the hooks from firing. */
  obstacles: Diagnostic[];
  /** What to try if the hooks have never fired, though nothing is known to prevent it. */
  fixIfSilent: string;
}

/** One project, and where SoloBot keeps its state. */
export interface Workspace {
  system: System;
  /** The project's folder, with links resolved. */
  root: string;
  /** The project's folder under `~/.solobot/state/`, out of reach of `git clean`. It may not exist yet. */
  stateDir: string;
}

const OWN_FOLDERS = ['.solobot', '.soloncode', '.hcode'];

/** An empty `.git` folder does not count: sandboxes leave empty ones behind as mount points, in `/tmp` too. */
export const isRepository = (folder: string): boolean =>
  existsSync(join(folder, '.git', 'HEAD')) ||
  (tolerate(['EACCES', 'EPERM', 'ELOOP', 'ENOTDIR', 'ENAMETOOLONG'], () =>
    statSync(join(folder, '.git'), { throwIfNoEntry: false })?.isFile(),
  ) ??
    false);

/** Finds the project at or above `system.cwd`. Writes nothing for a project that has no state yet. */
export function openWorkspace(given: System): Workspace {
  if (!statSync(given.cwd, { throwIfNoEntry: false })?.isDirectory()) {
    fail('no-folder', 'There is no such folder.', { file: given.cwd, fix: 'Name a folder that exists.' });
  }
  const system = { ...given, cwd: real(given.cwd), home: real(given.home) };
  const root = findRoot(system.cwd, system.home) ?? system.cwd;
  return { system, root, stateDir: findStateFolder(root, system.home) };
}

const real = (path: string): string => (existsSync(path) ? resolveLinks(resolve(path)) : resolve(path));

function findRoot(folder: string, home: string): string | undefined {
  const isProject = () =>
    OWN_FOLDERS.some((name) => existsSync(join(folder, name))) || isRepository(folder) || hasLoopAtWork(folder, home);
  if (folder !== home && isProject()) return folder;
  return dirname(folder) === folder ? undefined : findRoot(dirname(folder), home);
}
