import { sep } from 'node:path';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { Failure } from '../diagnostics/failure.ts';
import { digest } from '../workspace/digest.ts';
import { cachedByFile } from '../workspace/file-cache.ts';
import { stateFile } from '../workspace/locations.ts';
import { withLock } from '../workspace/lock.ts';
import { claimState, movedParents, ownsState } from '../workspace/state-folder.ts';
import { readStored, writeStored } from '../workspace/stored.ts';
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

interface TrustRecord {
  trusted: string[];
}

const readTrust = cachedByFile((file) => new Set(readStored<TrustRecord>(file)?.trusted));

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
    const trusted = new Set([...(readTrust(file) ?? []), ...requests.map(fingerprint)]);
    writeStored(file, { trusted: [...trusted] } satisfies TrustRecord);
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
