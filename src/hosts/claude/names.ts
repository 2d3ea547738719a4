/** The plugin's name, which is also the key of its MCP server. */
export const PLUGIN = 'solobot';

/** The MCP tool that per-call hooks go through. The server does not list it, so the model never sees it. */
export const HOOK_TOOL = 'hook';

/** How the client names the tools of the plugin's server. */
export const OWN_TOOL_PREFIX = `mcp__plugin_${PLUGIN}_${PLUGIN}__`;

/** A command's name among the plugin's slash commands. `run` takes the plugin's own name, which makes it `/solobot`. */
export const slashName = (command: string): string => (command === 'run' ? PLUGIN : command);
