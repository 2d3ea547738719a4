// Starts a reviewer in a copy of the project, and gives what it said.

import { dirname } from 'node:path';
import * as z from 'zod';
import { withoutGitState } from '../../checkpoints/git.ts';
import { programOf } from '../../config/programs.ts';
import { maskWithin, redactor } from '../../config/redact.ts';
import { BUILTIN } from '../../config/schema.ts';
import { fail } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { runProgram, runShell, verdictOf } from '../../process/run.ts';
import { REVIEW_VARIABLE } from '../../workspace/caller.ts';
import type { LoopDeps } from '../commands.ts';
import { ask, askOwnModel, maskedDiff, type Question } from '../opinion.ts';
import { type Client, modelOf, type Reviewer } from './choice.ts';
import { type Copy, inReviewCopy } from './copy.ts';
import { type Brief, defused, reviewText } from './texts.ts';

/** What `solobot cli --review` prints. A plugin may speak to a `solobot` of another release: add to it, and change nothing. */
export const REVIEW_REPLY = z.object({ text: z.string(), tokens: z.number(), problem: z.string().nullable() });

/** Counted as the reviewer works, since one that fails or is stopped has used it too. */
export interface Used {
  tokens: number;
  cost: number;
}

/** These tie a process to the worker's session or project. Claude Code refuses to start inside another of its sessions. */
const OF_THE_WORKER =
  /^(CLAUDECODE|CLAUDE_(PID|PROJECT_DIR|ENV_FILE|PLUGIN_\w+|CODE_(ENTRYPOINT|SSE_PORT|(CHILD_)?SESSION(_ID)?))|CODEX_THREAD_ID|GEMINI_(CLI|CLI_NO_RELAUNCH|CLI_IDE_\w+|CWD|PROJECT_DIR|PLANS_DIR|SESSION_ID)|SOLOBOT_(RUN|SESSION)|OLDPWD|INIT_CWD)$/;

/** Throws if the reviewer cannot be started, fails or takes too long. */
export async function askReviewer(
  deps: LoopDeps,
  reviewer: Reviewer,
  { from, to, brief }: { from: string; to: string; brief: Brief },
  used: Used,
): Promise<string> {
  const { workspace, seal } = deps;
  const { env } = workspace.system;
  const diff = await maskedDiff(workspace, from, to);
  const changed = [...diff.shown, ...diff.withheld];
  const contents = { tree: to, changed, withheld: diff.withheld, diff: defused(diff.patches.join('\n')) };
  return inReviewCopy(workspace, contents, (copy) => {
    const question: Question = {
      input: reviewText(maskWithin(redactor(workspace), brief), diff),
      seconds: seal.settings['guard.reviewerTimeout'],
      ifSlow: 'Raise guard.reviewerTimeout, or name a faster reviewer.',
      cwd: copy.folder,
      env: {
        ...Object.fromEntries(
          Object.keys(env).flatMap((name) => (OF_THE_WORKER.test(name) ? [[name, undefined]] : [])),
        ),
        ...withoutGitState(env),
        GIT_CEILING_DIRECTORIES: dirname(copy.folder),
        PWD: copy.folder,
        [REVIEW_VARIABLE]: '1',
      },
    };
    if ('command' in reviewer) return askCommand(deps, reviewer.command, question);
    if (reviewer.name === BUILTIN) return askBuiltin(deps, reviewer, copy, question, used);
    return askHost(deps, reviewer, { ...copy, changed }, question, used);
  });
}

async function askCommand(deps: LoopDeps, command: string, question: Question): Promise<string> {
  const result = await ask(deps, (options) => runShell(command, options), question);
  if (result.exitCode === 0) return result.stdout;
  const said = redactor(deps.workspace)(result.output).trim().split('\n').at(-1) ?? '';
  return fail('no-answer', `It ${verdictOf({ ...result, passed: false })}. ${oneLine(said, 200)}`);
}

/** It starts in the project, whose settings name the models. Its tools see only the copy. */
async function askBuiltin(deps: LoopDeps, client: Client, { folder }: Copy, question: Question, used: Used) {
  const model = modelOf(client);
  const flags = [`--review=${folder}`, ...(model ? [`--model=${model}`] : [])];
  const { text, tokens, problem } = await askOwnModel(deps, flags, REVIEW_REPLY, {
    ...question,
    cwd: deps.workspace.root,
  });
  used.tokens = tokens;
  return problem === null ? text : fail('no-answer', problem);
}

async function askHost(
  deps: LoopDeps,
  client: Client,
  copy: Copy & { changed: string[] },
  question: Question,
  used: Used,
) {
  const { workspace } = deps;
  const [program] = programOf(client.name, workspace.system) ?? [];
  const host = (await workspace.system.hosts())[client.name];
  if (!program || !host) {
    return fail('no-answer', `${client.name} is not on the PATH.`, { fix: 'Name another reviewer with --reviewer.' });
  }
  const stop = new AbortController();
  const signal = deps.signal ? AbortSignal.any([deps.signal, stop.signal]) : stop.signal;
  const env = { ...workspace.system.env, ...question.env };
  const job = { ...copy, workspace, program, env, signal, args: client.args, model: modelOf(client) };
  const run = await host.reviewer(job, (soFar) => {
    Object.assign(used, { tokens: soFar.tokens, cost: soFar.cost });
    if (soFar.futile) stop.abort();
  });
  const result = await ask({ ...deps, signal }, (options) => runProgram(program, run.args, options), {
    ...question,
    env: { ...question.env, ...run.env },
    onOutput: run.onOutput,
  });
  return run.answer(result);
}
