// The table of commands, the one way to run them, and those that a model may call as tools.
import * as z from 'zod';
import { redactor } from '../config/redact.ts';
import { attempt, Failure, fail, formatDiagnostics } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { logPrompt } from '../engine/context.ts';
import { sendMessages } from '../engine/loop.ts';
import { maskProgress } from '../engine/masking.ts';
import { memoryIfNew, notesIfNew } from '../engine/memory.ts';
import { listFor, markSeen, recordPrompt } from '../engine/sessions.ts';
import { refuseAgent } from '../loop/owner.ts';
import { keepingNotes } from '../loop/restore-plan.ts';
import type { Caller } from '../workspace/caller.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import { amend } from './amend.ts';
import { check } from './check.ts';
import { checkpoints } from './checkpoints.ts';
import type { Command, Input, Outcome } from './command.ts';
import { config } from './config.ts';
import { accept, cancel, pause } from './control.ts';
import { log, showLog } from './decisions.ts';
import { diff } from './diff.ts';
import { doctor } from './doctor.ts';
import { init } from './init.ts';
import { maskDiagnostics, maskInput, maskOutcome } from './masking.ts';
import { code, context, explain } from './memory.ts';
import { forget, recall, remember } from './notes.ts';
import { pr } from './pr.ts';
import { removeWorktree } from './remove-worktree.ts';
import { report } from './report.ts';
import { resume } from './resume.ts';
import { rewind } from './rewind.ts';
import { run, wrap } from './run.ts';
import { say } from './say.ts';
import { sessions } from './sessions.ts';
import { kiro, openspec, spec, specs } from './specs.ts';
import { stats, status } from './status.ts';
import { todo } from './todo.ts';
import { trust } from './trust.ts';
import { atNamedWorktree, leadingToWorktrees, withWorktreeFlag, worktreesNote } from './worktree-flag.ts';

/** Every command, in the order of the help text. */
export const COMMANDS: Command[] = [
  run,
  wrap,
  openspec,
  kiro,
  spec,
  specs,
  resume,
  say,
  pause,
  cancel,
  status,
  stats,
  report,
  diff,
  pr,
  accept,
  check,
  checkpoints,
  rewind,
  removeWorktree,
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
].map(withWorktreeFlag);

/** What these write during a loop must outlast the agent's `git clean`. */
const WRITE_NOTES = [log, remember, forget, config].map(({ name }) => name);

/** Runs a command for any interface, with no secret in what it keeps or gives. Throws a `Failure` for bad input. */
export async function perform(command: Command, given: Caller, typed: Input): Promise<Outcome> {
  const { caller, input } = atNamedWorktree(command, given, typed);
  const outcome = await performHere(command, caller, input).catch((thrown) => {
    throw thrown instanceof Failure ? leadingToWorktrees(command, given, typed, thrown) : thrown;
  });
  return { ...outcome, diagnostics: [...(outcome.diagnostics ?? []), ...worktreesNote(command, given, typed)] };
}

async function performHere(command: Command, given: Caller, typed: Input): Promise<Outcome> {
  const mask = redactor(given.workspace);
  const caller = maskProgress(mask, given);
  try {
    const { input, warnings } = maskInput(mask, command, typed);
    if (command.userOnly) refuseAgent(caller, command.name);
    const { argument } = command;
    const isNeeded = argument?.required && !input.flags[argument.unless ?? ''];
    if (isNeeded && !input.args.join('').trim()) fail('usage', `The ${argument.label} is missing.`);
    if (!argument && input.args.join('').trim()) fail('usage', `"${input.args.join(' ')}" was not expected here.`);
    const outcome = await (WRITE_NOTES.includes(command.name)
      ? keepingNotes(caller.workspace, () => command.run(caller, input))
      : command.run(caller, input));
    const diagnostics = withDisplayPaths(caller.workspace, [...warnings, ...(outcome.diagnostics ?? [])]);
    if (outcome.prompt)
      attempt(diagnostics, () => recordPrompt(caller, input.args.join(' ') || caller.commandName(command.name)));
    if (!outcome.prompt || caller.session?.runner) return maskOutcome(mask, command, { ...outcome, diagnostics });
    attempt(diagnostics, () => markSeen(caller, undefined, listFor(caller, undefined)));
    const notes = await notesIfNew(caller, undefined, input.args.join(' '));
    const said = await sendMessages(caller, 'prompt');
    const prompt = mask(paragraphs(memoryIfNew(caller).context, notes.context, outcome.prompt, said));
    logPrompt(caller, prompt);
    return maskOutcome(mask, command, { ...outcome, diagnostics, prompt });
  } catch (thrown) {
    if (!(thrown instanceof Failure)) throw thrown;
    const explained = thrown.diagnostics.map((problem) =>
      problem.code === 'usage' ? { ...problem, fix: problem.fix ?? `Use it as ${usageOf(command, caller)}` } : problem,
    );
    throw new Failure(maskDiagnostics(mask, withDisplayPaths(caller.workspace, explained)));
  }
}

