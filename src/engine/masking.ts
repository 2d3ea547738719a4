// Masks the secrets in host events, progress lines and streamed output.
import { type Mask, maskWithin } from '../config/redact.ts';
import { MASK } from '../config/secrets.ts';
import { printable } from '../diagnostics/text.ts';
import type { Caller } from '../workspace/caller.ts';
import type { HostEvent } from './events.ts';

/** A tool call's edits are checked as they are, and never stored. */
export const maskEvent = (mask: Mask, event: HostEvent): HostEvent =>
  event.type === 'tool' || event.type === 'tools-done'
    ? event
    : { ...maskWithin(mask, event), ...(event.agent && { agent: event.agent }) };

/** Progress names the commands that run, and may go to a CI job's log. */
export function maskProgress(mask: Mask, caller: Caller): Caller {
  const { progress } = caller;
  return progress ? { ...caller, progress: (line) => progress(mask(line)) } : caller;
}

/** Passes on output in whole lines, since a chunk may end inside a key. `end` writes an unfinished last line. */
export function maskByLine(mask: Mask, write: (text: string) => void) {
  let begun = '';
  let inPrivateKey = false;
  const pass = (raw: string) => {
    // A colour's code may come between a key and what marks it as one.
    const line = printable(raw);
    const isBody = inPrivateKey && /^[+-]?\s*[\w+/=]+\s*$/.test(line);
    inPrivateKey = isBody || /-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----\s*$/.test(line);
    write(isBody ? line.replace(/[\w+/=]+(?=\s*$)/, MASK) : mask(line));
  };
  return {
    add(chunk: string) {
      const pieces = chunk.split('\n');
      pieces[0] = begun + pieces[0];
      begun = pieces.pop() ?? '';
      for (const line of pieces) pass(`${line}\n`);
    },
    end() {
      if (begun) pass(begun);
      begun = '';
    },
  };
}
