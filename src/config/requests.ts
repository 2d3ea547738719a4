import { resolve } from 'node:path';
import { displayPath, fromHome, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AGENT_NEEDS_TRUST } from './agent-schema.ts';
import { isObject } from './coerce.ts';
import type { Entry } from './entries.ts';
import { isResourceKind } from './resources.ts';
import { NEEDS_TRUST } from './schema.ts';
import { mask } from './secrets.ts';
import type { TrustRequest } from './trust.ts';

const LOOSENS = { ...NEEDS_TRUST, ...AGENT_NEEDS_TRUST } as Record<string, (value: unknown, below: unknown) => boolean>;

/** The fields of a resource that run a command or name a URL. */
const REACHING = ['command', 'url', 'apiUrl', 'docUrl', 'apiBaseUrl', 'proxy'];

export const loosens = (key: string, value: unknown, below: unknown): boolean => LOOSENS[key]?.(value, below) ?? false;

function mountedOutside({ root, system }: Workspace, { path, value }: Entry): string | undefined {
  if (path[0] !== 'mountPools' || !isObject(value) || typeof value.path !== 'string') return undefined;
  const folder = resolveLinks(resolve(root, fromHome(value.path, system.home)));
  return within(root, folder) === undefined ? folder : undefined;
}

/** Whether a project's entry must be trusted first. `below` is the value that would hold without the project. */
export function needsTrust(workspace: Workspace, entry: Entry, below: unknown): boolean {
  const { key, path, value, variables } = entry;
  if (variables.length > 0) return true;
  if (!isResourceKind(path[0]) || !isObject(value)) return loosens(key, value, below);
  return value.enabled === true && (REACHING.some((field) => value[field]) || !!mountedOutside(workspace, entry));
}

export const asWritten = ({ key, path, written }: Entry): unknown => mask(written, isResourceKind(path[0]) ? '' : key);

export function entryRequest(workspace: Workspace, entry: Entry): TrustRequest {
  const { key, written, variables, file, line } = entry;
  const whole = JSON.stringify(written);
  const masked = JSON.stringify(asWritten(entry));
  const folder = variables.length === 0 && mountedOutside(workspace, entry);
  const effect = [
    `sets "${key}" to ${masked}`,
    variables.length > 0 && `reading ${variables.join(', ')} from the environment`,
    folder && `which opens ${folder}, outside the project`,
  ];
  return { effect: effect.filter(Boolean).join(', '), file, line, ...(masked !== whole && { unmasked: () => whole }) };
}

/** A project's `config.yml` would switch off a safeguard in the user's just by being there. */
export const hidingRequest = (workspace: Workspace, hidden: Entry, file: string): TrustRequest => ({
  effect: `hides ${displayPath(workspace, hidden.file)}, where you set "${hidden.key}" to ${JSON.stringify(hidden.shown)}`,
  file,
  line: null,
});
