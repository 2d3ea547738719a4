import { existsSync, readFileSync, readlinkSync } from 'node:fs';
import { uptime } from 'node:os';
import { errorCode, tolerate } from '../diagnostics/diagnostic.ts';

/** Names a process in a way that outlasts a restart of the machine, when its id may be given to another. */
export interface ProcessMark {
  pid: number;
  /** Linux's id of the boot, or '' elsewhere. The clock is no guide there: it jumps when a virtual machine wakes. */
  boot: string;
  /** When it was seen alive, in milliseconds since the epoch. */
  seen: number;
  /** On Linux, when it started. A container that restarts keeps the boot and gives out the same ids again. */
  started?: string;
}

const BOOT_ID = '/proc/sys/kernel/random/boot_id';
const boot = existsSync(BOOT_ID) ? readFileSync(BOOT_ID, 'utf8').trim() : '';

/** The process has gone, or `/proc` hides it. */
const NO_ANSWER = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM', 'EINVAL'];

/** A sandbox may show the processes of the machine around it, under other ids. */
const hasProc = boot !== '' && tolerate(NO_ANSWER, () => readlinkSync('/proc/self')) === String(process.pid);

/** Fields 3 and 22 of proc_pid_stat(5). The name before them may hold anything. */
function readStatus(pid: number): { state?: string; started?: string } {
  const stat = hasProc ? tolerate(NO_ANSWER, () => readFileSync(`/proc/${pid}/stat`, 'utf8')) : undefined;
  const fields = stat?.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { state: fields?.[0], started: fields?.[19] };
}

/** Every lock and every write asks for this one. */
const ownStatus = readStatus(process.pid);
const statusOf = (pid: number) => (pid === process.pid ? ownStatus : readStatus(pid));

export const markProcess = (pid = process.pid): ProcessMark => ({
  pid,
  boot,
  seen: Date.now(),
  started: statusOf(pid).started,
});

export function isAlive(mark: ProcessMark): boolean {
  if (boot ? mark.boot !== boot : mark.seen < Date.now() - uptime() * 1000) return false;
  const { state, started } = statusOf(mark.pid);
  // A zombie still takes signals, and in a container with no init it stays for good.
  if (state === 'Z' || (started && mark.started && started !== mark.started)) return false;
  try {
    process.kill(mark.pid, 0);
    return true;
  } catch (thrown) {
    return errorCode(thrown) === 'EPERM';
  }
}

/** The start of a name for a file that this process holds, and that others may remove once it is gone. */
export function ownerPrefix(): string {
  const mark = markProcess();
  return `${mark.pid}_${mark.seen}_${mark.boot}_${mark.started ?? ''}_`;
}

export function isAbandoned(name: string): boolean {
  const [, pid, seen, boot = '', started] = /(\d+)_(\d+)_([\da-f-]*)_(?:(\d+)_)?/.exec(name) ?? [];
  return pid !== undefined && !isAlive({ pid: Number(pid), seen: Number(seen), boot, started });
}
