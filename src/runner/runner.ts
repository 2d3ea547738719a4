import { setTimeout as sleep } from 'node:timers/promises';
import { pause } from '../commands/control.ts';
import { maskSecrets, redactor } from '../config/redact.ts';
import type { Settings } from '../config/schema.ts';
import { isError } from '../diagnostics/diagnostic.ts';
import { count, duration, oneLine, paragraphs } from '../diagnostics/text.ts';
import { handle } from '../engine/handle.ts';
import { sendMessages } from '../engine/loop.ts';
import { maskByLine } from '../engine/masking.ts';
import { freshPrompt } from '../engine/memory.ts';
import { agentNamed } from '../hosts/hosts.ts';
import type { AgentError } from '../hosts/shared/headless.ts';
import { commitIteration } from '../loop/commit.ts';
import { latestResult } from '../loop/history.ts';
import { readJournal, readLoop, whileLoop } from '../loop/journal.ts';
import { runCommandsOnceMore } from '../loop/last-run.ts';
import { owns } from '../loop/owner.ts';
import { spend, stopAtCap, whileRunnerWaits } from '../loop/pause.ts';
import { type Handover, handoverOf, handoverText } from '../loop/prompts.ts';
import { readSeal } from '../loop/runs.ts';
import type { Agent, Loop } from '../loop/state.ts';
import { specNow } from '../loop/tasks.ts';
import { addUsage, capReached, timeCap, type Usage, usageText } from '../loop/usage.ts';
import { localStamp } from '../plan/decisions.ts';
import type { Seal } from '../plan/seal.ts';
import { openTasks } from '../plan/specs/tasks.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { delayMs, reasonToPause, type TimedError } from './retry.ts';
import { type Attempt, runAgent } from './run-agent.ts';

/** A loop's progress when an attempt begins. */
export interface Progress {
  /** `Iteration 3 of 50` */
  iteration: string;
  task: string;
  checks: string;
  /** With the elapsed time, as of the moment of the call. */
  usage(): string;
}

/** How the runner reaches the person at the terminal. */
export interface Watcher {
  notice(text: string): void;
  agentOutput(text: string): void;
  /** The agent is about to start. */
  begin(progress: Progress): void;
  /** The user has asked for a pause once this iteration is over. */
  wantsPause(): boolean;
}

type Run = ReturnType<typeof newRun>;

function newRun(caller: Caller, watcher: Watcher) {
  const now = () => caller.workspace.system.now().getTime();
  const said = new Set<string>();
  let counted = now();
  return {
    caller,
    watcher,
    now,
    /** Since the last attempt that ended well. */
    errors: [] as TimedError[],
    sayOnce(text: string | undefined) {
      if (text && !said.has(text)) watcher.notice(text);
      said.add(text ?? '');
    },
    /** Records what an attempt used, and the time since the last call. */
    async charge(used: Partial<Usage> = {}, handover?: Handover) {
      const seconds = Math.max(0, now() - counted) / 1000;
      counted = now();
      await spend(caller, { ...used, seconds }, handover);
    },
    /** The caller's loop, for as long as it runs. */
    running(): (Loop & { agent: Agent }) | undefined {
      const loop = caller.signal?.aborted ? undefined : readLoop(caller.workspace);
      return loop?.state === 'running' && owns(caller, loop) && loop.agent ? { ...loop, agent: loop.agent } : undefined;
    },
  };
}

/** Runs the caller's loop, with a fresh agent process for each iteration, until it no longer runs. */
export async function runLoop(caller: Caller, firstPrompt: string, watcher: Watcher): Promise<void> {
  const run = newRun(caller, watcher);
  let prompt: string | undefined = firstPrompt;
  try {
    while (prompt !== undefined) {
      const loop = run.running();
      if (!loop) break;
      const capped = capReached(loop.usage, readSeal(caller.workspace, loop).settings) && (await stopAtCap(caller));
      if (capped || watcher.wantsPause()) {
        watcher.notice(capped || (await pause.run(caller, { args: [], flags: {} })).text);
        if (capped) run.sayOnce(await runCommandsOnceMore(caller));
        break;
      }
      prompt = await iterate(run, loop, prompt);
      // Without a cap on time, the seconds of the check can wait for the next entry.
      if (!run.running() || timeCap(readSeal(caller.workspace, loop).settings) > 0) await run.charge();
    }
  } finally {
    run.sayOnce((await handle(caller, { type: 'end' })).notice);
  }
}

