import { rmSync } from 'node:fs';
import { paragraphs } from '../../diagnostics/text.ts';
import type { Caller } from '../../workspace/caller.ts';
import { withLock } from '../../workspace/lock.ts';
import { stateFile } from '../../workspace/paths.ts';
import { digest, statOf } from '../../workspace/read.ts';
import { readStored, writeStored } from '../../workspace/stored.ts';
import type { HookInput } from './input.ts';
import { MORE_TO_COME, THE_REST } from './text.ts';

/** Codex cuts the middle out of a longer reason for a stop or a refusal, and no setting lifts that for a stop. */
export const REASON_BYTES = 10_000;

const nameOf = (input: HookInput): string => `held-${digest(`${input.session_id}\0${input.agent_id}`)}`;
const fileOf = ({ workspace }: Caller, input: HookInput) => stateFile(workspace, 'contexts', `${nameOf(input)}.json`);

/** Keeps text for the next hook of this context that can carry it. */
export function hold(caller: Caller, input: HookInput, text: string | undefined): void {
  if (text) writeStored(fileOf(caller, input), { text });
}

/** Hands over what was kept, once. */
export async function release(caller: Caller, input: HookInput): Promise<string | undefined> {
  const file = fileOf(caller, input);
  if (!statOf(file)) return undefined;
  return withLock(caller.workspace, nameOf(input), () => {
    try {
      return readStored<{ text: string }>(file)?.text;
    } finally {
      rmSync(file, { force: true });
    }
  });
}

/** As much of `text` as a reason can carry, cut between lines where it can be. The rest is held. */
export function fitted(caller: Caller, input: HookInput, text: string): string {
  if (Buffer.byteLength(text) <= REASON_BYTES) return text;
  const room = new Uint8Array(REASON_BYTES - Buffer.byteLength(`\n\n${MORE_TO_COME}`));
  const most = text.slice(0, new TextEncoder().encodeInto(text, room).read);
  const lineEnd = most.lastIndexOf('\n');
  const end = lineEnd > most.length / 2 ? lineEnd : most.length;
  hold(caller, input, `${THE_REST}\n${text.slice(end)}`);
  return paragraphs(text.slice(0, end), MORE_TO_COME);
}
