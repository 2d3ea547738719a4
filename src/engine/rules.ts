// Holds a conversation to the checks of the memory and rule files, from a prompt to the agent's stop.

import { fromZ, userGit } from '../checkpoints/git.ts';
import { addToBaseline, capture, changedPaths } from '../checks/capture.ts';
import type { Finding } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { checkChanges, endChecksOf } from '../checks/kinds.ts';
import { ruleChecks } from '../checks/rule-checks.ts';
import { ruleChecksIn } from '../checks/stored-rules.ts';
import { loadConfig } from '../config/config.ts';
import { isError } from '../diagnostics/diagnostic.ts';
import { lines } from '../diagnostics/text.ts';
import { activeLoop } from '../loop/owner.ts';
import { nestedFiles } from '../memory/memory.ts';
import type { Item } from '../plan/parse.ts';
import { withItems } from '../plan/plan.ts';
import { runRuleCommands } from '../proof/rule-commands.ts';
import type { Caller } from '../workspace/caller.ts';
import { isRepository, type Workspace } from '../workspace/workspace.ts';
import type { Reply } from './events.ts';
import { brokenNotice, droppedNotice, repairText, warningsNotice } from './rule-texts.ts';
import { beginTurn, forgetTurn, readTurn, saveTurn, settleAsked, type Turn, writtenInTurn } from './turn.ts';

/** `checkpoint` spares the later handlers a snapshot of their own. */
type Answer = Reply & { checkpoint?: string };

/** At a prompt. All that has changed until now is the user's. */
export async function startTurn(caller: Caller): Promise<Answer | undefined> {
  const { workspace } = caller;
  const items = activeLoop(caller) ? [] : ruleChecks(workspace, loadConfig(workspace).settings, []).items;
  if (items.length === 0) return void forgetTurn(caller);
  return { checkpoint: (await beginTurn(caller, items)).baseline?.tree };
}

/** At a stop outside a loop. The agent is sent back once, and after that the user is told. */
export async function checkTurn(caller: Caller, hasFailed: boolean): Promise<Answer | undefined> {
  const { workspace } = caller;
  const begun = readTurn(caller);
  if (!begun) return undefined;
  if (activeLoop(caller)) return void forgetTurn(caller);
  for (const { agent } of begun.asked) await settleAsked(caller, agent);
  const turn = begun.asked.length > 0 ? readTurn(caller) : begun;
  // Forgotten first, so that no error below can hold up every later stop.
  forgetTurn(caller);
  if (!turn?.baseline) return undefined;
  const written = writtenInTurn(caller);
  // The agent only read, so whatever has changed is someone else's.
  if (written.length === 0) return { checkpoint: turn.baseline.tree };
  const { capture: current } = await capture(workspace, turn, turn.baseline);
  const { allowed } = turn;
  if (!allowed?.paths.length && current.tree === turn.baseline.tree && current.prints === turn.baseline.prints)
    return { checkpoint: current.tree };

  const own = written === 'any' ? turn.baseline : await withoutOthersEdits(workspace, written, turn.baseline, current);
  const baseline = await withoutCheckouts(workspace, turn, own, current);
  // An allowed change breaks nothing, but is part of the work: it calls for a `require` or a `run`, and can meet a `require`.
  const start = allowed ? await addToBaseline(workspace, baseline, allowed.before, allowed.paths) : baseline;
  const changed = await changedPaths(workspace, start, current);
  const { settings } = loadConfig(workspace);
  const onDisk = ruleChecks(workspace, settings, changed).items;
  // A nested file may have been edited before any call named its folder.
  const earlier = nestedFiles(changed).length > 0 ? (await ruleChecksIn(workspace, settings, baseline.tree)).items : [];
  const items = withItems(withItems(turn.items, earlier), onDisk);

  const broken = [
    ...(await checkChanges(workspace, items, baseline, current)),
    ...(await checkChanges(workspace, endChecksOf(items), start, current, { atEnd: true })),
  ];
  const commands = await runRuleCommands(caller, settings, items, changed);
  const findings: Finding[] = [...broken, ...commands.findings];
  const errors = findings.filter(isError);
  if (errors.length > 0 && turn.findings.length === 0 && !hasFailed && !caller.signal?.aborted) {
    const next = commands.ran ? await withCommandWrites(workspace, items, baseline, current) : baseline;
    saveTurn(caller, { ...turn, items, baseline: next, findings: errors });
    return { continue: repairText(errors) };
  }
  const notice = lines(
    brokenNotice(errors),
    warningsNotice(findings.filter((finding) => !isError(finding))),
    droppedNotice(droppedRules(workspace, items, changed)),
  );
  return { notice, checkpoint: commands.ran ? undefined : current.tree };
}

/** The baseline with the changes that none of the agent's calls can have made. */
async function withoutOthersEdits(workspace: Workspace, written: string[], baseline: Capture, current: Capture) {
  // A file system may ignore the case in which the agent spelled a name.
  const named = new Set(written.map((path) => path.toLowerCase()));
  const others = (await changedPaths(workspace, baseline, current)).filter((path) => !named.has(path.toLowerCase()));
  return others.length > 0 ? addToBaseline(workspace, baseline, current, others) : baseline;
}

/** The baseline with the files that only a checkout, a merge or a pull has changed. */
async function withoutCheckouts(workspace: Workspace, { head, began }: Turn, baseline: Capture, current: Capture) {
  if (!head || !isRepository(workspace.root)) return baseline;
  // The agent may have left the repository with no HEAD.
  const paths = async (...args: string[]) =>
    fromZ(
      await userGit(workspace, [...args, '--name-only', '--relative', '--no-renames', '-z', '--'], { allow: [128] }),
    );
  // A merge that has stopped at a conflict has changed files, and has not moved HEAD.
  const [moved, merging] = await Promise.all([paths('diff', head, 'HEAD'), paths('diff', 'HEAD...MERGE_HEAD')]);
  if (moved.length === 0) return merging.length > 0 ? addToBaseline(workspace, baseline, current, merging) : baseline;
  const own = new Set([
    ...(await paths('diff', 'HEAD')),
    ...(await paths('log', '--format=', `--since=@${began}`, `${head}..HEAD`)),
  ]);
  return addToBaseline(workspace, baseline, current, [...merging, ...moved.filter((path) => !own.has(path))]);
}

/** What our own commands wrote must not be held against the agent at its next stop. */
async function withCommandWrites(workspace: Workspace, items: Item[], baseline: Capture, before: Capture) {
  const { capture: after } = await capture(workspace, { items }, baseline);
  const agents = new Set(await changedPaths(workspace, baseline, before));
  const written = (await changedPaths(workspace, before, after)).filter((path) => !agents.has(path));
  return addToBaseline(workspace, baseline, after, written);
}

/** The rules that this turn took out of their files. They held for it, and will not hold for the next. */
function droppedRules(workspace: Workspace, items: Item[], changed: string[]): Item[] {
  const edited = items.filter(({ file }) => changed.includes(file));
  const left = ruleChecks(
    workspace,
    loadConfig(workspace).settings,
    edited.map(({ file }) => file),
  ).items;
  const sources = new Set(left.flatMap(({ checks, paths }) => checks.map(({ source }) => `${source}\0${paths}`)));
  return edited.filter(({ checks, paths }) => checks.some(({ source }) => !sources.has(`${source}\0${paths}`)));
}
