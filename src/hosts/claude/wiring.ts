/** The most `additionalContext` that the client takes from one hook, in UTF-16 units. It cuts a longer text to 2,000. */
export const HOOK_LIMIT = 10_000;

/** How many hooks share the delivery of a new context's memory. */
const START_HOOKS = 6;

/** Outlasts any proof, and still fits the client's 32-bit timer. */
const PROOF_SECONDS = 2_000_000;

export type Wiring = { matcher?: string; copies?: number; timeout?: number } & (
  | { via: 'command' }
  /** The server gets only the named fields of the event. */
  | { via: 'server'; fields: string[] }
);

/**
 * How each event reaches SoloBot (https://code.claude.com/docs/en/hooks). Frequent ones go to the plugin's MCP server,
 * so that no process starts. The rest start one: the server is not up at a session's start or end, and a dead server
 * must not be able to skip the end of an iteration.
 */
export const HOOKS = {
  SessionStart: { via: 'command', copies: START_HOOKS },
  SubagentStart: { via: 'server', copies: START_HOOKS, fields: [] },
  UserPromptSubmit: { via: 'server', fields: ['prompt'] },
  UserPromptExpansion: { via: 'command', matcher: '^solobot(:.*)?$', timeout: PROOF_SECONDS },
  PreToolUse: { via: 'server', fields: ['cwd', 'tool_name', 'tool_input'] },
  PostToolUse: {
    via: 'server',
    matcher: 'TodoWrite|TaskCreate|TaskUpdate',
    fields: ['tool_name', 'tool_input', 'tool_response'],
  },
  // The calls themselves hold their results, which can be megabytes of images.
  PostToolBatch: { via: 'server', fields: ['tool_calls.length'] },
  Stop: { via: 'command', timeout: PROOF_SECONDS },
  StopFailure: { via: 'command' },
  SessionEnd: { via: 'command', timeout: 10 },
} satisfies Record<string, Wiring>;

export type HookName = keyof typeof HOOKS;

export const wiringOf = (event: unknown): Wiring | undefined =>
  Object.entries(HOOKS).find(([name]) => name === event)?.[1];
