// Stops a tool call that would break a check: of the sealed plan in a loop, and of the memory and rule files elsewhere.

import { join } from 'node:path';
import { refuseCommand, refuseEdit, refuseWrites } from '../checks/edit.ts';
import type { Finding } from '../checks/finding.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { ruleChecks } from '../checks/rule-checks.ts';
import { loadConfig } from '../config/config.ts';
import { activeLoop } from '../loop/owner.ts';
import { refusedEditText } from '../loop/prompts.ts';
import { readSeal } from '../loop/runs.ts';
import type { Item } from '../plan/parse.ts';
import { constraintsOf } from '../plan/plan.ts';
import { taskFilesOf } from '../plan/specs/spec.ts';
import { commandsIn } from '../process/shell-line.ts';
import type { Caller } from '../workspace/caller.ts';
import { logFailure } from '../workspace/log.ts';
import { resolveLinks, within } from '../workspace/paths.ts';
import { normalizeText, readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Edit, HostEvent, Reply } from './events.ts';
import { questionText, refusedCallText } from './rule-texts.ts';
import { noteAsked, noteCall, turnWith } from './turn.ts';

type Call = HostEvent & { type: 'tool' };

interface Guard {
  items: Item[];
  baseline: Capture | null;
  /** What the agent has been told to repair. */
  findings: Finding[];
}

export async function guardCall(caller: Caller, call: Call): Promise<Reply | undefined> {
  const { workspace } = caller;
  const loop = activeLoop(caller);
  if (loop) {
    if (!call.shell && call.edits.length === 0 && !call.touches.some(isWrite)) return undefined;
    const seal = readSeal(workspace, loop);
    const guard = { ...loop, items: constraintsOf(seal.plan) };
    const finding = await findBreach(workspace, guard, call, (path) => taskFilesOf(seal.spec).includes(path));
    return finding && { deny: refusedEditText(finding) };
  }
  const named = pathsIn(workspace, [...call.touches, ...call.edits, ...foldersOf(workspace, call)]);
  const turn = await turnWith(caller, ruleChecks(workspace, loadConfig(workspace).settings, named).items);
  if (!turn) return undefined;
  const written = pathsIn(workspace, [...call.touches.filter(isWrite), ...call.edits]);
  if (turn.baseline) noteCall(caller, call.shell || call.touches.length + call.edits.length === 0 ? 'any' : written);
  const finding = await findBreach(workspace, turn, call);
  if (!finding) return undefined;
  if (!call.canAsk) return { deny: refusedCallText(finding) };
  await noteAsked(caller, written, call.agent);
  return { ask: questionText(finding) };
}

const isWrite = ({ access }: Call['touches'][number]) => access === 'write';

/** A path in each folder that a shell line runs in, since the rules of that folder hold for it. */
function foldersOf({ system: { home } }: Workspace, { shell }: Call): { path: string }[] {
  if (!shell) return [];
  const folders = commandsIn(shell.command, { cwd: shell.cwd, home }).flatMap(({ cwd }) => cwd || []);
  return [...new Set(folders)].map((folder) => ({ path: join(folder, 'x') }));
}

/** What changes is the file behind any link. */
const pathIn = ({ root }: Workspace, path: string) => within(root, resolveLinks(path));

const pathsIn = (workspace: Workspace, files: { path: string }[]): string[] =>
  files.flatMap(({ path }) => pathIn(workspace, path) ?? []);

async function findBreach(
  workspace: Workspace,
  { items, baseline, findings }: Guard,
  { edits, touches, shell }: Call,
  isExempt: (path: string) => boolean = () => false,
): Promise<Finding | undefined> {
  const forbidden = shell && refuseCommand(workspace, items, shell);
  if (forbidden) return forbidden;
  for (const edit of edits) {
    const path = pathIn(workspace, edit.path);
    if (path === undefined || isExempt(path)) continue;
    const content = contentAfter(workspace, edit);
    const finding = await refuseEdit(workspace, items, baseline ?? undefined, { path, content }, findings);
    if (finding) return finding;
  }
  const written = touches.filter(isWrite).filter((touch) => {
    const path = pathIn(workspace, touch.path);
    return !(path && isExempt(path)) && !edits.some((edit) => edit.path === touch.path);
  });
  return refuseWrites(
    workspace,
    items,
    written.map(({ path }) => path),
    findings,
  );
}

/** The file as it would be after the edit; undefined if it is not text. */
function contentAfter(workspace: Workspace, edit: Edit): string | undefined {
  if ('content' in edit) return edit.content;
  return logFailure(workspace, 'preview an edit', () =>
    edit.replacements.reduce((text, { before, after, all }) => {
      const [from, to] = [normalizeText(before), () => normalizeText(after)];
      return all && from ? text.replaceAll(from, to) : text.replace(from, to);
    }, readText(edit.path) ?? ''),
  );
}
