// Sends memory, notes and path rules to a conversation.

import { openStore } from '../checkpoints/store.ts';
import { ruleChecks } from '../checks/rule-checks.ts';
import { loadConfig } from '../config/config.ts';
import { maskSecrets } from '../config/redact.ts';
import { type Diagnostic, formatDiagnostics, isError } from '../diagnostics/diagnostic.ts';
import { paragraphs } from '../diagnostics/text.ts';
import { activeLoop } from '../loop/owner.ts';
import { MEMORY_CHANGED, rulesFirstText } from '../loop/prompts.ts';
import { readSeal } from '../loop/runs.ts';
import { alwaysOn, pathRules } from '../memory/delivery.ts';
import { loadMemory } from '../memory/memory.ts';
import { notesFor } from '../memory/notes/delivery.ts';
import type { Caller } from '../workspace/caller.ts';
import { projectPaths } from '../workspace/paths.ts';
import { digest } from '../workspace/read.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { logPrompt, readContext, updateContext } from './context.ts';
import type { Reply, Touch } from './events.ts';

export function noticeOf(workspace: Workspace, diagnostics: Diagnostic[]): string | undefined {
  const shown = withDisplayPaths(workspace, diagnostics).filter(({ severity }) => severity !== 'info');
  return shown.length > 0 ? `SoloBot:\n${formatDiagnostics(shown.slice(0, 8))}` : undefined;
}

/** The memory that this caller's host does not load by itself. */
function memoryFor({ workspace, session }: Caller) {
  const { settings, diagnostics } = loadConfig(workspace);
  return { settings, memory: loadMemory(workspace, settings, session?.host), errors: diagnostics.filter(isError) };
}

/** The always-on memory, unless this context holds it already. */
export function memoryIfNew(caller: Caller, agent?: string): Reply {
  const { settings, memory, errors } = memoryFor(caller);
  const { text, sources, diagnostics } = alwaysOn(memory, settings);
  const mistyped = ruleChecks(caller.workspace, settings, []).diagnostics;
  const notice = noticeOf(caller.workspace, [...errors, ...memory.diagnostics, ...diagnostics, ...mistyped]);
  // The agent adds to CODE.md as it goes, and need not be sent everything again for that.
  const hash = text || notice ? digest(sources.map(({ id, tier }) => (tier === 'code' ? tier : id)).join()) : null;
  const known = readContext(caller, agent).memory;
  if (hash === known) return {};
  updateContext(caller, agent, { memory: hash });
  return { context: paragraphs(known !== null && MEMORY_CHANGED, text), notice: agent ? undefined : notice };
}

/** The notes that matter to a prompt, each once per context, in the room that the always-on memory leaves. */
export async function notesIfNew(caller: Caller, agent: string | undefined, prompt: string): Promise<Reply> {
  const { settings, memory } = memoryFor(caller);
  const room = settings['memory.budget'] - alwaysOn(memory, settings).text.length;
  const { text, sources } = await notesFor(caller.workspace, {
    prompt,
    sent: new Set(readContext(caller, agent).sent),
    room,
  });
  updateContext(caller, agent, { sent: [...readContext(caller, agent).sent, ...sources.map(({ id }) => id)] });
  return { context: text };
}

/** All that an agent with no memory of the last iteration and no hooks needs: `prompt`, after the memory. */
export async function freshPrompt(
  caller: Caller,
  prompt: string,
  unsealedTask = '',
): Promise<{ text: string; notice?: string }> {
  const { workspace } = caller;
  // The agent starts in the project's root, and what it loads by itself depends on that.
  const system = { ...workspace.system, cwd: workspace.root };
  const { settings, memory } = memoryFor({ ...caller, workspace: { ...workspace, system } });
  const loop = activeLoop(caller);
  const changes = loop ? await openStore(workspace).changes(loop.baseline.tree, loop.tree) : [];
  const always = alwaysOn(memory, settings);
  const rules = pathRules(
    memory,
    settings,
    changes.map(({ path }) => path),
    new Set(),
  );

  const room = settings['memory.budget'] - always.text.length;
  const important = await notesFor(workspace, { prompt: '', sent: new Set(), room });
  const sent = new Set(important.sources.map(({ id }) => id));
  const task = loop ? readSeal(workspace, loop).prompt : unsealedTask;
  const relevant = await notesFor(workspace, { prompt: task, sent, room: room - important.text.length });

  const text = maskSecrets(workspace, paragraphs(always.text, rules.text, important.text, relevant.text, prompt));
  logPrompt(caller, text);
  return {
    text,
    notice: noticeOf(
      workspace,
      [memory, always, rules].flatMap((part) => part.diagnostics),
    ),
  };
}

/** The path rules that these files bring, each once per context. A write is refused once if its rules are unread. */
export function deliverRules(caller: Caller, agent: string | undefined, touches: Touch[]): Reply {
  const { workspace } = caller;
  const pathsOf = (some: Touch[]) => some.flatMap(({ path }) => projectPaths(workspace, path));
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
  const mayBeTooEarly = settings['memory.rulesBeforeWrite'] && ids.length + unread.length > 0;
  const isTooEarly = mayBeTooEarly && pathRules(memory, settings, written, read).sources.length > 0;
  const notice = noticeOf(workspace, diagnostics);
  return isTooEarly ? { deny: rulesFirstText(text), notice } : { context: text, notice };
}
