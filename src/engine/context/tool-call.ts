import { refuseEdit } from '../../checks/edit.ts';
import { attempt } from '../../diagnostics/diagnostic.ts';
import { loopAtWork } from '../../loop/owner.ts';
import { refusedEditText, rulesFirstText } from '../../loop/prompts.ts';
import { readSeal } from '../../loop/runs.ts';
import { pathRules } from '../../memory/delivery.ts';
import { constraintsOf } from '../../plan/plan.ts';
import type { Caller } from '../../workspace/caller.ts';
import { projectPath, resolveLinks, within } from '../../workspace/paths.ts';
import { normalizeText, readText } from '../../workspace/read.ts';
import { readContext, updateContext } from '../context.ts';
import type { Edit, Reply, Touch } from '../events.ts';
import { memoryFor, noticeOf } from '../memory.ts';

/** Refuses an edit that would break the sealed plan. */
export async function guardEdits(caller: Caller, edits: Edit[]): Promise<Reply | undefined> {
  const { workspace } = caller;
  const loop = edits.length > 0 ? loopAtWork(caller) : undefined;
  if (!loop) return undefined;
  const { plan, spec } = readSeal(workspace, loop);
  const items = constraintsOf(plan);
  for (const edit of edits) {
    // What changes is the file behind any link.
    const path = within(workspace.root, resolveLinks(edit.path));
    if (path === undefined || path === spec?.tasksFile) continue;
    const finding = await refuseEdit(workspace, items, loop.baseline, { path, content: resultOf(edit) }, loop.findings);
    if (finding) return { deny: refusedEditText(finding) };
  }
  return undefined;
}

/** The file as it would be after the edit; undefined if it is not text. */
function resultOf(edit: Edit): string | undefined {
  if ('content' in edit) return edit.content;
  return attempt([], () =>
    edit.replacements.reduce((text, { before, after, all }) => {
      const [from, to] = [normalizeText(before), () => normalizeText(after)];
      return all && from ? text.replaceAll(from, to) : text.replace(from, to);
    }, readText(edit.path) ?? ''),
  );
}

/** The path rules that these files bring, each once per context. A first write waits for them. */
export function deliverRules(caller: Caller, agent: string | undefined, touches: Touch[]): Reply {
  const { workspace } = caller;
  const pathsOf = (some: Touch[]) => some.flatMap(({ path }) => projectPath(workspace, path) ?? []);
  const paths = pathsOf(touches);
  if (paths.length === 0) return {};
  const { settings, memory } = memoryFor(caller);
  const { sent, unread } = readContext(caller, agent);
  const { text, sources, leftOut, diagnostics } = pathRules(memory, settings, paths, new Set(sent));
  const ids = [...sources, ...leftOut].map(({ id }) => id);
  if (ids.length > 0) updateContext(caller, agent, { sent: [...sent, ...ids], unread: [...unread, ...ids] });

  // The calls of one reply were all made before the model read what the first of them brought.
  const read = new Set(sent.filter((id) => !unread.includes(id)));
  const written = pathsOf(touches.filter(({ access }) => access === 'write'));
  const early = settings['memory.rulesBeforeWrite'] && pathRules(memory, settings, written, read).sources.length > 0;
  const notice = noticeOf(workspace, diagnostics);
  return early ? { deny: rulesFirstText(text), notice } : { context: text, notice };
}
