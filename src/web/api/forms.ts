// Editing a named resource from a form, which knows its secrets only as masks.
import { isDeepStrictEqual } from 'node:util';
import { defaultFile, missingTrust, requireReadable, versionOf, writeSettings } from '../../config/change.ts';
import { isObject } from '../../config/coerce.ts';
import { editSettings } from '../../config/edit.ts';
import { keyOf, type Path } from '../../config/keys.ts';
import type { Scope } from '../../config/layers.ts';
import { layersOf } from '../../config/layers.ts';
import { asWritten } from '../../config/requests.ts';
import { isResourceKind, type ResourceKind } from '../../config/resources.ts';
import { destinationOf, MASK } from '../../config/secrets.ts';
import { parseSettings, readSettingsFile, secretInProject } from '../../config/settings-file.ts';
import { refuseUntrusted } from '../../config/trust.ts';
import { type Diagnostic, fail, isError, warning } from '../../diagnostics/diagnostic.ts';
import { withUserLock } from '../../workspace/lock.ts';
import { readText } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

type Fields = Record<string, unknown>;

export interface Form {
  kind: ResourceKind;
  name: string;
  scope: Scope;
  /** Of the entry that the form was filled from; null for a new one. */
  version: string | null;
  fields: Fields;
}

const fieldsOf = (value: unknown): Fields => (isObject(value) ? value : {});

/** Each scope's highest entry of each name, which is the one that a change would reach. */
function highest(workspace: Workspace) {
  const all = layersOf(workspace)
    .toReversed()
    .flatMap(({ scope, entries }) => entries.map((entry) => ({ scope, entry })));
  return [...new Map(all.map((each) => [`${each.scope} ${each.entry.key}`, each])).values()];
}

export function editableEntries(workspace: Workspace) {
  return highest(workspace).flatMap(({ scope, entry }) => {
    const [kind, name = ''] = entry.path;
    if (!isResourceKind(kind)) return [];
    const request = (scope === 'workspace' && missingTrust(workspace, entry)) || null;
    const enabled = fieldsOf(entry.value).enabled === true;
    return {
      kind,
      name,
      scope,
      file: entry.file,
      enabled,
      version: versionOf(entry),
      fields: fieldsOf(asWritten(entry)),
      request,
    };
  });
}

/** `typed`, with each mask that was left as `shown` put back as `written`; or with `forget`, left out. */
function unmasked(typed: unknown, shown: unknown, written: unknown, forget: boolean, field: string): unknown {
  if (Array.isArray(typed)) {
    const [before, real] = [[shown].flat(), [written].flat()];
    return typed.map((item, index) => {
      // A bare mask is known by the flag before it, wherever the pair now stands.
      const isSame = (old: unknown, at: number) =>
        isDeepStrictEqual(old, item) && (item !== MASK || before[at - 1] === typed[index - 1]);
      const place = isSame(before[index], index) ? index : before.findIndex(isSame);
      return unmasked(item, before[place], real[place], forget, field) ?? retype(field);
    });
  }
  if (isObject(typed)) {
    const parts = Object.entries(typed).map(([name, part]) => {
      return [name, unmasked(part, fieldsOf(shown)[name], fieldsOf(written)[name], forget, field || name)];
    });
    return Object.fromEntries(parts.filter(([, part]) => part !== undefined));
  }
  if (typeof typed !== 'string' || !typed.includes(MASK)) return typed;
  if (typed !== shown) return retype(field);
  return forget ? undefined : written;
}

const retype = (field: string): never =>
  fail('masked', `"${field}" holds ${MASK} where no secret can be kept.`, { fix: 'Type its value in full.' });

