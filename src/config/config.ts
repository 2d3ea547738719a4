import { join } from 'node:path';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { attempt } from '../diagnostics/failure.ts';
import { policyFolders } from '../workspace/locations.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { DEFAULTS, NEEDS_TRUST, type SettingKey, type Settings } from './schema.ts';
import { type Entry, readSettingsFile } from './settings-file.ts';
import { isTrusted, type TrustRequest } from './trust.ts';

export interface Config {
  settings: Settings;
  diagnostics: Diagnostic[];
  /** What is wrong with the policy's settings. No loop starts without its policy. */
  policyDiagnostics: Diagnostic[];
  /** The project's entries that wait for the user's trust. */
  untrusted: TrustRequest[];
}

/** Lowest first: SoloBot's own folder outranks SolonCode's. */
const FOLDERS = ['.soloncode', '.solobot'];

/** Merges the defaults, the user's settings, the project's, `flags` and the policy, in that order. Never throws. */
export function loadConfig(workspace: Workspace, flags: Partial<Settings> = {}): Config {
  const { system, root } = workspace;
  const config: Config = { settings: { ...DEFAULTS }, diagnostics: [], policyDiagnostics: [], untrusted: [] };
  const set = ({ key, value }: Entry) => Object.assign(config.settings, { [key]: value });
  const inFolders = (base: string) => FOLDERS.map((folder) => join(base, folder));

  for (const entry of readEntries(inFolders(system.home), config.diagnostics)) set(entry);
  for (const entry of root === system.home ? [] : readEntries(inFolders(root), config.diagnostics)) {
    if (entry.key in flags) continue;
    const request = trustRequest(entry, config.settings);
    if (!request || attempt(config.diagnostics, () => isTrusted(workspace, request))) set(entry);
    else config.untrusted.push(request);
  }
  Object.assign(config.settings, flags);
  for (const entry of readEntries(policyFolders(system).reverse(), config.policyDiagnostics)) {
    if (entry.key in flags && JSON.stringify(flags[entry.key]) !== JSON.stringify(entry.value)) {
      const message = `Policy sets "${entry.key}" to ${JSON.stringify(entry.value)}, which overrides your flag.`;
      config.policyDiagnostics.push(warning('policy-wins', message, entry));
    }
    set(entry);
  }
  config.diagnostics.push(...config.policyDiagnostics);
  return config;
}

/** Where the user's and the project's settings may be. */
export const settingsFiles = ({ system, root }: Workspace): string[] =>
  [system.home, root].flatMap((base) => FOLDERS.map((folder) => join(base, folder, 'settings.json')));

function readEntries(folders: string[], diagnostics: Diagnostic[]): Entry[] {
  return folders.flatMap((folder) => {
    const read = attempt(diagnostics, () => readSettingsFile(join(folder, 'settings.json')));
    diagnostics.push(...(read?.diagnostics ?? []));
    return read?.entries ?? [];
  });
}

function trustRequest({ key, value, file, line }: Entry, below: Settings): TrustRequest | undefined {
  const needsTrust = NEEDS_TRUST[key] as ((value: unknown, below: Settings[SettingKey]) => boolean) | undefined;
  if (!needsTrust?.(value, below[key])) return undefined;
  return { effect: `sets "${key}" to ${JSON.stringify(value)}`, file, line };
}
