import { Failure } from '../diagnostics/failure.ts';
import { displayPath, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isTrusted, type TrustRequest, untrustedWarning } from './trust.ts';

/** A cloned project could link one of its files to a private one. This is the request that such a link needs. */
export function untrustedLink(workspace: Workspace, file: string): TrustRequest | undefined {
  const target = resolveLinks(file);
  if (within(workspace.root, target) !== undefined) return undefined;
  const effect = `${displayPath(workspace, file)} is a link to ${target}, outside the project`;
  const request = { effect, file, line: null };
  return isTrusted(workspace, request) ? undefined : request;
}

/** `file`, for reading or writing. Throws rather than follow an untrusted link out of the project. */
export function trustedPath(workspace: Workspace, file: string): string {
  const link = untrustedLink(workspace, file);
  if (link) throw new Failure([{ ...untrustedWarning(link), severity: 'error' }]);
  return file;
}
