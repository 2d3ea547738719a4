import { join } from 'node:path';
import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { policyFolders } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readSettingsFile, type SettingsFile } from './settings-file.ts';
import { type TrustRequest, untrustedLink } from './trust.ts';

export type Scope = 'user' | 'workspace';

/** A file that exists and can be read. */
export interface Layer extends SettingsFile {
  file: string;
  scope: Scope | 'policy';
  /** For a `config.yml` that is not the first one found: the one that is. */
  hiddenBy?: Layer;
}

export interface Unread {
  diagnostics: Diagnostic[];
  policyDiagnostics: Diagnostic[];
  untrusted: TrustRequest[];
}

/** Highest first: SoloBot's own folder outranks SolonCode's. In the home folder there is no project. */
export function filesOf({ system, root }: Workspace, scope: Scope, name: 'settings.json' | 'config.yml'): string[] {
  if (scope === 'workspace' && root === system.home) return [];
  return ['.solobot', '.soloncode'].map((folder) => join(scope === 'user' ? system.home : root, folder, name));
}

/** The files in order, highest first. One that cannot be read is noted in `unread`, and hides nothing. */
export function readLayers(workspace: Workspace, unread: Unread): Layer[] {
  const read = (file: string, scope: Layer['scope']): Layer[] =>
    attempt(scope === 'policy' ? unread.policyDiagnostics : unread.diagnostics, () => {
      const link = scope === 'workspace' && statOf(file) && untrustedLink(workspace, file);
      if (link) unread.untrusted.push(link);
      const settings = link ? undefined : readSettingsFile(workspace, file);
      return settings && [{ ...settings, file, scope }];
    }) ?? [];
  const named = (name: 'settings.json' | 'config.yml') =>
    (['workspace', 'user'] as const).flatMap((scope) =>
      filesOf(workspace, scope, name).flatMap((file) => read(file, scope)),
    );
  return [
    ...policyFolders(workspace.system).flatMap((folder) => read(join(folder, 'settings.json'), 'policy')),
    ...named('settings.json'),
    ...named('config.yml').map((layer, index, [first]) => (index > 0 ? { ...layer, hiddenBy: first } : layer)),
  ];
}

/** The files that can be read, for a caller that leaves it to `loadConfig` to report the others. */
export const layersOf = (workspace: Workspace): Layer[] =>
  readLayers(workspace, { diagnostics: [], policyDiagnostics: [], untrusted: [] });
