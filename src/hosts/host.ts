import type { HostInfo, System, Workspace } from '../workspace/workspace.ts';
import type { Client } from './shared/headless.ts';

/** What `solobot install` was asked to do. */
export interface Setup {
  workspace: Workspace;
  scope: 'user' | 'workspace';
  /** The program and arguments that start this SoloBot. Any of them may hold spaces. */
  launcher: string[];
}

/** One thing that an installation adds. `file` is absolute. */
export type Addition = { file: string } & (
  | { kind: 'file'; text: string }
  /** A value in the user's JSON or JSONC: at `path` or, with `inList`, an item of the list there. */
  | { kind: 'json'; path: string[]; value: unknown; inList?: boolean }
  /** Lines at the end of the user's TOML, between two marker comments. */
  | { kind: 'toml'; text: string }
);

export interface Installer {
  /** `uninstall` removes exactly these. */
  additions(setup: Setup): Addition[];
  /** What the user must still do, such as trusting the hooks. */
  remainingSteps(setup: Setup): string[];
}

interface Hooks {
  /** Answers one hook, JSON in and JSON out. Never throws. `shared`: it is one of several numbered copies. */
  answerHook(system: System, input: string, signal: AbortSignal, shared: boolean): Promise<string>;
}

/** A coding agent that SoloBot can be installed in. */
export interface Host extends HostInfo, Installer {
  /** Loaded on demand, so that a hook pays for no other host's. */
  hooks(): Promise<Hooks>;
  /** How `solobot run` starts it, and reads its output. */
  client: Client;
  /** The copies of SoloBot that the host itself installed for this project, and its commands for each. */
  marketplacePlugins?(workspace: Workspace): { folder: string; update: string; remove: string }[];
}
