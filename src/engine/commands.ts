import { redactor } from '../config/redact.ts';
import { attempt, Failure, fail } from '../diagnostics/failure.ts';
import { paragraphs } from '../diagnostics/text.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Command, Input, Outcome } from './command.ts';
import { maskDiagnostics, maskInput, maskOutcome } from './command-masking.ts';
import { amend } from './commands/amend.ts';
import { check } from './commands/check.ts';
import { checkpoints } from './commands/checkpoints.ts';
import { code } from './commands/code.ts';
import { config } from './commands/config.ts';
import { context } from './commands/context.ts';
import { accept, cancel, pause } from './commands/control.ts';
import { log, showLog } from './commands/decisions.ts';
import { doctor } from './commands/doctor.ts';
import { explain } from './commands/explain.ts';
import { init } from './commands/init.ts';
import { forget, recall, remember } from './commands/notes.ts';
import { report } from './commands/report.ts';
import { resume } from './commands/resume.ts';
import { rewind } from './commands/rewind.ts';
import { run, wrap } from './commands/run.ts';
import { sessions } from './commands/sessions.ts';
import { kiro, openspec, spec, specs } from './commands/specs.ts';
import { stats, status } from './commands/status.ts';
import { todo } from './commands/todo.ts';
import { trust } from './commands/trust.ts';
import { recordPrompt } from './context/recording.ts';
import { memoryIfNew, notesIfNew } from './context/remembering.ts';
import { listFor, markSeen } from './context/tasks.ts';
import { keepTold } from './context/told.ts';
import { keepingNotes } from './driving/lost-plan.ts';
import { maskProgress } from './masking.ts';
import { refuseAgent } from './ownership.ts';
import { readable } from './views/readable.ts';

/** Every command, in the order of the help text. */
export const COMMANDS: Command[] = [
  run,
  wrap,
  openspec,
  kiro,
  spec,
  specs,
  resume,
  pause,
  cancel,
  status,
  stats,
  report,
  accept,
  check,
  checkpoints,
  rewind,
  init,
  amend,
  log,
  showLog,
  todo,
  sessions,
  remember,
  recall,
  forget,
  code,
  context,
  explain,
  doctor,
  config,
  trust,
];

/** What these write during a loop must outlast the agent's `git clean`. */
const WRITE_NOTES = [log, remember, forget, config];

/** Runs a command for any face, with no secret in what it keeps or gives. Throws a `Failure` for bad input. */
export async function perform(command: Command, given: Caller, typed: Input): Promise<Outcome> {
  const mask = redactor(given.workspace);
  const caller = maskProgress(mask, given);
  try {
    const { input, warnings } = maskInput(mask, command, typed);
    if (command.userOnly) refuseAgent(caller, command.name);
    const { argument } = command;
    if (argument?.required && !input.args.join('').trim()) fail('usage', `The ${argument.label} is missing.`);
    if (!argument && input.args.join('').trim()) fail('usage', `"${input.args.join(' ')}" was not expected here.`);
    const outcome = await (WRITE_NOTES.includes(command)
      ? keepingNotes(caller.workspace, () => command.run(caller, input))
      : command.run(caller, input));
    const diagnostics = readable(caller.workspace, [...warnings, ...(outcome.diagnostics ?? [])]);
    if (outcome.prompt)
      attempt(diagnostics, () => recordPrompt(caller, input.args.join(' ') || caller.spell(command.name)));
    if (!outcome.prompt || caller.session?.runner) return maskOutcome(mask, command, { ...outcome, diagnostics });
    attempt([], () => markSeen(caller, undefined, listFor(caller, undefined)));
    const notes = await notesIfNew(caller, undefined, input.args.join(' '));
    const prompt = mask(paragraphs(memoryIfNew(caller).context, notes.context, outcome.prompt));
    keepTold(caller, prompt);
    return maskOutcome(mask, command, { ...outcome, diagnostics, prompt });
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    const explained = thrown.diagnostics.map((problem) =>
      problem.code === 'usage' ? { ...problem, fix: problem.fix ?? `Use it as ${usageOf(command, caller)}` } : problem,
    );
    throw new Failure(maskDiagnostics(mask, readable(caller.workspace, explained)));
  }
}

function usageOf({ name, argument, flags = [] }: Command, { spell, session }: Caller): string {
  const inHost = session && !session.runner;
  const options = flags
    .filter(({ terminalOnly }) => !(terminalOnly && inHost))
    .map(({ name, value }) => `[--${name}${value ? ` ${value.label}` : ''}]`);
  const label = argument && (argument.required ? `<${argument.label}>` : `[${argument.label}]`);
  return [spell(name), label, ...options].filter(Boolean).join(' ');
}