/** Makes one attempt at an iteration. Gives the next prompt, which is the same one if the attempt did not count. */
async function iterate(run: Run, loop: Loop & { agent: Agent }, prompt: string): Promise<string | undefined> {
  const { caller, watcher } = run;
  const { settings } = readSeal(caller.workspace, loop);
  const { turn, error, aborted } = await runAttempt(run, loop, prompt);
  const handover = aborted || error ? undefined : handoverOf(loop.iteration + 1, turn.message, turn.denied);
  await run.charge({ tokens: turn.tokens, cost: turn.cost }, handover);
  if (aborted) return undefined;
  run.errors = error ? [...run.errors, { ...error, at: run.now() }] : [];

  if (error && error.kind !== 'crash') {
    const reason = reasonToPause(run.errors, settings);
    if (reason) run.sayOnce((await handle(caller, { type: 'end', error: reason })).notice);
    else await wait(run, settings, error);
    return prompt;
  }
  const reply = await handle(caller, { type: 'stop', message: turn.message, failure: error?.text });
  if (reply.notice) watcher.notice(reply.notice);
  const ended = (readLoop(caller.workspace)?.iteration ?? 0) > loop.iteration;
  const committed = loop.commits && ended && (await commitIteration(caller.workspace, caller.signal));
  if (committed) watcher.notice(committed);
  if (error && 'name' in loop.agent) await wait(run, settings, error);
  return reply.continue;
}

/** A pause lets the agent finish its turn. A cancellation, or another loop, stops it at once. */
async function runAttempt(run: Run, loop: Loop & { agent: Agent }, prompt: string): Promise<Attempt> {
  const { caller, watcher } = run;
  const { workspace, session } = caller;
  const { agent, id } = loop;
  const seal = readSeal(workspace, loop);
  const host = 'name' in agent ? agent.name : undefined;
  const cutShort = (run.errors.at(-1)?.kind ?? 'crash') !== 'crash';
  const fresh = await freshPrompt(
    { ...caller, session: session && { ...session, host } },
    paragraphs(handoverText(loop.handover, cutShort), prompt, await sendMessages(caller, 'prompt')),
  );
  run.sayOnce(fresh.notice);
  run.sayOnce(uselessCapsWarning(agent, seal.settings));

  const began = run.now();
  let soFar: Partial<Usage> = {};
  const usage = () => usageText(addUsage(loop.usage, { ...soFar, seconds: (run.now() - began) / 1000 }), seal.settings);
  watcher.begin({ ...progressOf(workspace, loop, seal), usage });
  const timeoutMs = Math.min(seal.settings['loop.iterationTimeout'] * 1000, timeLeftMs(loop, seal.settings));
  const output = maskByLine(redactor(workspace), watcher.agentOutput);
  return whileLoop(
    workspace,
    (latest) => latest?.id === id && latest.state !== 'cancelled',
    caller.signal,
    (signal) =>
      runAgent(agent, {
        workspace,
        loopId: id,
        prompt: fresh.text,
        timeoutMs,
        signal,
        onProgress(text, turn) {
          soFar = turn;
          output.add(text);
        },
      }),
  ).finally(output.end);
}

const timeLeftMs = ({ usage }: Loop, settings: Settings): number =>
  Math.ceil(((timeCap(settings) || Number.POSITIVE_INFINITY) - usage.seconds) * 1000);

function uselessCapsWarning(agent: Agent, settings: Settings): string | undefined {
  const { title = 'an --agent-cmd', client } = 'name' in agent ? agentNamed(agent.name) : {};
  const idle = [
    settings['loop.defaultMaxTokens'] > 0 && !client && 'tokens',
    settings['loop.maxCost'] > 0 && !client?.reportsCost && 'cost',
  ].filter(Boolean);
  if (idle.length === 0) return undefined;
  return `Warning: ${title} reports no ${idle.join(' or ')}, so a cap on that does nothing.`;
}

/** Goes by the clock, since timers stop while a laptop sleeps. Any stop, pause or cap ends the wait. */
async function wait(run: Run, settings: Settings, { kind, text }: AgentError): Promise<void> {
  const loop = run.running();
  if (!loop) return;
  const delay = Math.min(delayMs(run.errors, settings, run.now()), timeLeftMs(loop, settings));
  const until = run.now() + delay;
  const cause = kind === 'limit' ? 'A usage limit was reached' : 'The agent failed';
  await whileRunnerWaits(run.caller, async () => {
    run.watcher.notice(`${cause}: ${text}\nWaiting ${duration(delay / 1000)}, until ${localStamp(new Date(until))}.`);
    while (run.now() < until && run.running() && !run.watcher.wantsPause()) await sleep(100);
  });
}

function progressOf(workspace: Workspace, loop: Loop, seal: Seal): Omit<Progress, 'usage'> {
  const open = seal.spec ? openTasks(specNow(workspace, seal.spec, loop).tasks, seal.spec.withOptional) : [];
  const next = open.find(({ key }) => !loop.spec?.parked.some((parked) => parked.key === key));
  const steps = seal.commands.length > 0 ? readJournal(workspace, loop.run) : [];
  const results = seal.commands.flatMap(({ command }) => latestResult(steps, command) ?? []);
  const old = results.some(({ stale }) => stale) ? ' before the latest changes' : '';
  const passed = `${results.filter((each) => each.passed).length} of ${count(seal.commands.length, 'command')} passed${old}`;
  const findings = count(loop.findings.filter(isError).length, 'finding');
  return {
    iteration: `Iteration ${loop.iteration + 1} of ${loop.maxIterations}`,
    task: oneLine(maskSecrets(workspace, next?.text ?? seal.prompt), 100),
    checks: steps.length > 0 ? `${passed}, ${findings}` : findings,
  };
}
