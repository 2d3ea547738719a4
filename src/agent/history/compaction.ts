import { abridge, lines, paragraphs } from '../../diagnostics/text.ts';
import type { Asker } from '../models/ask.ts';
import type { Scene } from '../scene.ts';
import { SUMMARISER, summaryRequest } from '../texts.ts';
import type { Entry, History } from './history.ts';
import { contextStart, messagesOf, partsOf, unsummarised } from './view.ts';

/** With fewer, the context is full of what no summary can shorten. */
const LEAST_MESSAGES = 4;
/** Shares of the context length: for the messages that stay word for word, and for what the summariser reads. */
const [KEPT_SHARE, READ_SHARE] = [0.15, 0.6];

const isMessage = ({ type }: Entry): boolean => type === 'user' || type === 'model' || type === 'result';

/** On the high side for English, and about right for Chinese. */
const tokensIn = (value: unknown): number => Buffer.byteLength(JSON.stringify(value)) / 3;

export function isFull(entries: Entry[], { settings }: Scene, contextLength: number): boolean {
  const current = entries.slice(contextStart(entries));
  if (current.filter(isMessage).length < LEAST_MESSAGES) return false;
  const at = current.findLastIndex(({ type }) => type === 'model');
  const last = current[at];
  const counted = last?.type === 'model' && last.tokens > 0;
  const tokens = counted ? last.tokens + tokensIn(current.slice(at + 1)) : tokensIn(messagesOf(entries));
  const messages = entries.slice(unsummarised(entries).from).filter(isMessage).length;
  const limit = (...values: (number | undefined)[]) => Math.min(...values.map((value) => value || Infinity));
  const share = (contextLength * settings['general.compressionThresholdPercent']) / 100;
  return (
    messages >= limit(settings['general.compressionThresholdMessages'], settings['general.summaryWindowSize']) ||
    tokens >= limit(share, settings['general.summaryWindowToken'])
  );
}

/** Replaces all but the last few messages by a summary. The engine's text is neither read nor kept. Undefined if there is nothing to summarise. */
export async function compact(
  history: History,
  { settings }: Scene,
  summariser: Asker,
  signal: AbortSignal,
): Promise<{ tokens: number } | undefined> {
  const { entries } = history;
  const { summary: earlier, from: begin } = unsummarised(entries);
  const open = [...entries.entries()].slice(begin).filter(([, entry]) => isMessage(entry));
  if (open.length === 0) return undefined;
  const { contextLength } = summariser.model;
  const most = Math.min(settings['general.sessionWindowSize'], Math.floor(open.length / 2));
  const [from = entries.length] =
    open
      .slice(open.length - most)
      .find(
        ([index, { type }]) =>
          type !== 'result' && tokensIn(entries.slice(index).filter(isMessage)) <= contextLength * KEPT_SHARE,
      ) ?? [];

  const transcript = paragraphs(...entries.slice(begin, from).map(transcribe));
  const room = (contextLength * READ_SHARE * transcript.length) / tokensIn(transcript);
  const content = summaryRequest(earlier, abridge(transcript, room));
  const { text, tokens } = await summariser.ask({ system: SUMMARISER, messages: [{ role: 'user', content }], signal });
  history.add({ type: 'compacted', summary: text.trim() || abridge(transcript, 4000), from });
  return { tokens };
}

function transcribe(entry: Entry): string | undefined {
  if (entry.type === 'user') return `User: ${entry.text}`;
  if (entry.type === 'result') return `Result of ${entry.tool}: ${abridge(entry.text, 1500)}`;
  if (entry.type !== 'model') return undefined;
  const told = partsOf(entry.message).map((part) => {
    if (part.type === 'tool-call') return `Agent calls ${part.toolName} ${abridge(JSON.stringify(part.input), 600)}`;
    return part.type === 'text' && `Agent: ${part.text}`;
  });
  return lines(...told);
}
