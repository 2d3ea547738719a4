// What a model sees of a history. Between two compactions, each request starts with the whole of the one before.
import type { AssistantModelMessage, ModelMessage } from 'ai';
import { paragraphs } from '../../diagnostics/text.ts';
import { EARLIER_CONTINUATION, NO_RESULT, summaryText } from '../texts.ts';
import type { Entry } from './history.ts';

/** Where the current context began. The engine sends its memory and anchor anew after that. */
export const contextStart = (entries: Entry[]): number =>
  entries.findLastIndex(({ type }) => type === 'compacted' || type === 'rewound') + 1;

/** The last summary, and where the entries that it does not cover begin. */
export function unsummarised(entries: Entry[]): { summary?: string; from: number } {
  return entries.findLast((entry) => entry.type === 'compacted') ?? { from: 0 };
}

export const partsOf = ({ content }: AssistantModelMessage) =>
  typeof content === 'string' ? [{ type: 'text' as const, text: content }] : content;

export function messagesOf(entries: Entry[]): ModelMessage[] {
  const { summary, from } = unsummarised(entries);
  const start = contextStart(entries);
  const reasonsFrom = entries.findLastIndex(({ type }) => type === 'reasoning-dropped');
  const messages: ModelMessage[] = [];
  let unanswered: { toolCallId: string; toolName: string }[] = [];

  const answer = ({ toolCallId, toolName }: (typeof unanswered)[0], value: string, failed: boolean) => {
    const output = { type: failed ? 'error-text' : 'text', value } as const;
    messages.push({ role: 'tool', content: [{ type: 'tool-result', toolCallId, toolName, output }] });
  };
  // A call that a stop or a crash cut off still needs a result, or the server refuses the request.
  const settle = () => {
    for (const call of unanswered.splice(0)) answer(call, NO_RESULT, true);
  };
  // Some servers refuse two user messages in a row.
  const say = (text: string) => {
    settle();
    const last = messages.at(-1);
    if (last?.role === 'user') last.content = paragraphs(String(last.content), text);
    else messages.push({ role: 'user', content: text });
  };

  if (summary) say(summaryText(summary));
  for (const [index, entry] of [...entries.entries()].slice(from)) {
    if (entry.type === 'model') {
      // Services refuse blank text, and a reply that neither says nor calls anything.
      const content = partsOf(entry.message).filter((part) =>
        part.type === 'text' ? part.text.trim() : part.type !== 'reasoning' || index > reasonsFrom,
      );
      if (content.every(({ type }) => type === 'reasoning')) continue;
      settle();
      messages.push({ ...entry.message, content });
      unanswered = content.filter((part) => part.type === 'tool-call');
    } else if (entry.type === 'result') {
      const at = unanswered.findIndex(({ toolCallId }) => toolCallId === entry.id);
      for (const call of at < 0 ? [] : unanswered.splice(at, 1)) answer(call, entry.text, entry.failed);
    } else if ('text' in entry && (entry.type === 'user' || index >= start)) say(entry.text);
    else if (entry.type === 'continue') say(EARLIER_CONTINUATION);
  }
  settle();
  return messages;
}