/** A model with a key and no address of its own would send that key to its provider's new address. */
function refuseToCarryKeys(workspace: Workspace, provider: string): void {
  for (const { entry } of highest(workspace).filter((each) => each.entry.path[0] === 'models')) {
    const { provider: named, apiUrl, apiKey, headers } = fieldsOf(entry.value);
    if (named !== provider || apiUrl || !(apiKey || headers)) continue;
    fail('masked', `The secret of "${entry.key}" would go to this provider's new address.`, {
      file: entry.file,
      fix: 'First clear the key and headers of that model, or give it an address of its own.',
    });
  }
}

/** What saving the form would write, and the entry that would result. Writes nothing. */
export function draftEntry(workspace: Workspace, { kind, name, scope, version, fields }: Form) {
  const path = [kind, name];
  requireReadable(workspace, scope);
  const old = highest(workspace).find((each) => each.scope === scope && each.entry.key === keyOf(path))?.entry;
  const file = old?.file ?? defaultFile(workspace, scope);
  // The page lists no entry that is invalid, and a new one must not replace it unseen.
  const invalid = readSettingsFile(workspace, file)?.problems.find(
    ({ key, diagnostic }) => key === keyOf(path) && isError(diagnostic),
  );
  if (invalid && !old) {
    fail('conflict', `There is already an entry "${name}", which is not valid.`, {
      file,
      line: invalid.diagnostic.line,
      fix: 'Choose another name, or correct that entry in its file.',
    });
  }
  if (versionOf(old) !== version) {
    fail('conflict', version === null ? `There is already an entry "${name}".` : `"${name}" has changed meanwhile.`, {
      file,
      fix: version === null ? 'Choose another name, or edit that entry.' : 'Nothing was written. Open it again.',
    });
  }
  const request = old && scope === 'workspace' && missingTrust(workspace, old);
  if (request) refuseUntrusted(request);

  const [shown, written] = [fieldsOf(old && asWritten(old)), fieldsOf(old?.written)];
  const kept = fieldsOf(unmasked(fields, shown, written, false, ''));
  const moved = destinationOf(kept) !== destinationOf(written);
  if (moved && old && kind === 'providers') refuseToCarryKeys(workspace, name);
  const next = moved ? fieldsOf(unmasked(fields, shown, written, true, '')) : kept;
  const dropped = Object.keys(kept).filter((field) => !isDeepStrictEqual(kept[field], next[field]));
  const diagnostics: Diagnostic[] = dropped.map((field) =>
    warning(
      'secret-dropped',
      `The address of "${name}" has changed, so the secret in "${field}" does not go with it.`,
      {
        fix: 'Type it again if the new address needs it.',
      },
    ),
  );

  // Field by field, so that comments and unknown keys survive; and in an order that keeps the entry valid.
  const changed = Object.keys({ ...written, ...next }).filter(
    (field) => !isDeepStrictEqual(written[field], next[field]),
  );
  const turn = (field: string) => (field === 'enabled' ? (next.enabled === false ? 0 : 3) : field in next ? 1 : 2);
  const edits: [Path, unknown][] = old
    ? changed.sort((a, b) => turn(a) - turn(b)).map((field) => [[...path, field], next[field]])
    : [[path, next]];
  const text = edits.reduce((draft, edit) => editSettings(workspace, file, draft, ...edit), readText(file) ?? '');
  const entry = parseSettings(workspace, file, text).entries.findLast(({ key }) => key === keyOf(path));
  return { file, text, entry: entry ?? fail('bad-setting', `"${name}" would be empty.`, { file }), diagnostics };
}

export const saveEntry = (workspace: Workspace, form: Form) =>
  withUserLock(workspace, 'config', async () => {
    const { file, text, entry, diagnostics } = draftEntry(workspace, form);
    const inProject = form.scope === 'workspace';
    const had = readSettingsFile(workspace, file)?.secrets.map(({ key }) => key) ?? [];
    await writeSettings(workspace, file, text, [entry], inProject);
    const added = parseSettings(workspace, file, text).secrets.filter(({ key }) => inProject && !had.includes(key));
    return { file, diagnostics: [...diagnostics, ...added.map(secretInProject)] };
  });
