/** The parameter in which our own hook tells our tools who is calling. The server outlives a `/clear`, and serves subagents too. */
export const CALLER_PARAMETER = '_caller';

/** A command as the user types it in a host with slash commands. */
export const spell = (command: string): string =>
  /^run\b/.test(command) ? command.replace('run', '/solobot') : `/solobot:${command}`;
