// A reply goes back to the model that wrote it as it came, and to any other in a form that all accept.
import type { AssistantModelMessage, ModelMessage } from 'ai';
import { partsOf } from '../history/view.ts';
import type { Model } from './catalog.ts';

const authorOf = ({ wire, baseUrl, id }: Model): string => `${wire} ${new URL(baseUrl).host} ${id}`;

/** `reasoningField` is the name under which the reasoning came, if that was not the usual `reasoning_content`. */
export const withAuthor = (
  message: AssistantModelMessage,
  model: Model,
  reasoningField?: string,
): AssistantModelMessage => ({
  ...message,
  providerOptions: { ...message.providerOptions, solobot: { author: authorOf(model), reasoningField } },
});

export function messagesFor(model: Model, messages: ModelMessage[]): ModelMessage[] {
  const author = authorOf(model);
  let renamed: { from: string; to: string }[] = [];
  let calls = 0;
  return messages.map((message) => {
    if (message.role === 'tool') {
      const content = message.content.map((part) => {
        if (part.type !== 'tool-result') return part;
        const at = renamed.findIndex(({ from }) => from === part.toolCallId);
        const [found] = at < 0 ? [] : renamed.splice(at, 1);
        return { ...part, toolCallId: found?.to ?? part.toolCallId };
      });
      return { ...message, content };
    }
    if (message.role !== 'assistant') return message;
    renamed = [];
    if (message.providerOptions?.solobot?.author === author) return asItCame(message);
    const content = partsOf(message).map((part) => {
      if (part.type !== 'tool-call') return part;
      // Mistral wants nine letters or digits. Anthropic wants no dot or colon, and no id twice.
      const to = `call${(++calls).toString(36).padStart(5, '0')}`;
      renamed.push({ from: part.toolCallId, to });
      return { ...part, toolCallId: to, providerOptions: undefined };
    });
    return { ...message, content };
  });
}

function asItCame(message: AssistantModelMessage): AssistantModelMessage {
  // The SDK stores Gemini's signature under the name that we give the provider, and looks for it under `google`.
  const content = partsOf(message).map((part) =>
    part.type === 'tool-call' && part.providerOptions?.model
      ? { ...part, providerOptions: { google: part.providerOptions.model } }
      : part,
  );
  const field = message.providerOptions?.solobot?.reasoningField;
  const reasoning = content.map((part) => (part.type === 'reasoning' ? part.text : '')).join('');
  if (typeof field !== 'string' || !reasoning) return { ...message, content };
  return {
    role: 'assistant',
    content: content.filter(({ type }) => type !== 'reasoning'),
    providerOptions: { openaiCompatible: { [field]: reasoning } },
  };
}
