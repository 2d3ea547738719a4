const MINUTE = 60_000;
/** Starting a loop and ending an iteration run the project's commands, each under a limit of SoloBot's own. */
const DAY = 24 * 60 * MINUTE;

/** The hooks that SoloBot installs. Timeouts are in milliseconds, and a hook that times out is ignored. */
export const WIRING = {
  SessionStart: { timeout: MINUTE },
  BeforeAgent: { timeout: DAY },
  BeforeModel: { timeout: 5 * MINUTE },
  BeforeTool: { timeout: 5 * MINUTE },
  AfterTool: { timeout: 5 * MINUTE },
  AfterAgent: { timeout: DAY },
  SessionEnd: { timeout: MINUTE },
};

export type HookName = keyof typeof WIRING;

export const isWired = (name: string): name is HookName => Object.hasOwn(WIRING, name);

/** The client does not tell a hook its process id, so the hook's command line does. */
export const PID_VARIABLE = 'SOLOBOT_HOST_PID';
