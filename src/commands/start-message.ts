import { untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, tolerate } from '../diagnostics/diagnostic.ts';
import { type Row, table } from '../diagnostics/table.ts';
import { code, count, duration, lines, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import { firstDecisions } from '../engine/loop.ts';
import { freshPrompt } from '../engine/memory.ts';
import { resultText } from '../loop/notices.ts';
import { anchorText, continuationText, handoverText, RECENT_DECISIONS } from '../loop/prompts.ts';
import type { Agent } from '../loop/state.ts';
import { capsText } from '../loop/usage.ts';
import type { Item } from '../plan/parse.ts';
import { advisoryOf, criteriaOf, needsTick } from '../plan/plan.ts';
import { lastingAmendments } from '../plan/planmem.ts';
import type { Seal } from '../plan/seal.ts';
import { readFullSpec, taskFilesOf } from '../plan/specs/spec.ts';
import { openTasks } from '../plan/specs/tasks.ts';
import { usesCmd } from '../process/shell.ts';
import type { ProofResult } from '../proof/commands.ts';
import { withheldFrom } from '../proof/run-command.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import { chooseAgent } from './agent-choice.ts';
import { banRows } from './bans.ts';
import type { Input, Outcome } from './command.ts';
import { reviewerText } from './reviewer-choice.ts';
import { openRequests } from './trust.ts';

/** The shell's exit code for a program that is not there. */
const NOT_FOUND = 127;

const checksOf = (items: Item[]): string[] =>
  items.flatMap((item) => item.checks.filter(({ kind }) => kind !== 'run').map(({ source }) => source));

export function startMessage(caller: Caller, seal: Seal, results: ProofResult[], agent: Agent | null): string {
  const { commandName, session } = caller;
  const { commands, settings } = seal;
  const proof = results.map((result) => {
    const sealed = commands.find(({ command }) => command === result.command);
    const origin = sealed?.origin === 'detected' ? ` (from ${sealed.about})` : '';
    const missing = result.exitCode === NOT_FOUND ? `: ${oneLine(result.output.split('\n').at(-1) ?? '', 120)}` : '';
    return `${code(result.command)}${origin} ${resultText(result, 'on the untouched tree')}${missing}`;
  });
  return lines(
    `SoloBot starts a loop of up to ${count(settings['loop.maxIterations'], 'iteration')}.`,
    table([
      ...planRows(caller, seal, [...proof, ...oldFailuresText(results)]),
      ...carriedRows(caller, seal),
      ...(session?.runner ? runnerRows(seal, agent) : []),
      ['Reviewer', reviewerText(caller, settings, agent)],
      ['To talk to it', session?.runner && `${commandName('say')} "text"`],
      ['To stop', `${commandName('pause')} or ${commandName('cancel')}`],
    ]),
  );
}

function oldFailuresText(results: ProofResult[]): string[] {
  const tests = results.flatMap(({ failing }) => failing).filter(({ wholeCommand }) => !wholeCommand);
  if (tests.length === 0) return [];
  if (tests.every(({ waived }) => waived)) return ['--allow-failing lets those tests go on failing.'];
  return ['The tests that fail must be mended too, unless --allow-failing names them.'];
}

function runnerRows({ settings }: Seal, agent: Agent | null): Row[] {
  const words = !agent ? ['not installed'] : 'command' in agent ? [agent.command] : [agent.name, ...agent.args];
  const unchecked = agent && 'name' in agent && agent.skipPermissions ? ', with no permission checks' : '';
  return [
    ['Agent', oneLine(words.join(' '), 200) + unchecked],
    ['Caps', [...capsText(settings), `${duration(settings['loop.iterationTimeout'])} for each iteration`].join(', ')],
  ];
}

/** The amendments and decisions from before this loop that apply to it. */
function carriedRows({ workspace, commandName }: Caller, seal: Seal): Row[] {
  const amendments = lastingAmendments(seal.plan).map(
    ({ text, file, line }) => `${oneLine(text, 300)} (${file}:${line})`,
  );
  const origin = `(added earlier with amend, for every loop; to drop one, delete it there and run ${commandName('amend')})`;
  const decisions = firstDecisions(workspace, seal).slice(-RECENT_DECISIONS);
  return [
    ['Amendments', amendments.length > 0 && [...amendments, origin]],
    ['Decisions', decisions.map(({ text }) => oneLine(text, 120))],
  ];
}

/** A test that skips itself without its key would pass in silence. */
function withheldText({ workspace }: Caller, { commands }: Seal): string | undefined {
  const names = withheldFrom(
    workspace,
    commands.map(({ command }) => command),
  );
  const [first] = names;
  if (!first) return undefined;
  const asking = usesCmd(workspace.system) ? `%${first}%` : `${first}=$${first}`;
  return `${names.join(', ')}: proof commands get no model's key. If a test needs one, put ${asking} in the command.`;
}

const watchedBoxes = ({ lists = [] }: Seal): string[] =>
  lists
    .filter(({ watched }) => watched)
    .map(
      ({ file, tasks }) =>
        `${openTasks(tasks, false).length || 'None yet'} open in ${file}; done needs every one ticked`,
    );

function planRows(caller: Caller, seal: Seal, proof: string[]): Row[] {
  const { plan, settings, prompt, spec } = seal;
  const toTick = criteriaOf(plan).filter(needsTick).length;
  const advisory = advisoryOf(plan).filter(({ inPrompt }) => !inPrompt).length;
  const kept = `(kept from ${PROJECT_FILES.goal}; --new-goal replaces it)`;
  return [
    ['Goal', lines(oneLine(plan.summary || prompt, 300), seal.authoredGoal && kept)],
    ['Task', plan.summary !== '' && plan.summary !== prompt && oneLine(prompt, 300)],
    [
      'Tasks',
      spec &&
        `${openTasks(spec.tasks, spec.withOptional).length} to do, of ${spec.tasks.length} in ${listUpTo(taskFilesOf(spec), 3)}`,
    ],
    ['Boxes', watchedBoxes(seal)],
    ['Proof', proof.length > 0 ? proof : "No command, so done will rest on the agent's word. Give one with --verify."],
    ['Withheld', withheldText(caller, seal)],
    ['Checks', checksOf(plan.items.filter(({ ban }) => !ban))],
    ...banRows(caller, seal),
    ['To tick', toTick > 0 && `${count(toTick, 'criterion', 'criteria')} with no command or test`],
    ['Advisory', advisory > 0 && `${count(advisory, 'bullet')} that nothing enforces`],
    [
      'Judge',
      Boolean(settings['guard.judge']) && `${settings['guard.judge']} is sent each iteration's diff, and may warn`,
    ],
    ['Promise', settings['loop.promise']],
  ];
}

/** `--dry-run`: the checks and the first prompt, less the results of the commands. Writes nothing and runs nothing. */
export async function preview(caller: Caller, input: Input, seal: Seal, notes: Diagnostic[]): Promise<Outcome> {
  const { workspace, session } = caller;
  const named = input.flags.agent ?? input.flags['agent-cmd'];
  const choose = () => chooseAgent(caller, input, seal.settings, null);
  const agent = named ? choose() : (tolerate(['no-agent'], choose) ?? null);
  const first = { iteration: 0, maxIterations: seal.settings['loop.maxIterations'], findings: [], spec: null };
  const decisions = firstDecisions(workspace, seal);
  const { text: prompt } = await freshPrompt(
    { ...caller, session: session && { ...session, host: agent && 'name' in agent ? agent.name : undefined } },
    paragraphs(
      handoverText(null),
      anchorText(seal, { plan: seal.plan, decisions }, []),
      continuationText(first, seal, [], seal.spec && readFullSpec(workspace, seal.spec)),
    ),
    seal.prompt,
  );
  return {
    data: { agent, prompt, commands: seal.commands.map(({ command }) => command), checks: checksOf(seal.plan.items) },
    text: paragraphs(previewMessage(caller, seal, agent), 'The first prompt:', prompt),
    diagnostics: [...notes, ...openRequests(workspace).map(untrustedWarning)],
  };
}

function previewMessage(caller: Caller, seal: Seal, agent: Agent | null): string {
  const proof = seal.commands.map(({ command }) => code(command));
  return lines(
    `SoloBot would start a loop of up to ${count(seal.settings['loop.maxIterations'], 'iteration')}.`,
    table([
      ...planRows(caller, seal, proof),
      ...carriedRows(caller, seal),
      ...runnerRows(seal, agent),
      ['Reviewer', reviewerText(caller, seal.settings, agent)],
    ]),
  );
}
