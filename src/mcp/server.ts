import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import manifest from '../../package.json' with { type: 'json' };
import type { Caller } from '../engine/command.ts';
import { answerServerHook, sessionWorkspace } from '../hosts/claude/hook.ts';
import { HOOK_TOOL } from '../hosts/claude/names.ts';
import type { System } from '../workspace/system.ts';
import { callTool, listTools, textResult } from './tools.ts';

const inTerminal: Caller['spell'] = (command) => `solobot ${command}`;

/** Starts serving MCP on standard input and output. The process then lives until its input closes. */
export async function serveMcp(system: System, spell = inTerminal): Promise<void> {
  // The project is looked up for each call, since `git init` or a first loop can move its root.
  const caller = (): Caller => ({ workspace: sessionWorkspace(system), spell });
  serveStdio(() => {
    // The high-level server cannot answer a tool that it does not list.
    const server = new Server({ name: manifest.name, version: manifest.version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: listTools() }));
    server.setRequestHandler('tools/call', async ({ params: { name, arguments: given = {} } }) =>
      name === HOOK_TOOL ? textResult(await answerServerHook(system, given)) : callTool(caller, name, given),
    );
    return server;
  });
}
