import { chmodSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { fail } from '../diagnostics/diagnostic.ts';
import { withUserLock } from '../workspace/lock.ts';
import { digest, readText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText, writeFile } from '../workspace/write.ts';
import { DENY_LISTS } from './agent-schema.ts';
import { editSettings } from './edit.ts';
import type { Entry } from './entries.ts';
import { keyOf, type Path, startsWith } from './keys.ts';
import { filesOf, type Layer, layersOf, type Scope } from './layers.ts';
import { entryRequest, needsTrust } from './requests.ts';
import { isResourceKind } from './resources.ts';
import { isYaml, parseSettings, readSettingsFile } from './settings-file.ts';
import { grantTrust, isTrusted, type TrustRequest, trustedPath } from './trust.ts';

const OWNER_ONLY = 0o600;

/** Throws if a file of the scope cannot be read, since it might have the key. */
export function requireReadable(workspace: Workspace, scope: Scope): void {
  for (const file of [...filesOf(workspace, scope, 'settings.json'), ...filesOf(workspace, scope, 'config.yml')]) {
    readSettingsFile(workspace, scope === 'workspace' ? trustedPath(workspace, file) : file);
  }
}

/** Where a key goes that no file of the scope has. */
export function defaultFile(workspace: Workspace, scope: Scope): string {
  const json = filesOf(workspace, scope, 'settings.json');
  return (
    json.find(statOf) ?? json[0] ?? fail('no-project', 'The home folder is no project.', { fix: 'Use the user scope.' })
  );
}

export const spells = ({ locations }: Layer, path: Path): boolean =>
  locations.some((location) => startsWith(location.path, path));

/** The scope's highest file that has the key, unless the key would lose there and win in its `settings.json`. */
export function fileFor(workspace: Workspace, layers: Layer[], scope: Scope, path: Path): string {
  const key = keyOf(path);
  const own = layers.find((layer) => layer.scope === scope && spells(layer, path.slice(0, 2)));
  if (!own) return defaultFile(workspace, scope);
  // One field would replace the whole entry, and a deny list applies from any file.
  if (!isYaml(own.file) || path.length > 2 || DENY_LISTS.includes(key)) return own.file;
  const isOutranked = layers
    .slice(0, layers.indexOf(own))
    .some((layer) => layer.scope === 'user' && layer.entries.some((entry) => entry.key === key));
  return own.hiddenBy || isOutranked ? defaultFile(workspace, scope) : own.file;
}

/** Gives the file that it wrote. */
export function setKey(workspace: Workspace, scope: Scope, path: Path, value: unknown): Promise<string> {
  return withUserLock(workspace, 'config', async () => {
    requireReadable(workspace, scope);
    const file = fileFor(workspace, layersOf(workspace), scope, path);
    await write(workspace, scope, file, path, edited(workspace, file, path, value));
    return file;
  });
}

export const versionOf = (entry: Entry | undefined) => (entry ? digest(JSON.stringify(entry.written)) : null);

/** Removes a key from every file of the scope that has it, or from none. Gives those files. */
export const unsetEverywhere = (workspace: Workspace, scope: Scope, path: Path): Promise<string[]> =>
  unset(workspace, scope, path, (layers) => layers.filter((layer) => spells(layer, path)));

/** Removes the scope's highest entry of a key, and leaves those that it shadows. With `version`, only that one. */
export const unsetKey = (workspace: Workspace, scope: Scope, path: Path, version?: string | null): Promise<string[]> =>
  unset(workspace, scope, path, (layers) => {
    const entry = layers.flatMap(({ entries }) => entries.toReversed()).find(({ key }) => key === keyOf(path));
    if (entry && (version === undefined || version === versionOf(entry))) return [entry];
    return fail('conflict', `"${keyOf(path)}" has changed meanwhile.`, { fix: 'Nothing was removed. Open it again.' });
  });

function unset(workspace: Workspace, scope: Scope, path: Path, choose: (layers: Layer[]) => { file: string }[]) {
  return withUserLock(workspace, 'config', async () => {
    requireReadable(workspace, scope);
    const chosen = choose(layersOf(workspace).filter((layer) => layer.scope === scope));
    const edits = chosen.map(({ file }) => ({ file, text: edited(workspace, file, path) }));
    for (const { file, text } of edits) await write(workspace, scope, file, path, text);
    return edits.map(({ file }) => file);
  });
}

const edited = (workspace: Workspace, file: string, path: Path, value?: unknown): string =>
  editSettings(workspace, file, readText(file) ?? '', path, value);

function write(workspace: Workspace, scope: Scope, file: string, path: Path, text: string): Promise<void> {
  const entry = parseSettings(workspace, file, text).entries.findLast(({ key }) => key === keyOf(path));
  const consents = scope === 'workspace' && (path.length <= 2 || knowsEntry(workspace, file, keyOf(path)));
  return writeSettings(workspace, file, text, entry ? [entry] : [], consents);
}

/** Writes a file in which the user has set these entries. With `consents`, that act trusts them. */
export async function writeSettings(workspace: Workspace, file: string, text: string, set: Entry[], consents: boolean) {
  const { secrets } = parseSettings(workspace, file, text);
  // The mode comes first, so that a secret is never readable by others.
  if (set.some(({ shown, value }) => secrets.length > 0 || !isDeepStrictEqual(shown, value))) {
    if (statOf(file)) chmodSync(file, OWNER_ONLY);
    else writeFile(file, '', { mode: OWNER_ONLY });
  }
  editText(file, () => text);
  await grantTrust(workspace, consents ? set.map((entry) => entryRequest(workspace, entry)) : []);
}

/** Changing one field of a resource is no consent to the others, unless they are trusted or do nothing. */
function knowsEntry(workspace: Workspace, file: string, key: string): boolean {
  const { locations = [], entries = [] } = readSettingsFile(workspace, file) ?? {};
  const old = entries.findLast((entry) => entry.key === key);
  return old ? !missingTrust(workspace, old) : !locations.some(({ path }) => keyOf(path) === key);
}

/** The trust that a project's resource lacks, or would lack if it were enabled. */
export function missingTrust(workspace: Workspace, entry: Entry): TrustRequest | undefined {
  const enabled = { ...entry, value: { ...Object(entry.value), enabled: true } };
  if (!isResourceKind(entry.path[0]) || !needsTrust(workspace, enabled, undefined)) return undefined;
  const request = entryRequest(workspace, entry);
  return isTrusted(workspace, request) ? undefined : request;
}
