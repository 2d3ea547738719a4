/** What the adapter itself says to the model. */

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
export function commandBody(drives: boolean): string {
  const otherwise = `run no tool and do none of the work. Tell the user only this:\n\n> ${HOOK_FAILED}`;
  return drives
    ? `If hook context that says "${LOOP_STARTED}" comes with this command, follow it and ignore the rest of this note.\nIf none does, ${otherwise}`
    : `A hook answers this command before it reaches you. Since you are reading it, ${otherwise}`;
}
