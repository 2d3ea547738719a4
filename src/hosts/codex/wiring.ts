/** The name of the skill and of the MCP server. */
export const NAME = 'solobot';

/** Set for the hooks that a project holds. They stand back where the user's own hooks would answer too. */
export const PROJECT_HOOK = 'SOLOBOT_PROJECT_HOOK';

/** Codex keeps `/` for its own commands. */
export const spell = (command: string): string =>
  /^run\b/.test(command) ? command.replace('run', () => `$${NAME}`) : `$${NAME}:${command}`;

/** Outlasts any proof. */
const PROOF_SECONDS = 2_000_000;

/** Without this, Codex cuts the middle out of a context of more than 10,000 bytes. */
const UNCUT = { additionalContextLimit: 0 };

/** Each event's handler, less its command. Codex asks the user to trust a hook again after any change here. */
export const HOOKS = {
  SessionStart: UNCUT,
  SubagentStart: UNCUT,
  UserPromptSubmit: { ...UNCUT, timeout: PROOF_SECONDS },
  PreToolUse: UNCUT,
  PostToolUse: UNCUT,
  PostCompact: {},
  Stop: { timeout: PROOF_SECONDS },
  // The most that Codex allows.
  SessionEnd: { timeout: 3 },
};

export type HookName = keyof typeof HOOKS;
