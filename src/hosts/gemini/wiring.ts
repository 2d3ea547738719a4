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
