import { Command as Program } from 'commander';
import { formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { context } from '../engine/commands/context.ts';
import { openWorkspace } from '../workspace/workspace.ts';
import { processSystem } from './system.ts';

const program = new Program();
program
  .command('context [path...]')
  .option('--json')
  .action(async (args, options) => {
    const caller = { workspace: openWorkspace(processSystem()), spell: (name: string) => `solobot ${name}` };
    const { data, text, diagnostics = [] } = await context.run(caller, { args, flags: {} });
    console.log(options.json ? JSON.stringify({ ...data, diagnostics }) : text);
    if (!options.json) console.error(formatDiagnostics(diagnostics));
  });
void program.parseAsync();
