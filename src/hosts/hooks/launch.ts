import type { Setup } from '../host.ts';

/** The line that starts this SoloBot: for PowerShell on Windows, and for a POSIX shell elsewhere. */
export function launchLine({ workspace, launcher }: Setup): string {
  const quoted = (quote: string) => launcher.map((word) => `'${word.replaceAll("'", quote)}'`).join(' ');
  return workspace.system.platform === 'win32' ? `& ${quoted("''")}` : quoted("'\\''");
}
