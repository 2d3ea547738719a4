// A notice that did not arrive is remembered until its channel works again, since nobody reads the log unasked.

import * as z from 'zod';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { localStamp } from '../plan/decisions.ts';
import { logFailure } from '../workspace/log.ts';
import { stateFile } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import { codec } from '../workspace/stored.ts';
import type { Workspace } from '../workspace/workspace.ts';

const LOST = codec({
  schema: () => z.looseObject({ lost: z.array(z.object({ file: z.string(), at: z.string(), cause: z.string() })) }),
  ifDamaged: 'reset',
});

const read = (workspace: Workspace) => LOST.read(stateFile(workspace, 'lostNotices'))?.lost ?? [];

/** The channels that this process has tried, and has not told its user of. */
const untold = new WeakMap<Workspace, string[]>();

/** Records how the last try of a channel went. `cause` is undefined if the notice arrived. */
export function recordDelivery(workspace: Workspace, file: string, cause: string | undefined): void {
  untold.set(workspace, [...(untold.get(workspace) ?? []), file]);
  logFailure(workspace, 'record a lost notice', () => {
    const before = read(workspace);
    const lost = before.filter((each) => each.file !== file);
    if (cause !== undefined) lost.push({ file, cause, at: workspace.system.now().toISOString() });
    if (before.length + lost.length > 0) LOST.write(stateFile(workspace, 'lostNotices'), { lost });
  });
}

/** A warning for each channel that still exists, and whose last notice was lost. */
export function lostNotices(workspace: Workspace): Diagnostic[] {
  const lost = logFailure(workspace, 'read the lost notices', () => read(workspace).filter(({ file }) => statOf(file)));
  return (lost ?? []).map(({ file, at, cause }) =>
    warning('notice-lost', `The notice of ${localStamp(new Date(at))} did not arrive: ${cause}`, {
      file,
      fix: 'Check this channel. The warning stays until a notice reaches it.',
    }),
  );
}

/** Those that this process has lost since the last call. */
export function newlyLostNotices(workspace: Workspace): Diagnostic[] {
  const files = untold.get(workspace);
  untold.delete(workspace);
  return files ? lostNotices(workspace).filter(({ file }) => files.includes(file ?? '')) : [];
}
