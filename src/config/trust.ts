import { sep } from 'node:path';
import * as z from 'zod';
import { type Diagnostic, Failure, warning } from '../diagnostics/diagnostic.ts';
import { withLock } from '../workspace/lock.ts';
import { displayPath, resolveLinks, stateFile, within } from '../workspace/paths.ts';
import { cachedByFile, digest } from '../workspace/read.ts';
import { claimState, movedParents, ownsState } from '../workspace/state-folder.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Something in a project's files that stays inactive until the user has seen it and agreed. */
export interface TrustRequest {
  /** What it does, in full, such as "runs `npm test`". Trust is given to these words, so a change withdraws it. */
  effect: string;
  file: string;
  line: number | null;
  /** The entry with the secrets that `effect` masks, so that changing one withdraws trust. No JSON output has it. */
  unmasked?(): string;
}

export const fingerprint = ({ effect, unmasked }: TrustRequest): string => digest(effect + (unmasked?.() ?? ''));

/** The fingerprints of all that the user has trusted in this project. */
const trustRecord = codec({
  schema: () => z.looseObject({ trusted: z.array(z.string()).default([]) }),
  ifDamaged: 'refuse',
});

const readTrust = cachedByFile((file) => new Set(trustRecord.read(file)?.trusted));

export function isTrusted(workspace: Workspace, request: TrustRequest): boolean {
  const trusted = readTrust(stateFile(workspace, 'trust'));
  if (!trusted || !ownsState(workspace)) return false;
  // A file beside the project that has moved along with it is still the file that the user agreed to.
  const wasTrusted = ({ from, to }: { from: string; to: string }) =>
    trusted.has(fingerprint({ ...request, effect: request.effect.split(` ${to}${sep}`).join(` ${from}${sep}`) }));
  return trusted.has(fingerprint(request)) || movedParents(workspace).some(wasTrusted);
}

export async function grantTrust(workspace: Workspace, requests: TrustRequest[]): Promise<void> {
  if (requests.length === 0) return;
  const file = stateFile(workspace, 'trust');
  await withLock(workspace, 'trust', () => {
    const stored = trustRecord.read(file);
    const trusted = new Set([...(stored?.trusted ?? []), ...requests.map(fingerprint)]);
    trustRecord.write(file, { ...stored, trusted: [...trusted] });
    // Now there is something that must follow the project when it moves.
    claimState(workspace);
  });
}

export function untrustedWarning({ effect, file, line }: TrustRequest): Diagnostic {
  return warning('untrusted', `Not trusted yet, so inactive: ${effect}.`, {
    file,
    line,
    fix: 'If you agree to it, run `solobot trust` (in Claude Code, /solobot:trust).',
  });
}

export function refuseUntrusted(request: TrustRequest): never {
  throw new Failure([{ ...untrustedWarning(request), severity: 'error' }]);
}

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
