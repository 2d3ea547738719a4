import { appendFileSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { AssistantModelMessage } from 'ai';
import * as z from 'zod';
import { isObject } from '../../config/coerce.ts';
import { parseJson } from '../../diagnostics/diagnostic.ts';
import { statOf } from '../../workspace/read.ts';
import { codec } from '../../workspace/stored.ts';

export type Entry =
  /** `user` is a person's words. The rest is the engine's: `briefing` begins a context, and `continue` an iteration. */
  | { type: 'user' | 'briefing' | 'context' | 'continue'; text: string }
  | { type: 'model'; message: AssistantModelMessage; tokens: number }
  | { type: 'result'; id: string; tool: string; text: string; failed: boolean }
  /** The working tree before a turn's first change and, as `settled`, at the end of that turn. */
  | { type: 'checkpoint' | 'settled'; tree: string }
  /** The summary stands for all that came before the entry at `from`. */
  | { type: 'compacted'; summary: string; from: number }
  /** The reasoning in the replies before this is no longer sent back. */
  | { type: 'reasoning-dropped' }
  /** The entry at `to` and all after it no longer count. */
  | { type: 'rewound'; to: number };

const entryRecord = codec<Entry>({
  schema: () =>
    z.discriminatedUnion('type', [
      z.looseObject({ type: z.enum(['user', 'briefing', 'context', 'continue']), text: z.string() }),
      // The message has the shape of the `ai` library, which checks it when it is sent.
      z.looseObject({
        type: z.literal('model'),
        message: z.custom<AssistantModelMessage>(isObject),
        tokens: z.number().catch(0),
      }),
      z.looseObject({
        type: z.literal('result'),
        id: z.string(),
        tool: z.string(),
        text: z.string(),
        failed: z.boolean().default(false),
      }),
      z.looseObject({ type: z.enum(['checkpoint', 'settled']), tree: z.string() }),
      z.looseObject({ type: z.literal('compacted'), summary: z.string(), from: z.int() }),
      z.looseObject({ type: z.literal('reasoning-dropped') }),
      z.looseObject({ type: z.literal('rewound'), to: z.int() }),
    ]),
  ifDamaged: 'refuse',
});

export interface History {
  /** What counts now. The file also keeps what was rewound. */
  readonly entries: Entry[];
  add(entry: Entry): void;
}

/** A conversation's whole record, a line for each entry. Without a file, it lasts as long as the process. */
export function openHistory(locate?: () => string): History {
  const entries: Entry[] = [];
  const apply = (entry: Entry) => {
    if (entry.type === 'rewound') entries.splice(entry.to);
    entries.push(entry);
  };
  const file = locate?.();
  const stored = file && statOf(file)?.isFile() ? readFileSync(file, 'utf8') : '';
  // A crash can tear the last line, and what follows it then starts on a new one.
  for (const line of stored.split('\n').filter((each) => parseJson(each))) {
    const entry = entryRecord.decode(line, file ?? '');
    if (entry) apply(entry);
  }
  let lead = /[^\n]$/.test(stored.slice(-1)) ? '\n' : '';
  return {
    entries,
    add(entry) {
      const target = locate?.();
      if (target) {
        mkdirSync(dirname(target), { recursive: true });
        appendFileSync(target, lead + entryRecord.encode(entry), { mode: 0o600 });
      }
      lead = '';
      apply(entry);
    },
  };
}
