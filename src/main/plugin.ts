import { text } from 'node:stream/consumers';
import * as z from 'zod';
import { answerHook } from '../hosts/claude/hooks.ts';
import { commandName } from '../hosts/shared/hook-output.ts';
import { processSystem } from './system.ts';
import { keepHeapSmall } from './v8-flags.ts';

async function main([role, copy]: string[]): Promise<void> {
  const system = processSystem(async () => (await import('../hosts/hosts.ts')).HOSTS);
  if (role === 'mcp') {
    keepHeapSmall();
    const { serveMcp } = await import('../mcp/server.ts');
    await serveMcp(system, commandName);
  } else if (role === 'hook') {
    // Most schemas are used once, which does not repay compiling them.
    z.config({ jitless: true });
    const input = await text(process.stdin);
    const interrupt = new AbortController();
    process.once('SIGTERM', () => interrupt.abort());
    process.stdout.write(await answerHook(system, input, interrupt.signal, copy !== undefined));
  } else {
    console.error('Claude Code runs this file as "hook" or "mcp". The command line is the npm package solobot.');
    process.exitCode = 2;
  }
}

void main(process.argv.slice(2));
