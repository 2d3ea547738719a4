/** The hooks that SoloBot installs. Those that run the project's commands may take hours, and so hold no lock. */
export const WIRING = {
  SessionStart: { runsCommands: false },
  BeforeAgent: { runsCommands: true },
  BeforeModel: { runsCommands: false },
  BeforeTool: { runsCommands: false },
  AfterTool: { runsCommands: false },
  AfterAgent: { runsCommands: true },
  SessionEnd: { runsCommands: false },
};

export type HookName = keyof typeof WIRING;

export const isWired = (name: string): name is HookName => Object.hasOwn(WIRING, name);

/** The client does not tell a hook its process id, so the hook's command line does. */
export const PID_VARIABLE = 'SOLOBOT_HOST_PID';

/** How the client names the tools of SoloBot's MCP server. */
export const OWN_TOOL_PREFIX = 'mcp_solobot_';

// The rest of this file is text for the model.

/** Goes before hook context, which the client HTML-escapes, so it can show neither sign. */
export const ESCAPED =
  'Gemini CLI has HTML-escaped the angle brackets in the text below. Read &lt; as the less-than sign and &gt; as the ' +
  'greater-than sign, and write the real signs, in tags and in code.';

export const LOOP_STARTED = 'SoloBot is running this loop.';

export const commandHeading = (name: string): string => `[SoloBot command: ${name}]`;

const HOOK_FAILED =
  "SoloBot's hook did not run, so this command did nothing. Trust this folder, see that `/hooks panel` lists " +
  'SoloBot as enabled, and run `solobot doctor`.';

/** Unlike hook context, a command's own prompt reaches the model unescaped. */
const TAGS =
  'Write the tags that it names with real angle brackets: <promise>…</promise>, <blocked>…</blocked>, ' +
  '<decision>…</decision> and <broke>…</broke>.';

/** A slash command's prompt. The hook does the work; the model reads this beside the hook's text, or in its absence. */
export function commandBody(startsLoop: boolean): string {
  const otherwise = `run no tool and do none of the work. Tell the user only this: ${HOOK_FAILED}`;
  return startsLoop
    ? `If hook context that says "${LOOP_STARTED}" comes with this command, follow it. ${TAGS}\nIf none does, ${otherwise}`
    : `A hook answers this command before it reaches you. Since you are reading it, ${otherwise}`;
}
