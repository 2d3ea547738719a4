// The few facts about a state folder's last loop that tell whose folder it is. This layer may not import `loop/`.

import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import * as z from 'zod';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { isAlive, type ProcessMark } from '../process/alive.ts';
import { ifAllowed } from './identity.ts';
import { PROJECT_FILES, STATE_FILES } from './paths.ts';
import { statOf } from './read.ts';
import { codec, object } from './stored.ts';

export const namesIn = (folder: string): string[] => ifAllowed(() => readdirSync(folder)) ?? [];

const textOf = (file: string): string => ifAllowed(() => statOf(file)?.isFile() && readFileSync(file, 'utf8')) || '';

export const loopNamedIn = (root: string): string | undefined =>
  /^loop_id: "([\da-f-]{36})"/m.exec(textOf(join(root, PROJECT_FILES.loopState)))?.[1];

export function lastJournal(stateDir: string): string {
  const runs = join(stateDir, STATE_FILES.runs);
  return join(runs, String(Math.max(0, ...namesIn(runs).map(Number).filter(Number.isInteger))), 'journal.ndjson');
}

export function journalOfLoop(stateDir: string, id: string | undefined): string | undefined {
  const journal = lastJournal(stateDir);
  return id && textOf(journal).includes(`"id":"${id}"`) ? journal : undefined;
}

/** The journal's own codec is in a higher layer, and this needs only three of its keys. */
const loopProcess = codec({
  ifDamaged: 'reset',
  schema: () => {
    const process = object<ProcessMark>({
      pid: z.number(),
      boot: z.string(),
      seen: z.number(),
      started: z.string().optional(),
    });
    const loop = z.looseObject({
      state: z.string(),
      inFlight: z.boolean().default(false),
      owner: z.looseObject({ process: process.nullable() }),
    });
    return z.looseObject({ loop });
  },
});

function lastLoop(stateDir: string) {
  const line = textOf(lastJournal(stateDir)).split('\n').at(-2);
  return line ? tolerate(['newer-format'], () => loopProcess.decode(line, lastJournal(stateDir))?.loop) : undefined;
}

export function wasRunning(stateDir: string): boolean {
  const loop = lastLoop(stateDir);
  return loop?.state === 'running' || loop?.inFlight === true;
}

export function hasRunningLoop(stateDir: string): boolean {
  const process = lastLoop(stateDir)?.owner.process;
  return wasRunning(stateDir) && !!process && isAlive(process);
}
