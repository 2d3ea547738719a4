// What the judge and the reviewer share: the diff that a model may see, and the call of the program that asks it.

import * as z from 'zod';
import { pathsOf } from '../checkpoints/diff.ts';
import { PATHS_PER_CALL } from '../checkpoints/git.ts';
import { openStore } from '../checkpoints/store.ts';
import { isOwnFile } from '../checks/finding.ts';
import { isSecretFile } from '../checks/ignored-files.ts';
import { programOf } from '../config/programs.ts';
import { redactor } from '../config/redact.ts';
import { BUILTIN } from '../config/schema.ts';
import { fail, parseJson } from '../diagnostics/diagnostic.ts';
import { abridge, duration, oneLine } from '../diagnostics/text.ts';
import { runProgram, type ShellOptions, type ShellResult } from '../process/run.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { LoopDeps } from './commands.ts';

export interface Diff {
  /** A unified diff for each of `shown`, with secrets masked. */
  patches: string[];
  shown: string[];
  /** Changed files that have no patch: those made to hold secrets, and those past `maxFiles`. */
  withheld: string[];
}

export async function maskedDiff(workspace: Workspace, from: string, to: string, maxFiles = Infinity): Promise<Diff> {
  const store = openStore(workspace);
  const changes = (await store.changes(from, to)).filter(({ path }) => !isOwnFile(path));
  const open = changes.filter((change) => !pathsOf(change).some(isSecretFile)).slice(0, maxFiles);
  const shown = open.map(({ path }) => path);
  const mask = redactor(workspace);
  const patches: string[] = [];
  for (let at = 0; at < shown.length; at += PATHS_PER_CALL) {
    patches.push(...(await store.patches(from, to, shown.slice(at, at + PATHS_PER_CALL))).map((patch) => mask(patch)));
  }
  const isShown = new Set(shown);
  return { patches, shown, withheld: changes.map(({ path }) => path).filter((path) => !isShown.has(path)) };
}

/** Cuts the longest first, so that a lockfile does not crowd out a small edit. `budget` is in characters. */
export function fitted(patches: string[], budget: number): string[] {
  let left = budget;
  for (const [index, { length }] of patches.toSorted((a, b) => a.length - b.length).entries()) {
    const share = Math.floor(left / (patches.length - index));
    if (length > share) return patches.map((patch) => abridge(patch, share));
    left -= length;
  }
  return patches;
}

export interface Question extends Partial<Pick<ShellOptions, 'cwd' | 'env' | 'onOutput'>> {
  input: string;
  seconds: number;
  /** What the user can do about a time-out. */
  ifSlow: string;
}

/** Runs a program that answers a question. Throws if it takes too long. `env` is added to SoloBot's own. */
export async function ask(
  { workspace, signal }: LoopDeps,
  start: (options: ShellOptions) => Promise<ShellResult>,
  { seconds, ifSlow, cwd = workspace.root, env, ...rest }: Question,
): Promise<ShellResult> {
  const { system } = workspace;
  const options = { cwd, env: { ...system.env, ...env }, platform: system.platform, signal, endStrays: true };
  const result = await start({ ...rest, ...options, timeoutMs: seconds * 1000 });
  return result.timedOut ? fail('no-answer', `It did not answer in ${duration(seconds)}.`, { fix: ifSlow }) : result;
}

/** What `solobot --json` prints when it fails. */
const REFUSAL = z.object({ diagnostics: z.array(z.object({ message: z.string(), fix: z.string().nullish() })) });

/** Asks one of the user's `models`. That goes through `solobot cli`, since no hook holds the code. */
export async function askOwnModel<T>(deps: LoopDeps, flags: string[], shape: z.ZodType<T>, question: Question) {
  const [program = '', ...args] =
    programOf(BUILTIN, deps.workspace.system) ??
    fail('no-answer', 'It needs the solobot command, which is not on the PATH.', {
      fix: "Install it, as SoloBot's README says.",
    });
  const start = (options: ShellOptions) => runProgram(program, [...args, 'cli', ...flags, '--json'], options);
  const { stdout, output } = await ask(deps, start, question);
  const answer = parseJson(stdout);
  const { message = `solobot said: ${oneLine(output, 200)}`, fix = 'Update solobot.' } =
    REFUSAL.safeParse(answer).data?.diagnostics[0] ?? {};
  return shape.safeParse(answer).data ?? fail('no-answer', message, { fix });
}
