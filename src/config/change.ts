import { chmodSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { fail } from '../diagnostics/failure.ts';
import { withUserLock } from '../workspace/lock.ts';
import { readText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText, writeFile } from '../workspace/write.ts';
import { editSettings } from './edit.ts';
import type { Entry } from './entries.ts';
import { keyOf, type Path, startsWith } from './keys.ts';
import { filesOf, type Scope } from './layers.ts';
import { trustedPath } from './links.ts';
import { entryRequest, needsTrust } from './requests.ts';
import { isResourceKind } from './resources.ts';
import { parseSettings, readSettingsFile } from './settings-file.ts';
import { grantTrust, isTrusted, type TrustRequest } from './trust.ts';

const OWNER_ONLY = 0o600;

/** The scope's files that spell out `path`, highest first. Throws if one cannot be read, since it might. */
function filesWith(workspace: Workspace, scope: Scope, path: Path): string[] {
  const files = [...filesOf(workspace, scope, 'settings.json'), ...filesOf(workspace, scope, 'config.yml')];
  return files.filter((file) => {
    const allowed = scope === 'workspace' ? trustedPath(workspace, file) : file;
    return readSettingsFile(workspace, allowed)?.spots.some((spot) => startsWith(spot.path, path));
  });
}

/** The file that has the key, else the scope's `settings.json`. */
export function fileFor(workspace: Workspace, scope: Scope, path: Path): string {
  const json = filesOf(workspace, scope, 'settings.json');
  const [file] = [...filesWith(workspace, scope, path.slice(0, 2)), ...json.filter(statOf), ...json];
  return file ?? fail('no-project', 'The home folder is no project.', { fix: 'Use the user scope.' });
}

/** Gives the file that it wrote. */
export function setKey(workspace: Workspace, scope: Scope, path: Path, value: unknown): Promise<string> {
  return withUserLock(workspace, 'config', async () => {
    const file = fileFor(workspace, scope, path);
    await write(workspace, scope, file, path, edited(workspace, file, path, value));
    return file;
  });
}

/** Removes a key from every file of the scope that has it, or from none. Gives those files. */
export function unsetKey(workspace: Workspace, scope: Scope, path: Path): Promise<string[]> {
  return withUserLock(workspace, 'config', async () => {
    const edits = filesWith(workspace, scope, path).map((file) => ({ file, text: edited(workspace, file, path) }));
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
  const { spots = [], entries = [] } = readSettingsFile(workspace, file) ?? {};
  const old = entries.findLast((entry) => entry.key === key);
  return old ? !missingTrust(workspace, old) : !spots.some(({ path }) => keyOf(path) === key);
}

/** The trust that a project's resource lacks, or would lack if it were enabled. */
export function missingTrust(workspace: Workspace, entry: Entry): TrustRequest | undefined {
  const enabled = { ...entry, value: { ...Object(entry.value), enabled: true } };
  if (!isResourceKind(entry.path[0]) || !needsTrust(workspace, enabled, undefined)) return undefined;
  const request = entryRequest(workspace, entry);
  return isTrusted(workspace, request) ? undefined : request;
}
