import { loadConfig } from '../config/config.ts';
import { modelNames } from '../config/model-entries.ts';
import { BUILTIN } from '../config/schema.ts';
import { untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, diagnose, Failure, formatDiagnostics, isError, located } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { RUN_VARIABLE } from '../loop/owner.ts';
import { agentPrompt } from '../memory/default-agent.ts';
import type { Caller } from '../workspace/caller.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { addContext, brief, compactNow, type Ending, openVoice, type Stage, work } from './conversation.ts';
import { checkpointOnce, settleCheckpoint } from './history/rewind.ts';
import { claimSession, historyOf } from './history/sessions.ts';
import { type Asker, connect } from './models/ask.ts';
import { findModel } from './models/catalog.ts';
import type { Scene, Screen } from './scene.ts';
import { loadKits } from './tools/kits.ts';
import { leaveGiver } from './tools/leave.ts';

export interface Options {
  model?: string;
  /** Rules as in `permission.allow`. */
  allow: string[];
  /** Shell lines that are allowed exactly as written. */
  commands?: string[];
  /** Ends the wait for servers that are slow to start. */
  signal: AbortSignal;
  /** How this interface names the engine's commands, and asks its questions. */
  frontEnd: Pick<Caller, 'commandName' | 'confirm' | 'progress' | 'invoke'>;
}

export type Agent = Awaited<ReturnType<typeof openAgent>>;
export type Session = ReturnType<Agent['open']>;

/** The settings and resources in force. What is wrong with them, or waits for trust, is reported. Throws on a broken policy. */
export function sceneOf(workspace: Workspace, screen: Pick<Screen, 'show'>): Scene {
  const config = loadConfig(workspace);
  if (config.policyDiagnostics.some(isError)) throw new Failure(config.policyDiagnostics);
  const { settings, resources, untrusted } = config.agent;
  // The engine tells of a file that cannot be read when a conversation starts, and with no model none does.
  const unread = modelNames(resources).length === 0 ? config.diagnostics.filter(isError) : [];
  const diagnostics = [...unread, ...config.agent.diagnostics];
  const report = (diagnostic: Diagnostic) =>
    screen.show({ type: 'notice', text: formatDiagnostics(withDisplayPaths(workspace, [diagnostic])) });
  [...diagnostics.filter(({ severity }) => severity !== 'info'), ...untrusted.map(untrustedWarning)].forEach(report);
  return { workspace, settings, resources, report };
}

/** Starts the agent's servers and tools. Throws if no model can be used. */
export async function openAgent(scene: Scene, screen: Screen, options: Options) {
  const { workspace } = scene;
  const askers = new Map<string, Asker>();
  let chosen = findModel(scene, options.model).name;
  const asker = (name = chosen) => {
    const known = askers.get(name) ?? connect(scene, findModel(scene, name));
    askers.set(name, known);
    return known;
  };
  const leave = leaveGiver(scene, screen, options.allow, options.commands);
  const kits = await loadKits(scene, options.signal);
  return {
    scene,
    model: () => asker().model,
    /** Throws if that model cannot be used. */
    useModel(name: string) {
      chosen = asker(name).model.name;
    },
    open(id: string) {
      const session = { id, host: BUILTIN, pid: process.pid, model: () => chosen };
      const caller = { ...options.frontEnd, workspace, session };
      return openSession({ scene, screen, caller, kits, leave, asker }, id);
    },
    async close() {
      await Promise.allSettled(kits.map((kit) => kit.close?.()));
    },
  };
}

function openSession(shared: Omit<Stage, 'historyOf' | 'beforeChange'>, id: string) {
  const { workspace } = shared.scene;
  const stage: Stage = {
    ...shared,
    historyOf: (agent) => historyOf(workspace, id, agent),
    beforeChange: () => checkpointOnce(workspace, id, voice.history),
  };
  const voice = openVoice(stage, { system: agentPrompt(workspace), tools: stage.kits.flatMap((kit) => kit.tools) });
  const release = claimSession(workspace, id);
  const typed: string[] = [];
  let briefed = false;

  async function prepare(): Promise<void> {
    if (!briefed || voice.history.entries.at(-1)?.type === 'rewound') await brief(voice);
    briefed = true;
  }

  async function listen(): Promise<void> {
    for (const text of typed.splice(0)) {
      addContext(voice, (await voice.tell({ type: 'prompt', text })).context);
      // A runner's prompt is the memory and the anchor, which no summary may replace.
      voice.history.add({ type: workspace.system.env[RUN_VARIABLE] ? 'continue' : 'user', text });
    }
  }

  /** Works until the engine lets it stop. A stop by the user or a fault pauses the session's loop, and is thrown. */
  async function carryOn(signal: AbortSignal, model?: string): Promise<Ending> {
    try {
      for (;;) {
        const ending = await work({ ...voice, model }, signal, listen);
        const reply = await voice.tell({ type: 'stop', message: ending.message }, signal);
        if (reply.continue) voice.history.add({ type: 'continue', text: paragraphs(reply.context, reply.continue) });
        else if (typed.length === 0) return ending;
      }
    } catch (thrown) {
      await voice.tell({ type: 'end', error: signal.aborted ? undefined : diagnose(thrown).map(located).join(' ') });
      throw thrown;
    } finally {
      await settleCheckpoint(workspace, id, voice.history);
    }
  }

  return {
    id,
    caller: stage.caller,
    history: voice.history,
    /** Call this before a command that may start a loop, so that the engine knows what the context holds. */
    prepare,
    /** Answers the user, with another model than the one in use if one is named. */
    async ask(text: string, signal: AbortSignal, model?: string): Promise<Ending> {
      typed.push(text);
      await prepare();
      return carryOn(signal, model);
    },
    /** Works on the prompt of a command that has set a loop going. */
    loop(prompt: string, signal: AbortSignal): Promise<Ending> {
      voice.history.add({ type: 'continue', text: prompt });
      return carryOn(signal);
    },
    /** What the user types while the agent works reaches the model before its next reply. */
    steer: (text: string) => void typed.push(text),
    /** Withdraws what was typed and has not reached the model. */
    takeBack: () => typed.splice(0),
    compact: (signal: AbortSignal) => compactNow(voice, signal),
    async close() {
      await voice.tell({ type: 'end' });
      release();
    },
  };
}
