// The entry of dist/main.cjs: every command but `cli` and `web`.
import { runCommandLine } from './command-line.ts';
import { keepHeapSmall } from './v8-flags.ts';

void runCommandLine({
  async serveMcp(system) {
    keepHeapSmall();
    await (await import('../mcp/server.ts')).serveMcp(system);
  },
});
