import { randomUUID } from 'node:crypto';
import { Server } from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import * as z from 'zod';
import manifest from '../../package.json' with { type: 'json' };
import { answerServerHook, sessionWorkspace } from '../hosts/claude/hooks.ts';
import { HOOK_TOOL } from '../hosts/claude/wiring.ts';
import { CALLER_PARAMETER } from '../hosts/shared/hook-output.ts';
import type { Caller, Session } from '../workspace/caller.ts';
import type { System } from '../workspace/workspace.ts';
import { callTool, listTools, textResult } from './tools.ts';

const Calling = z.object({ id: z.string().min(1), agent: z.string().optional() });

const inTerminal: Caller['commandName'] = (command) => `solobot ${command}`;

/** Starts serving MCP on standard input and output. The process then lives until its input closes. */
export async function serveMcp(system: System, commandName = inTerminal): Promise<void> {
  // The project is looked up for each call, since `git init` or a first loop can move its root.
  const caller = (session: Session): Caller => ({
    workspace: sessionWorkspace(system),
    session,
    byModel: true,
    commandName,
  });
  // Without our hook to say who is calling, the connection is the session.
  const connection = { id: system.env.CLAUDE_CODE_SESSION_ID ?? randomUUID() };
  serveStdio(() => {
    // The high-level server cannot answer a tool that it does not list.
    const server = new Server({ name: manifest.name, version: manifest.version }, { capabilities: { tools: {} } });
    server.setRequestHandler('tools/list', () => ({ tools: listTools() }));
    server.setRequestHandler('tools/call', async ({ params: { name, arguments: given = {} } }) => {
      if (name === HOOK_TOOL) return textResult(await answerServerHook(system, given));
      const { [CALLER_PARAMETER]: who, ...parameters } = given;
      return callTool(() => caller(Calling.safeParse(who).data ?? connection), name, parameters);
    });
    return server;
  });
}
