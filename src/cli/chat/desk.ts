import { version } from '../../../package.json';
import { type Agent, openAgent, type Session, sceneOf } from '../../agent/agent.ts';
import { customCommands } from '../../agent/folders/commands.ts';
import { findModel, UNUSABLE_MODEL } from '../../agent/models/catalog.ts';
import type { Happening, Scene, Screen } from '../../agent/scene.ts';
import { tolerate } from '../../diagnostics/diagnostic.ts';
import { within } from '../../workspace/paths.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import { block, safeLine } from './blocks.ts';
import type { Dialogs } from './dialogs.ts';
import type { Jobs } from './jobs.ts';
import { askLeave } from './leave.ts';
import { chooseModel } from './models.ts';
import { statusLine, taskRows } from './status.ts';
import type { View } from './view.ts';

/** The terminal, before there is an agent in it. */
export interface Room {
  workspace: Workspace;
  view: View;
  dialogs: Dialogs;
  jobs: Jobs;
  quit(): void;
}

export interface Start {
  sessionId: string;
  model?: string;
  allow: string[];
}

/** The room with its agent and the session in use: what a command works on. */
export interface Desk extends Room {
  agent: Agent;
  session: Session;
  custom: ReturnType<typeof customCommands>;
  switchTo(sessionId: string): Promise<void>;
  /** Starts the agent anew, on the settings as they are now. */
  reload(signal: AbortSignal): Promise<void>;
  /** Shows the session from scratch. */
  redraw(): void;
  refresh(): void;
}

export const commandName = (name: string): string => (name === 'run' ? '/solobot' : `/${name}`);

export function greet({ workspace: { system }, view: { transcript, style } }: Room): void {
  const inHome = within(system.home, system.cwd);
  const place = safeLine(inHome === undefined ? system.cwd : `~/${inHome}`);
  const tips = 'Ask anything · /solobot <task> loops until it is proven done · /help';
  transcript.add(
    block(() => [
      '',
      `  ${style.accent(style.bold('SoloBot'))} ${style.dim(version)}  ${place}`,
      `  ${style.dim(tips)}`,
    ]),
  );
}

/** Undefined if there is no model, and the user adds none. */
export async function openDesk(room: Room, start: Start, signal: AbortSignal): Promise<Desk | undefined> {
  const { workspace, view, dialogs, jobs } = room;
  const { transcript } = view;
  let desk: Desk | undefined;
  const screen: Screen = {
    show(happening) {
      transcript.show(happening, desk?.agent.scene.settings);
      jobs.label(activityAfter(happening));
      if (happening.type !== 'text' && happening.type !== 'reasoning') desk?.refresh();
    },
    approve: (request) => askLeave(room, request),
  };
  const invoke = (name: string, args: string) => desk?.custom.find((each) => each.name === name)?.expand(args);
  const frontEnd = { commandName, invoke, confirm: dialogs.confirm, progress: jobs.label };
  async function equip(scene: Scene, model: string | undefined, id: string, signal: AbortSignal) {
    jobs.label('Starting');
    const agent = await openAgent(scene, screen, { model, allow: start.allow, frontEnd, signal });
    try {
      return { agent, custom: customCommands(scene), session: agent.open(id) };
    } catch (thrown) {
      await agent.close();
      throw thrown;
    }
  }

  let scene = sceneOf(workspace, screen);
  let { model } = start;
  if (!tolerate(UNUSABLE_MODEL, () => findModel(scene, model))) {
    model = await chooseModel(room, scene, signal, model);
    if (!model) return undefined;
    scene = { ...sceneOf(workspace, { show() {} }), report: scene.report };
  }
  const opened: Desk = {
    ...room,
    ...(await equip(scene, model, start.sessionId, signal)),
    async switchTo(id) {
      if (id === opened.session.id) return;
      const left = opened.session;
      opened.session = opened.agent.open(id);
      opened.redraw();
      await left.close();
    },
    async reload(stop) {
      const next = sceneOf(workspace, screen);
      const { agent, session } = opened;
      const kept = tolerate(UNUSABLE_MODEL, () => findModel(next, agent.model().name).name);
      Object.assign(opened, await equip(next, kept, session.id, stop));
      // With `sessions.record` off, no file hands the conversation over.
      const { history } = opened.session;
      for (const entry of session.history.entries.slice(history.entries.length)) history.add(entry);
      await session.close();
      await agent.close();
    },
    redraw() {
      transcript.clear();
      greet(room);
      transcript.replay(opened.session.history.entries);
    },
    refresh() {
      const { agent, session } = opened;
      view.set({ status: statusLine(session, agent.model()), tasks: taskRows(session, view.style) });
    },
  };
  desk = opened;
  return opened;
}

function activityAfter(happening: Happening): string {
  const doing =
    happening.type === 'call'
      ? `${happening.tool} ${happening.subject}`
      : happening.type === 'reasoning'
        ? 'Thinking'
        : 'Working';
  return happening.agent ? `${happening.agent} › ${doing}` : doing;
}
