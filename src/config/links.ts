import { displayPath, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isTrusted, refuseUntrusted, type TrustRequest } from './trust.ts';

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
  if (link) refuseUntrusted(link);
  return file;
}

/** Lets through links that stay in the project or that the user trusts. A trusted folder covers what is in it. */
export function linkGate(workspace: Workspace, refuse: (request: TrustRequest) => void): (path: string) => boolean {
  const allowed: string[] = [];
  return (path) => {
    const target = resolveLinks(path);
    if (allowed.some((folder) => within(folder, target) !== undefined)) return true;
    const request = untrustedLink(workspace, path);
    if (request) refuse(request);
    else allowed.push(target);
    return !request;
  };
}
