import { uptime } from 'node:os';
import { errorCode } from '../diagnostics/failure.ts';

/** Names a process in a way that outlasts a restart of the machine, when its id may be given to another. */
export interface ProcessMark {
  pid: number;
  /** When it was seen alive, in milliseconds since the epoch. */
  seen: number;
}

export const markProcess = (pid = process.pid): ProcessMark => ({ pid, seen: Date.now() });

export function isAlive({ pid, seen }: ProcessMark): boolean {
  if (seen < Date.now() - uptime() * 1000) return false;
  try {
    process.kill(pid, 0);
    return true;
  } catch (thrown) {
    return errorCode(thrown) === 'EPERM';
  }
}
