import * as z from 'zod';
import { viewKey } from '../../commands/config.ts';
import { openRequests } from '../../commands/trust.ts';
import { DENY_LISTS } from '../../config/agent-schema.ts';
import { defaultFile, fileFor, spells } from '../../config/change.ts';
import { unwrap } from '../../config/coerce.ts';
import { loadConfig, settingsFiles } from '../../config/config.ts';
import { KEYS } from '../../config/keys.ts';
import { filesOf, layersOf, type Scope } from '../../config/layers.ts';
import { fingerprint, grantTrust, type TrustRequest } from '../../config/trust.ts';
import { unusableEntries } from '../../config/unusable.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { displayPath } from '../../workspace/paths.ts';
import { statOf } from '../../workspace/read.ts';
import { withDisplayPaths } from '../../workspace/readable.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { editableEntries } from './forms.ts';

/** The values to choose from, if a key has only a few. */
function choicesOf(schema: z.ZodType): string[] | null {
  const inner = unwrap(schema);
  if (inner instanceof z.ZodBoolean) return ['true', 'false'];
  return inner instanceof z.ZodEnum ? inner.options.map(String) : null;
}

const shown = (workspace: Workspace, request: TrustRequest) => ({
  id: fingerprint(request),
  effect: request.effect,
  file: displayPath(workspace, request.file),
  line: request.line,
});

/** Every value and named entry, with secrets masked. */
export function settingsOverview(workspace: Workspace) {
  const config = loadConfig(workspace);
  // What an edit in that scope starts from. A deny list adds up, so there it is the scope's own items alone.
  const valueIn = (key: string, scope: Scope) =>
    config.origins.get(key)?.find((origin) => origin.scope === scope && origin.state !== 'untrusted')?.value ??
    (DENY_LISTS.includes(key) ? [] : null);
  const layers = layersOf(workspace);
  const scopes = (['user', 'workspace'] as const).filter(
    (scope) => filesOf(workspace, scope, 'settings.json').length > 0,
  );
  const byScope = <T>(give: (scope: Scope) => T): Partial<Record<Scope, T>> =>
    Object.fromEntries(scopes.map((scope) => [scope, give(scope)]));
  const place = (key: string, file: string) => ({
    file: displayPath(workspace, file),
    value: config.origins.get(key)?.find((origin) => origin.file === file)?.value ?? null,
  });
  /** The files that setting and unsetting a key would change, with what they now say. */
  const changes = (key: string, scope: Scope) => ({
    set: [place(key, fileFor(workspace, layers, scope, key.split('.')))],
    unset: layers.flatMap((layer) =>
      layer.scope === scope && spells(layer, key.split('.')) ? place(key, layer.file) : [],
    ),
  });
  const values = [...KEYS].map(([key, schema]) => ({
    ...viewKey(workspace, config, key.split('.')),
    description: schema.description ?? '',
    choices: choicesOf(schema),
    scopes: config.origins.get(key)?.map(({ scope }) => scope) ?? [],
    inScope: { user: valueIn(key, 'user'), workspace: valueIn(key, 'workspace') },
    changes: byScope((scope) => changes(key, scope)),
  }));
  const unusable = unusableEntries(config);
  const flawOf = (key: string, file: string) => {
    const found = unusable.get(key);
    return found?.file === file ? { ...found, file: null } : null;
  };
  const own = scopes.flatMap((scope) => filesOf(workspace, scope, 'settings.json')[0] ?? []);
  return {
    values: values.filter(({ used, scopes }) => used || scopes.length > 0),
    entries: editableEntries(workspace).map(({ file, request, ...entry }) => ({
      ...entry,
      file: displayPath(workspace, file),
      state: config.origins.get(`${entry.kind}.${entry.name}`)?.find((origin) => origin.file === file)?.state,
      unusable: flawOf(`${entry.kind}.${entry.name}`, file),
      request: request && shown(workspace, request),
    })),
    requests: openRequests(workspace).map((request) => shown(workspace, request)),
    files: settingsFiles(workspace).flatMap((file) =>
      own.includes(file) || statOf(file) ? displayPath(workspace, file) : [],
    ),
    newEntryFiles: byScope((scope) => displayPath(workspace, defaultFile(workspace, scope))),
    hasProject: own.length > 1,
    diagnostics: withDisplayPaths(workspace, [...config.diagnostics, ...config.agent.diagnostics]),
  };
}

/** Trusts the one request that the user was shown, and so nothing that has changed since. */
export async function trustOne(workspace: Workspace, id: string): Promise<void> {
  const open = [...openRequests(workspace), ...editableEntries(workspace).flatMap(({ request }) => request ?? [])];
  const request = open.find((each) => fingerprint(each) === id);
  if (!request) fail('conflict', 'This has changed since you read it.', { fix: 'Review it again.' });
  await grantTrust(workspace, [request]);
}
