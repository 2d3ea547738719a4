import { chmodSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { withLock } from '../workspace/lock.ts';
import { readText, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText, writeFile } from '../workspace/write.ts';
import { editSettings } from './edit.ts';
import { keyOf, type Path, startsWith } from './keys.ts';
import { filesOf, type Scope } from './layers.ts';
import { trustedPath } from './links.ts';
import { entryRequest, needsTrust } from './requests.ts';
import { parseSettings, readSettingsFile } from './settings-file.ts';
import { grantTrust, isTrusted } from './trust.ts';

const OWNER_ONLY = 0o600;

/** The scope's files that spell out `path`, highest first. Throws if one cannot be read, since it might. */
function filesWith(workspace: Workspace, scope: Scope, path: Path): string[] {
  const files = [...filesOf(workspace, scope, 'settings.json'), ...filesOf(workspace, scope, 'config.yml')];
  return files.filter((file) => {
    const allowed = scope === 'workspace' ? trustedPath(workspace, file) : file;
    return readSettingsFile(workspace, allowed)?.spots.some((spot) => startsWith(spot.path, path));
  });
}

/** Sets a key in the file that has it, else in the scope's `settings.json`. Gives that file. */
export function setKey(workspace: Workspace, scope: Scope, path: Path, value: unknown): Promise<string> {
  return withLock(workspace, 'config', async () => {
    const json = filesOf(workspace, scope, 'settings.json');
    const [file = ''] = [...filesWith(workspace, scope, path.slice(0, 2)), ...json.filter(statOf), ...json];
    await write(workspace, scope, file, path, value, edited(workspace, file, path, value));
    return file;
  });
}

/** Removes a key from every file of the scope that has it, or from none. Gives those files. */
export function unsetKey(workspace: Workspace, scope: Scope, path: Path): Promise<string[]> {
  return withLock(workspace, 'config', async () => {
    const edits = filesWith(workspace, scope, path).map((file) => ({ file, text: edited(workspace, file, path) }));
    for (const { file, text } of edits) await write(workspace, scope, file, path, undefined, text);
    return edits.map(({ file }) => file);
  });
}

const edited = (workspace: Workspace, file: string, path: Path, value?: unknown): string =>
  editSettings(workspace, file, readText(file) ?? '', path, value);

async function write(workspace: Workspace, scope: Scope, file: string, path: Path, value: unknown, text: string) {
  const { entries, secrets } = parseSettings(workspace, file, text);
  const entry = entries.findLast(({ key }) => key === keyOf(path));
  const consents = scope === 'workspace' && (path.length <= 2 || knowsEntry(workspace, file, keyOf(path)));

  // The mode comes first, so that a secret is never readable by others.
  if (value !== undefined && (secrets.length > 0 || !isDeepStrictEqual(entry?.shown, entry?.value))) {
    if (statOf(file)) chmodSync(file, OWNER_ONLY);
    else writeFile(file, '', { mode: OWNER_ONLY });
  }
  editText(file, () => text);
  if (entry && consents) await grantTrust(workspace, [entryRequest(workspace, entry)]);
}

/** Changing one field of a resource is no consent to the others, unless they are trusted or do nothing. */
function knowsEntry(workspace: Workspace, file: string, key: string): boolean {
  const { spots = [], entries = [] } = readSettingsFile(workspace, file) ?? {};
  const old = entries.findLast((entry) => entry.key === key);
  if (!old) return !spots.some(({ path }) => keyOf(path) === key);
  const enabled = { ...old, value: { ...Object(old.value), enabled: true } };
  return !needsTrust(workspace, enabled, undefined) || isTrusted(workspace, entryRequest(workspace, old));
}
