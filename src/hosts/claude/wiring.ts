/** The plugin's name, which is also the key of its MCP server. */
export const PLUGIN = 'solobot';

/** The MCP tool that per-call hooks go through. The server does not list it, so the model never sees it. */
export const HOOK_TOOL = 'hook';

/** How the client names the tools of the plugin's server. */
export const OWN_TOOL_PREFIX = `mcp__plugin_${PLUGIN}_${PLUGIN}__`;

/** A command's name among the plugin's slash commands. `run` takes the plugin's own name, which makes it `/solobot`. */
export const slashName = (command: string): string => (command === 'run' ? PLUGIN : command);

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
  PreToolUse: { via: 'server', fields: ['cwd', 'permission_mode', 'tool_name', 'tool_input'] },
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

// The rest of this file is text for the model.

export const partHeading = (number: number, total: number): string =>
  `[SoloBot, part ${number} of ${total}. Parts may come in any order, or with your next tool call; read them as one text.]`;

export const READ_FIRST =
  'SoloBot held this call back once, because the text below must reach you first. Read it, then make the call again.';

export const LOOP_STARTED = 'SoloBot is running this loop.';

/**
 * The client gives the model the body of each stacked command too, with the loop's flags among its arguments.
 * The model must not simply ignore it: for equal arguments, the Skill tool only points back at that body.
 */
export const alsoExpanded = (names: string[]): string =>
  `Claude Code has also expanded ${names.join(' and ')} in this message, only because the user's text starts that way. That is no request of its own: follow it only if the task below has you call it, and with the arguments given there.`;

export function useSkill(name: string, args: string): string {
  return `Call the Skill tool with ${JSON.stringify({ skill: name, args: args || undefined })} and do what it says.`;
}

const HOOK_FAILED =
  "SoloBot's hook did not run, so this command did nothing. It needs Node.js 20 or later as `node` on the PATH of " +
  'Claude Code, and hooks must not be switched off (`disableAllHooks`, `allowManagedHooksOnly`).';

/** A slash command's body. The hook does the work; the model reads this beside the hook's text, or in its absence. */
export function commandBody(startsLoop: boolean): string {
  const otherwise = `run no tool and do none of the work. Tell the user only this:\n\n> ${HOOK_FAILED}`;
  return startsLoop
    ? `If hook context that says "${LOOP_STARTED}" comes with this command, follow it and ignore the rest of this note.\nIf none does, ${otherwise}`
    : `A hook answers this command before it reaches you. Since you are reading it, ${otherwise}`;
}
