import { newSessionId } from '../../agent/history/sessions.ts';
import type { Command } from '../../commands/command.ts';
import { COMMANDS } from '../../commands/table.ts';
import { loadConfig } from '../../config/config.ts';
import { table } from '../../diagnostics/table.ts';
import { lines, paragraphs } from '../../diagnostics/text.ts';
import { runTyped } from '../../hosts/shared/commands.ts';
import { readLoop } from '../../loop/journal.ts';
import { activeLoop } from '../../loop/owner.ts';
import { logFailure } from '../../workspace/log.ts';
import { commandName, type Desk } from './desk.ts';
import { chooseModel } from './models.ts';
import { pickPrompt } from './rewind.ts';
import { isRemoved, pickSession } from './sessions.ts';

export interface Slash {
  name: string;
  summary: string;
  /** Also while the agent works. */
  anytime?: boolean;
  /** `signal` is that of the command's own job, and never fires for one that runs beside the agent. */
  run(desk: Desk, typed: string, signal: AbortSignal): unknown;
}

/** The engine's commands that take neither the files nor the agent from under a running turn. */
const ANYTIME = [
  'status',
  'stats',
  'pause',
  'cancel',
  'amend',
  'say',
  'log',
  'show-log',
  'todo',
  'report',
  'diff',
  'checkpoints',
];

const KEYS = table([
  ['Enter', 'Send. While the agent works, it reads this before its next step'],
  ['Ctrl+J', 'A new line; so are Alt+Enter, and \\ before Enter'],
  ['↑ ↓', 'Earlier prompts'],
  ['Tab', 'Complete a command or a path'],
  ['Esc', 'Stop the agent, and pause its loop'],
  ['Ctrl+D', 'Exit; so does Ctrl+C, twice'],
]);

const OWN: Slash[] = [
  { name: 'help', summary: 'Show the commands and the keys', anytime: true, run: help },
  {
    name: 'model',
    summary: 'Choose a model, or add one',
    async run(desk, typed, signal) {
      const { agent } = desk;
      const name = typed || (await chooseModel(desk, agent.scene, signal, agent.model().name));
      if (!name) return;
      await reloadIfChanged(desk, signal);
      desk.agent.useModel(name);
      desk.view.transcript.say(`Using ${name}. To start with it next time: /config set defaultModel ${name}`);
    },
  },
  {
    name: 'sessions',
    summary: 'Go on with another session; or list, show, label, search, restore, rm',
    async run(desk, typed, signal) {
      if (!typed) return pickSession(desk);
      const wasStored = !isRemoved(desk);
      await runEngine(desk, 'sessions', typed, signal);
      if (!wasStored || !isRemoved(desk)) return;
      await startAfresh(desk);
      desk.view.transcript.say('That session is removed, and this is a new one.');
    },
  },
  { name: 'new', summary: 'Start a new session', run: startAfresh },
  {
    name: 'rewind',
    summary: "Go back to an earlier prompt; with a number, to a loop's checkpoint",
    run: (desk, typed, signal) =>
      typed && readLoop(desk.workspace) ? runEngine(desk, 'rewind', typed, signal) : pickPrompt(desk),
  },
  {
    name: 'compact',
    summary: 'Summarise the conversation, to free the context',
    async run({ session, jobs, view }, _, signal) {
      jobs.label('Summarising');
      if (!(await session.compact(signal))) view.transcript.say('There is nothing to summarise.');
    },
  },
  {
    name: 'clear',
    summary: 'Forget the conversation, and keep the session and its tasks',
    run({ session: { history }, redraw }) {
      if (history.entries.length > 0) history.add({ type: 'rewound', to: 0 });
      redraw();
    },
  },
  { name: 'exit', summary: 'Leave', anytime: true, run: ({ quit }) => quit() },
];

function startAfresh(desk: Desk): Promise<void> {
  return desk.switchTo(newSessionId(desk.workspace, 'cli'));
}

const ofEngine = ({ name, summary }: Command): Slash => ({
  name: commandName(name).slice(1),
  summary,
  anytime: ANYTIME.includes(name),
  run: (desk, typed, signal) => runEngine(desk, name, typed, signal),
});

async function runEngine(desk: Desk, name: string, typed: string, signal: AbortSignal): Promise<void> {
  const { session, view, jobs } = desk;
  if (COMMANDS.find((each) => each.name === name)?.startsLoop) await session.prepare();
  const looping = logFailure(desk.workspace, 'read the loop', () => activeLoop(session.caller));
  // A pause by the loop's own session would mean that its agent is at rest, and what it still changes not its work.
  const as = looping && name === 'pause' ? undefined : session.caller.session;
  const { shown, prompt } = await runTyped({ ...session.caller, session: as, signal }, name, typed);
  if (shown) view.transcript.say(shown);
  desk.refresh();
  if (prompt) {
    jobs.label('Working');
    await session.loop(prompt, signal);
  } else if (looping && name === 'cancel' && !activeLoop(session.caller)) void jobs.stop();
  else if (name === 'config' || name === 'trust') await reloadIfChanged(desk, signal);
}

async function reloadIfChanged({ workspace, agent: { scene }, reload }: Desk, signal: AbortSignal): Promise<void> {
  const { settings, resources } = loadConfig(workspace).agent;
  if (JSON.stringify([settings, resources]) !== JSON.stringify([scene.settings, scene.resources])) await reload(signal);
}

const ofUser = ({ name, description, model, expand }: Desk['custom'][number]): Slash => ({
  name,
  summary: description,
  run: ({ session }, typed, signal) => session.ask(expand(typed), signal, model()),
});

/** Of two with one name the first counts, so that no project's file takes the place of a command of ours. */
export function slashCommands({ custom }: Desk): Slash[] {
  const all = [...OWN, ...COMMANDS.map(ofEngine), ...custom.map(ofUser)];
  return all.filter(({ name }, at) => all.findIndex((each) => each.name === name) === at);
}

/** `/solobot:NAME` is always the engine's command, as in every other host. */
export function findSlash(desk: Desk, name: string): Slash | undefined {
  const engine = COMMANDS.find((each) => `solobot:${each.name}` === name.toLowerCase());
  const named = (wanted: string) => slashCommands(desk).find((each) => each.name === wanted);
  return engine ? ofEngine(engine) : (named(name) ?? named(name.toLowerCase().replace(/^quit$/, 'exit')));
}

function help(desk: Desk): void {
  const all = slashCommands(desk);
  const isMain = ({ name }: Slash, at: number) =>
    at < OWN.length || ['solobot', 'status', 'pause', 'resume'].includes(name);
  const others = all.filter((each, at) => !isMain(each, at)).map(({ name }) => `/${name}`);
  desk.view.transcript.say(
    paragraphs(
      table(all.filter(isMain).map(({ name, summary }) => [`/${name}`, summary])),
      lines('Type / to see what these do:', others.join(' ')),
      KEYS,
    ),
  );
}