function usageOf({ name, argument, flags = [] }: Command, { commandName, session }: Caller): string {
  const inHost = session && !session.runner;
  const options = flags
    .filter(({ terminalOnly }) => !(terminalOnly && inHost))
    .map(({ name, value }) => `[--${name}${value ? ` ${value.label}` : ''}]`);
  const label = argument && (argument.required ? `<${argument.label}>` : `[${argument.label}]`);
  return [commandName(name), label, ...options].filter(Boolean).join(' ');
}

/** The commands that a model may call. They need no permission, so none may change the plan, or run a program that the user has not trusted. */
const OFFERED: Record<string, { readOnly: boolean; flags?: string[] }> = {
  context: { readOnly: true },
  status: { readOnly: true },
  'show-log': { readOnly: true },
  log: { readOnly: false },
  check: { readOnly: false, flags: ['since'] },
  todo: { readOnly: false, flags: ['list'] },
  remember: { readOnly: false, flags: ['scope', 'key', 'importance'] },
  recall: { readOnly: true },
  forget: { readOnly: false, flags: ['scope'] },
};

type Parameters = Record<string, string | undefined>;

export interface ModelTool {
  name: string;
  description: string;
  readOnly: boolean;
  parameters: z.ZodType<Parameters>;
  /** Throws a `Failure` for bad input. */
  call(caller: Caller, given: unknown): Promise<string>;
}

export const modelTools = (): ModelTool[] =>
  COMMANDS.filter((command) => command.name in OFFERED && !command.userOnly).map((command) => ({
    name: command.name,
    description: command.summary,
    readOnly: OFFERED[command.name]?.readOnly ?? false,
    parameters: parametersOf(command),
    call: (caller, given) => call(command, caller, given),
  }));

/** A tool's parameters are its command's argument and the flags that are offered. */
function parametersOf({ name, argument, flags = [] }: Command): z.ZodType<Parameters> {
  const shape: Record<string, z.ZodType<string | undefined>> = {};
  if (argument) shape[argument.label] = argument.required ? z.string() : z.string().optional();
  for (const flag of flags.filter((each) => OFFERED[name]?.flags?.includes(each.name))) {
    shape[flag.name] = (flag.value?.label === 'N' ? z.int().transform(String) : z.string())
      .optional()
      .describe(flag.summary);
  }
  return z.strictObject(shape);
}

async function call(command: Command, caller: Caller, given: unknown): Promise<string> {
  const { data, error } = parametersOf(command).safeParse(given);
  if (error) fail('usage', z.prettifyError(error), { fix: "Follow the tool's input schema." });
  const { [command.argument?.label ?? '']: argument, ...rest } = data;
  const args = argument === undefined ? [] : [argument];
  const flags = Object.fromEntries(Object.entries(rest).map(([flag, value]) => [flag, [value ?? '']]));
  const { text, diagnostics = [] } = await perform(command, { ...caller, byModel: true }, { args, flags });
  return paragraphs(text, formatDiagnostics(diagnostics));
}
