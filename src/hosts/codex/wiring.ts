/** The name of the skill and of the MCP server. */
export const NAME = 'solobot';

/** Set for the hooks that a project holds. They do nothing where the user's own hooks would answer too. */
export const PROJECT_HOOK = 'SOLOBOT_PROJECT_HOOK';

/** Codex keeps `/` for its own commands. */
export const commandName = (command: string): string =>
  /^run\b/.test(command) ? command.replace('run', () => `$${NAME}`) : `$${NAME}:${command}`;

/** Outlasts any proof. */
const PROOF_SECONDS = 2_000_000;

/** Without this, Codex cuts the middle out of a context of more than 10,000 bytes. */
const UNCUT = { additionalContextLimit: 0 };

/** Each event's handler, without its command. Codex asks the user to trust a hook again after any change here. */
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

// The rest of this file is text for the model.

export const LOOP_STARTED = 'SoloBot is running this loop.';

export const MORE_TO_COME =
  '[SoloBot: this message is cut here, and the rest comes with your next tool call. Before anything else, make a call that changes nothing, such as `pwd`.]';

export const THE_REST = '[SoloBot: the rest of the last message.]';

export const READ_FIRST =
  'SoloBot held this call back once, because the text that comes with this result must reach you first. Read it, then make the call again if it still fits.';

/** A command's skill. The hook does the work; the model reads this beside the hook's text, or in its absence. */
export const skillText = (name: string, summary: string): string => `---
name: ${JSON.stringify(name)}
description: ${JSON.stringify(summary)}
---

If a developer message that says "${LOOP_STARTED}" comes with this request, follow it and ignore the rest of this note.
If none does, run no tool and do none of the work. Tell the user only this:

> SoloBot's hook did not run, so this command did nothing. Open /hooks and trust SoloBot's hooks. If SoloBot or Node.js has moved, run \`solobot install codex\` again.
`;
