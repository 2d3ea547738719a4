import { existsSync, readFileSync } from 'node:fs';
import { uptime } from 'node:os';
import { errorCode } from '../diagnostics/failure.ts';

/** Names a process in a way that outlasts a restart of the machine, when its id may be given to another. */
export interface ProcessMark {
  pid: number;
  /** Linux's id of the boot, or '' elsewhere. The clock is no guide there: it jumps when a virtual machine wakes. */
  boot: string;
  /** When it was seen alive, in milliseconds since the epoch. */
  seen: number;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';
const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').trim() : '';

export const markProcess = (pid = process.pid): ProcessMark => ({ pid, boot, seen: Date.now() });

export function isAlive(mark: ProcessMark): boolean {
  if (boot ? mark.boot !== boot : mark.seen < Date.now() - uptime() * 1000) return false;
  try {
    process.kill(mark.pid, 0);
    return true;
  } catch (thrown) {
    return errorCode(thrown) === 'EPERM';
  }
}

/** The start of a name for a file that this process holds, and that others may remove once it is gone. */
export function heldName(): string {
  const mark = markProcess();
  return `${mark.pid}_${mark.seen}_${mark.boot}_`;
}

export function isAbandoned(name: string): boolean {
  const [, pid, seen, boot = ''] = /(\d+)_(\d+)_([\da-f-]*)_/.exec(name) ?? [];
  return pid !== undefined && !isAlive({ pid: Number(pid), seen: Number(seen), boot });
}
