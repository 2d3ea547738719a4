export interface Preset {
  label: string;
  standard: 'openai' | 'ollama' | 'anthropic';
  apiUrl: string;
  /** Said with the question for the address. */
  advice?: string;
  keyless?: boolean;
  /** Asked for where the service cuts a long conversation without a word, so that no error would lead to a summary. */
  context?: { tokens: number; advice: string };
}

/** No model is named here: names go out of date, so the service is asked for its own. */
export const PRESETS: Preset[] = [
  { label: 'DeepSeek', standard: 'openai', apiUrl: 'https://api.deepseek.com/v1' },
  {
    label: 'Qwen (DashScope)',
    standard: 'openai',
    apiUrl: 'https://dashscope.aliyuncs.com/compatible-mode/v1',
    advice: 'For a key from the Singapore region, the host is dashscope-intl.aliyuncs.com.',
  },
  {
    label: 'Ollama',
    standard: 'ollama',
    apiUrl: 'http://localhost:11434/v1',
    context: {
      tokens: 64_000,
      advice:
        'Give what `ollama ps` shows. The default may be as little as 4096, which is too short for an agent: start Ollama with OLLAMA_CONTEXT_LENGTH=64000.',
    },
    keyless: true,
  },
  { label: 'OpenAI', standard: 'openai', apiUrl: 'https://api.openai.com/v1' },
  { label: 'Anthropic', standard: 'anthropic', apiUrl: 'https://api.anthropic.com/v1' },
  { label: 'Other, OpenAI-compatible', standard: 'openai', apiUrl: '' },
  { label: 'Other, Anthropic-compatible', standard: 'anthropic', apiUrl: '' },
];
