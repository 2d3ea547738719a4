// Where a service differs from the format that it speaks. A gateway hides which service it is, so most rows go by
// the words of a refusal: the request is sent again, changed, and so is each later one.

interface Message {
  role: string;
  content?: unknown;
  reasoning?: string;
  reasoning_content?: string;
  tool_calls?: { extra_content?: unknown }[];
}

export interface Difference {
  /** The models that need it from the first request on. */
  models?: RegExp;
  refusal: RegExp;
  /** The Responses API is asked in place of Chat Completions. */
  responses?: boolean;
  /** What is sent in place of a message of Chat Completions. */
  change?(message: Message, previous?: Message): Message | Message[];
}

/** Google's stand-in for the signature of a call that another model made. */
const UNSIGNED = { google: { thought_signature: 'skip_thought_signature_validator' } };

/** Applied in this order. */
export const DIFFERENCES: Difference[] = [
  // OpenAI: GPT-5.6 reasons with tools only there, and the Codex models answer nowhere else.
  { refusal: /(use|only supported in) \/?v1\/responses/i, responses: true },
  // DeepSeek wants the field in each reply, also one that was stopped, came from another model or took no thought.
  // https://api-docs.deepseek.com/guides/thinking_mode
  {
    models: /deepseek/i,
    refusal: /reasoning_content.{0,40}(is missing|must be passed back)/i,
    change: (message) => (message.role === 'assistant' ? { reasoning_content: '', ...message } : message),
  },
  // Groq, Cerebras and Mistral refuse a field that they do not know.
  {
    refusal: /\breasoning(_content)?\b.{0,40}(unsupported|not supported|extra inputs)/i,
    change: ({ reasoning: _, reasoning_content: __, ...message }) => message,
  },
  // Gemini 3 wants the first call of each reply signed. https://ai.google.dev/gemini-api/docs/thought-signatures
  {
    refusal: /missing a .?thought.signature/i,
    change: (message) => ({
      ...message,
      tool_calls: message.tool_calls?.map((call, at) => (at === 0 ? { extra_content: UNSIGNED, ...call } : call)),
    }),
  },
  // Mistral wants a reply between a tool's result and what the user or the engine says next.
  {
    refusal: /unexpected role .user. after role .tool./i,
    change: (message, previous) =>
      message.role === 'user' && previous?.role === 'tool' ? [{ role: 'assistant', content: 'OK.' }, message] : message,
  },
];

export const changed = (messages: Message[], differences: Set<Difference>): Message[] =>
  DIFFERENCES.filter((row) => differences.has(row)).reduce(
    (all, row) => all.flatMap((message, at) => row.change?.(message, all[at - 1]) ?? message),
    messages,
  );

export const ADD_CREDIT = 'Add credit to the account, or raise its limit.';

/** Limits that no wait of some hours ends, though they are worded like one that it does. Matched against the whole body. */
export const LASTING_LIMITS: { words: RegExp; fix: string }[] = [
  // DashScope's free quota, and a Gemini model that the plan does not include.
  { words: /free allocated quota|FreeTierOnly|quota exceeded for metric.*limit: 0\b/i, fix: ADD_CREDIT },
  // Gemini names a wait of seconds even for this one.
  { words: /"quotaId": ?"\w*PerDay/, fix: 'Its quota for the day is used up. Go on tomorrow.' },
  // OpenAI and Groq: one request is larger than a whole minute's allowance.
  { words: /request too large for/i, fix: 'Raise the limit of the account, or lower "contextLength".' },
];
