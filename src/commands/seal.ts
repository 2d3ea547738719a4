// Drafts and completes a seal: the frozen copy of the plan and the settings against which a loop is checked.

import { watchedFiles } from '../checks/inspect.ts';
import { ruleChecks, untrustedCommands } from '../checks/rule-checks.ts';
import { loadConfig } from '../config/config.ts';
import type { Settings } from '../config/schema.ts';
import { untrustedWarning } from '../config/trust.ts';
import { attempt, type Diagnostic, Failure, fail, isError } from '../diagnostics/diagnostic.ts';
import { keepDraftMarks } from '../loop/draft.ts';
import { readLoop } from '../loop/journal.ts';
import { readChannels } from '../loop/notify.ts';
import { earlierDecisions } from '../loop/own-decisions.ts';
import { usersPartOf } from '../loop/reopening.ts';
import { readSeal } from '../loop/runs.ts';
import type { Loop } from '../loop/state.ts';
import { readStateFileLoop } from '../loop/state-file.ts';
import { readDecisions } from '../plan/decisions.ts';
import { archiveGoal, goalFingerprint, goalText, isReplaceable, markReplaceable } from '../plan/goal.ts';
import { parseGoal } from '../plan/parse.ts';
import {
  type Plan,
  type PlanFiles,
  parsePlan,
  planFile,
  planTrustRequests,
  readPlanFiles,
  testNamesOf,
  untrustedPlanLinks,
  withItems,
} from '../plan/plan.ts';
import { goalTemplate, setUpPlanMem } from '../plan/planmem.ts';
import { proofCommands, type Seal } from '../plan/seal.ts';
import { namedLists } from '../plan/specs/named-lists.ts';
import { readSpec, taskFilesOf } from '../plan/specs/spec.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { writeFile } from '../workspace/write.ts';
import type { Input } from './command.ts';
import { requireTrust } from './trust.ts';

/** Whether a person wrote or edited this goal, and it is not reached. An edit by a loop's agent does not count. */
export function isAuthored(workspace: Workspace, goal: string, last: Loop | undefined): boolean {
  const fingerprint = goalFingerprint(goal);
  if (fingerprint === null || isReplaceable(goal)) return false;
  return last?.goal !== fingerprint || (last.state !== 'done' && readSeal(workspace, last).authoredGoal);
}

export const goalFromPrompt = (prompt: string): string => markReplaceable(goalText(prompt), 'prompt');

/** Makes `next` the project's goal. Returns where the old one went, if it said anything. */
export function installGoal(workspace: Workspace, old: string, next: string): string | undefined {
  const worthKeeping = old !== next && old.trim() !== '' && old !== goalTemplate('');
  const archived = worthKeeping ? archiveGoal(workspace, parseGoal(old, PROJECT_FILES.goal).summary) : undefined;
  if (old !== next) writeFile(planFile(workspace, 'goal'), next);
  setUpPlanMem(workspace, next);
  return archived;
}

/** Without a plan, it is the draft of a new loop, whose plan is made from its files. */
export type Draft = Omit<Seal, 'plan' | 'settings' | 'watched'> & { plan?: Plan };

function throwErrors(diagnostics: Diagnostic[]): void {
  if (diagnostics.some(isError)) throw new Failure(diagnostics.filter(isError));
}

/** The plan's files as they are on disk. Throws if one cannot be read. */
export async function currentPlanFiles(caller: Caller, input: Input): Promise<PlanFiles> {
  await requireTrust(caller, input, untrustedPlanLinks(caller.workspace));
  return requirePlanFiles(caller.workspace);
}

/** As `currentPlanFiles`, without asking for trust. */
export function requirePlanFiles(workspace: Workspace): PlanFiles {
  const problems: Diagnostic[] = [];
  const files = readPlanFiles(workspace, problems);
  throwErrors(problems);
  return files;
}

/** A loop's seal, redrafted from the plan and the spec as they are on disk. Its amendments and rules stay. */
export async function redraftSeal(caller: Caller, input: Input, loop: Loop, old: Draft): Promise<Draft> {
  const { workspace } = caller;
  const files = await currentPlanFiles(caller, input);
  const problems: Diagnostic[] = [];
  const spec = old.spec && { ...old.spec, ...readSpec(workspace, old.spec, problems) };
  const { summary, items, withdrawn } = keepDraftMarks(parsePlan(workspace, files, problems), old);
  const plan = {
    summary,
    items: [...items, ...(old.plan?.items.filter(({ amendment, rule }) => amendment || rule) ?? [])],
  };
  throwErrors(problems);
  if (spec?.tasks.length === 0) {
    fail('no-tasks', "The spec's tasks are gone.", {
      file: spec.tasksFile,
      fix: `Put them back, or run ${caller.commandName('cancel')}.`,
    });
  }
  return { ...old, files, plan, spec, withdrawn, authoredGoal: isAuthored(workspace, files.goal, loop) };
}

