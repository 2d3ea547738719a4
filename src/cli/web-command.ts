import type { Command, Outcome } from '../commands/command.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import type { Caller } from '../workspace/caller.ts';

/** `solobot web`. What it runs is in a bundle of its own, which `serve` loads. The server outlives the command. */
export const webCommand = (serve: (caller: Caller, port: number | undefined) => Promise<Outcome>): Command => ({
  name: 'web',
  summary: 'Serve a local page for runs, memory, sessions and settings; port 0 picks a free one',
  argument: { label: 'port', kind: 'text' },
  userOnly: true,
  run(caller, { args }) {
    const port = args.join(' ').normalize('NFKC').trim();
    if (!/^\d*$/.test(port) || Number(port) > 65_535) fail('usage', `"${port}" is not a port from 0 to 65535.`);
    return serve(caller, port ? Number(port) : undefined);
  },
});
