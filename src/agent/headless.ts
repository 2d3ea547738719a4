import type { Outcome } from '../commands/command.ts';
import { located } from '../diagnostics/diagnostic.ts';
import { oneLine } from '../diagnostics/text.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Options, openAgent, sceneOf } from './agent.ts';
import { expandCommand } from './folders/commands.ts';
import { ModelFailure } from './models/failure.ts';
import type { Happening, Screen } from './scene.ts';

export interface Request extends Options {
  prompt: string;
  sessionId: string;
  signal: AbortSignal;
  /** Progress, for a person. */
  say(text: string): void;
  /** All that happens, for a runner. */
  emit?(event: object): void;
}

function progressOf(happening: Happening): string | undefined {
  if (happening.type === 'notice') return happening.text;
  if (happening.type === 'call') return `> ${oneLine(`${happening.tool} ${happening.subject}`, 160)}`;
  if (happening.type !== 'result' || happening.outcome === 'done') return undefined;
  if (happening.outcome === 'failed') return `  ${oneLine(happening.text, 160)}`;
  return `  Refused, as nobody can be asked. To allow it, add --allow ${happening.tool}.`;
}

/** Answers one prompt with nobody to ask. Exits 1 if the model fails, the turns run out or it is stopped. */
export async function answerOnce(workspace: Workspace, request: Request): Promise<Outcome> {
  const { signal, emit } = request;
  const denied: string[] = [];
  let tokens = 0;
  const screen: Screen = {
    show(happening) {
      if (happening.type === 'reply') tokens += happening.tokens;
      if (happening.type === 'result' && happening.outcome === 'denied')
        denied.push(`${happening.tool} ${happening.subject}`);
      const progress = progressOf(happening);
      if (emit) emit(happening);
      else if (progress) request.say(progress);
    },
  };
  const scene = sceneOf(workspace, screen);
  const { prompt, model } = expandCommand(scene, request.prompt) ?? request;
  const agent = await openAgent(scene, screen, { ...request, model: request.model ?? model });
  // A server left running would keep this process alive.
  const session = await (async () => agent.open(request.sessionId))().catch(async (thrown) => {
    await agent.close();
    throw thrown;
  });
  const outcome = (text: string, exitCode: number) => ({
    data: { text, session: session.id, tokens, denied },
    text,
    exitCode,
  });
  try {
    signal.throwIfAborted();
    const { message, outOfTurns } = await session.ask(prompt, signal);
    emit?.({ type: 'finished', text: message });
    return outcome(emit ? '' : message, outOfTurns && !emit ? 1 : 0);
  } catch (thrown) {
    if (signal.aborted) return outcome('', 1);
    if (!(thrown instanceof ModelFailure)) throw thrown;
    const { diagnostics, status, kind, resetAt } = thrown;
    emit?.({ type: 'failed', text: diagnostics.map(located).join(' '), status, kind, resetAt });
    return { ...outcome('', 1), diagnostics };
  } finally {
    await session.close().finally(agent.close);
  }
}