/**
 * Checks a draft, asks for the trust that it needs, and completes it. Writes nothing in the project.
 * With `pinned`, those settings stay in force, whatever the settings files say by now.
 */
export async function sealDraft(
  caller: Caller,
  input: Input,
  draft: Draft,
  pinned?: Settings,
): Promise<{ seal: Seal; diagnostics: Diagnostic[] }> {
  const { workspace } = caller;
  const given = { ...pinned, ...draft.flags };
  const problems: Diagnostic[] = [];
  const own = draft.plan ? withPolicy(workspace, draft.plan, problems) : parsePlan(workspace, draft.files, problems);
  const { untrusted, policyDiagnostics } = loadConfig(workspace, given);
  throwErrors([...problems, ...policyDiagnostics]);
  const channels = readChannels(workspace);
  await requireTrust(caller, input, [
    ...untrusted,
    ...channels.untrusted,
    ...planTrustRequests({ ...own, items: own.items.filter(({ rule }) => !rule) }),
  ]);

  const { settings, diagnostics } = loadConfig(workspace, given);
  const { plan, notes } = await withRules(caller, input, own, settings);
  // With `pinned`, the rules that were sealed stay, whatever has become of their files.
  if (!pinned) throwErrors(notes);
  const unread: Diagnostic[] = [];
  const lists = namedLists(workspace, usersPartOf(draft.task), draft.lists ?? [], unread).filter(
    ({ file }) => !taskFilesOf(draft.spec).includes(file),
  );
  const commands = proofCommands(plan, settings, draft.detected, draft.commands);
  if (commands.length === 0) refuseTestChecks(plan);
  const earlier = draft.plan ? draft.earlierDecisions : decisionsOfOthers(workspace, draft.prompt);
  return {
    seal: {
      ...draft,
      plan,
      settings,
      commands,
      lists,
      watched: watchedFiles(workspace, settings),
      earlierDecisions: earlier,
    },
    diagnostics: [...diagnostics, ...channels.diagnostics, ...unread, ...notes.filter((note) => !isError(note))],
  };
}

const OWN_RULE_FILE = /(^|\/)(SOLOBOT\.md$|\.solobot\/)/;

/** Adds the checks of the memory and rule files. Those that are sealed already stay, so that editing its file ends none. */
async function withRules(caller: Caller, input: Input, { summary, items }: Plan, settings: Settings) {
  const { workspace } = caller;
  const rules = ruleChecks(workspace, settings, 'all');
  // A command in a file that was written for another tool must not keep a loop from starting.
  const meant = rules.items.filter(({ file }) => input.flags.trust || OWN_RULE_FILE.test(file));
  await requireTrust(caller, input, untrustedCommands(workspace, meant));
  const waiting = untrustedCommands(workspace, rules.items).map(untrustedWarning);
  return { plan: { summary, items: withItems(items, rules.items) }, notes: [...rules.diagnostics, ...waiting] };
}

function refuseTestChecks({ items }: Plan): void {
  const item = items.find((each) => !each.drafted && testNamesOf(each).length > 0);
  if (!item) return;
  fail('no-test-command', 'A `test:` check needs a command that runs the tests, and this loop has none.', {
    ...(item.file && { file: item.file, line: item.line }),
    fix: 'Give one with --verify.',
  });
}

/** The policy is not the user's to seal, so it is read afresh. */
function withPolicy(workspace: Workspace, { summary, items }: Plan, problems: Diagnostic[]): Plan {
  const policy = parsePlan(workspace, { goal: '', invariants: '' }, problems).items;
  return { summary, items: [...policy, ...items.filter((item) => !item.policy || item.rule)] };
}

/** Undefined if the log cannot be read, which the start reports. Decisions are then told apart by their time. */
function decisionsOfOthers(workspace: Workspace, prompt: string): string[] | undefined {
  const reportedByStart: Diagnostic[] = [];
  const last = readLoop(workspace);
  const adopted = attempt(reportedByStart, () => readStateFileLoop(workspace, last))?.prompt === prompt;
  return attempt(reportedByStart, () => earlierDecisions(workspace, readDecisions(workspace), last, adopted));
}
