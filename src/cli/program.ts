import { resolve } from 'node:path';
import { text as readAll } from 'node:stream/consumers';
import { CommanderError, Option, Command as Program } from 'commander';
import { version } from '../../package.json';
import type { Command, Input, Outcome } from '../commands/command.ts';
import { DASHES, PASSED_ON } from '../commands/flags.ts';
import { COMMANDS, perform } from '../commands/table.ts';
import { afterChangeOfFolder } from '../commands/worktree-flag.ts';
import { diagnose, error } from '../diagnostics/diagnostic.ts';
import { HOSTS } from '../hosts/hosts.ts';
import { type Caller, REVIEW_VARIABLE } from '../workspace/caller.ts';
import { openWorkspace, type System } from '../workspace/workspace.ts';
import { agentCommand } from './agent-command.ts';
import { commandIndex, plainArguments, unmarked } from './arguments.ts';
import { installCommands } from './installing.ts';
import { startAndRunLoop } from './run-loop.ts';
import { openTerminal, type Streams } from './terminal.ts';
import { webCommand } from './web-command.ts';

/** The other interfaces, which `main/` wires in. */
export interface Services {
  /** From this call on, SIGTERM fires the signal and does not end the process. */
  termination(): AbortSignal;
  serveMcp(system: System): Promise<void>;
  startAgent(caller: Caller, input: Input, streams: Streams): Promise<Outcome>;
  serveWeb(caller: Caller, port: number | undefined): Promise<Outcome>;
}

const JSON_FLAG = new RegExp(`^${DASHES}json$`);

/** Runs one command line, and gives the exit code. */
export async function runCli(argv: string[], given: System, streams: Streams, services: Services): Promise<number> {
  const end = argv.indexOf('--');
  const wantsJson = (end < 0 ? argv : argv.slice(0, end)).some((arg) => JSON_FLAG.test(arg));
  const terminal = openTerminal(streams, wantsJson);
  let exitCode = 0;
  const program = new Program('solobot')
    .description('Memory and goal-keeping for coding agents.')
    .version(version)
    .option('-C <dir>', 'Work in this folder')
    .option('--json', 'Print one JSON document')
    .configureHelp({
      showGlobalOptions: true,
      subcommandTerm: (entry) => `${entry.name()} ${entry.usage().replace('[options]', '')}`.trim(),
    })
    .configureOutput({ outputError: () => {} })
    .exitOverride();
  const system = (): System => ({ ...given, cwd: resolve(given.cwd, program.opts().C ?? '.') });

  const agent = agentCommand((caller, input) => services.startAgent(caller, input, streams));
  const all = [...COMMANDS, agent, webCommand(services.serveWeb), ...installCommands(given.launcher ?? [])];
  // Setting up every command takes as long as running a small one.
  const named = all.filter(({ name }) => name === argv[0]);
  for (const command of named.length > 0 ? named : all) {
    register(program, command, async (input) => {
      const commandName = (name: string) => `solobot ${name}`;
      const here: Caller = { workspace: openWorkspace(system()), commandName, confirm: terminal.confirm };
      const caller = program.opts().C ? afterChangeOfFolder(here) : here;
      const rest = end < 0 ? [] : argv.slice(end + 1);
      if (command.writesBytes && !wantsJson) caller.stdout = streams.stdout;
      // What follows `--` is a path, whatever it looks like.
      if (command.argument?.kind === 'words' && !command.startsLoop && rest.length > 0) input.flags[PASSED_ON] = rest;
      const outcome = await (command.startsLoop
        ? startAndRunLoop(command, caller, passingOn(command, input, rest), terminal)
        : perform(command, caller, input));
      terminal.result(outcome.data, outcome.text, outcome.diagnostics ?? []);
      exitCode = outcome.exitCode ?? 0;
    });
  }
  program
    .command('mcp')
    .description('Serve context, status, checks, decisions, tasks and notes over MCP, on stdio')
    .action(() => services.serveMcp(system()));
  const hook = program.command('hook').description("Answer a host's hook, with its event on stdin");
  for (const [name, host] of Object.entries(HOSTS)) {
    hook.command(`${name} [copy]`).action(async (copy?: string) => {
      const input = await readAll(streams.stdin);
      if (system().env[REVIEW_VARIABLE]) return void streams.stdout.write('{}');
      const signal = services.termination();
      const { answerHook } = await host.hooks();
      streams.stdout.write(await answerHook(system(), input, signal, copy !== undefined));
    });
  }

  try {
    const at = commandIndex(argv);
    const command = all.find(({ name }) => name === argv[at]);
    const plain = command ? [...argv.slice(0, at + 1), ...plainArguments(command, argv.slice(at + 1))] : argv;
    await program.parseAsync(plain, { from: 'user' });
    return exitCode;
  } catch (thrown) {
    if (!(thrown instanceof CommanderError)) terminal.result({}, '', diagnose(thrown));
    else if (thrown.exitCode === 0) return 0;
    else {
      const message = thrown.code === 'commander.help' ? 'Name a command.' : thrown.message.replace(/^error: /, '');
      terminal.result({}, '', [error('usage', message, { fix: 'See solobot --help, or solobot <command> --help.' })]);
    }
    return 2;
  }
}

/** What follows `--` is for the agent's client, unless it is the prompt, as in `run -- "-v is broken"`. */
function passingOn({ argument }: Command, input: Input, rest: string[]): Input {
  const args = input.args.slice(0, input.args.length - rest.length);
  if (rest.length === 0 || (argument && args.length === 0)) return input;
  return { args, flags: { ...input.flags, [PASSED_ON]: rest } };
}

function register(
  program: Program,
  { name, summary, argument, flags = [], startsLoop }: Command,
  act: (input: Input) => Promise<void>,
) {
  const entry = program
    .command(name)
    .description(summary)
    .allowExcessArguments(startsLoop === true);
  const given: Input['flags'] = {};
  // `perform` says what is missing, in the same words for every interface.
  if (argument)
    entry
      .argument(`[${argument.label}...]`)
      .usage(`${argument.required ? `<${argument.label}>` : `[${argument.label}]`} [options]`);
  for (const { name: flag, short, summary: help, value, hidden = false } of flags) {
    const operand = value ? (value.optional ? ` [${value.label}]` : ` <${value.label}>`) : '';
    const option = new Option(`${short ? `-${short}, ` : ''}--${flag}${operand}`, help).hideHelp(hidden);
    entry.addOption(option).on(`option:${flag}`, (text?: string | null) => {
      given[flag] = [...(given[flag] ?? []), ...(typeof text === 'string' ? [unmarked(text)] : [])];
    });
  }
  entry.action(() => act({ args: entry.args.map(unmarked), flags: given }));
}
