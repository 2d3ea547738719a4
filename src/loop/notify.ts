import { basename } from 'node:path';
import { type Mask, redactor } from '../config/redact.ts';
import { maskText } from '../config/secrets.ts';
import { attempt, located } from '../diagnostics/diagnostic.ts';
import { clip, count, lines, oneLine, printable } from '../diagnostics/text.ts';
import { describeEvidence } from '../guard/evidence.ts';
import { writeLog } from '../workspace/log.ts';
import { displayPath } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readChannels } from './channels/channels.ts';
import { type Notice, send } from './channels/send.ts';
import { readSeal } from './runs.ts';
import type { Loop, Step } from './state.ts';

const UNREMARKABLE = ['checking', 'anchored', 'said', 'settled'];

/** Tells the log of a step, and the channels of a loop that has stopped by itself. Nothing here can fail the loop. */
export async function announce(workspace: Workspace, before: Loop | undefined, step: Step): Promise<void> {
  const { event, loop } = step;
  if (UNREMARKABLE.includes(event.type) || (event.type === 'spent' && before?.state === loop.state)) return;
  const mask = redactor(workspace);
  writeLog(workspace, mask(entryOf(step)));
  if (before?.state !== 'running' || loop.state === 'running' || loop.state === 'cancelled' || loop.reason === 'user')
    return;

  // A notice leaves the machine, so even a short `password=…` is masked.
  const safe: Mask = (text) => maskText(mask(printable(text)));
  const { active } = readChannels(workspace);
  const notice = active.length > 0 && attempt([], () => noticeOf(workspace, loop, safe));
  if (!notice) return;
  const sendTo = async (channel: (typeof active)[number]) => {
    const failure = await send(workspace, channel, notice).catch(
      (thrown: Error) => (thrown.cause as Error | undefined)?.message || thrown.message,
    );
    writeLog(
      workspace,
      `notice to ${displayPath(workspace, channel.file)}: ${failure ? `FAILED, ${safe(failure)}` : 'sent'}`,
    );
  };
  await Promise.all(active.map(sendTo));
}

const labelOf = ({ state, reason }: Loop) => (reason ? `${state} (${reason})` : state);

function entryOf({ event, loop }: Step): string {
  return lines(
    `run ${loop.run}, iteration ${loop.iteration}: ${event.type}; ${labelOf(loop)}`,
    loop.detail,
    'failure' in event && event.failure && `the agent failed: ${event.failure}`,
    ...('evidence' in event ? event.evidence.map((result) => `${result.command}: ${describeEvidence(result)}`) : []),
    ...(event.type === 'iteration'
      ? loop.findings.slice(0, 10).map((found) => `${found.severity}: ${located(found)}`)
      : []),
  );
}

function noticeOf(workspace: Workspace, loop: Loop, safe: Mask): Notice {
  const { state, reason, verified, iteration, maxIterations } = loop;
  const { plan, prompt } = readSeal(workspace, loop);
  const [goal, detail] = [oneLine(safe(plan.summary || prompt), 300), loop.detail && clip(safe(loop.detail), 2000)];
  const text = lines(
    `SoloBot in ${printable(basename(workspace.root))}: ${labelOf(loop)} after ${count(iteration, 'iteration')}.`,
    `Goal: ${goal}`,
    detail,
  );
  return { text, project: workspace.root, goal, state, reason, detail, verified, iteration, maxIterations };
}
