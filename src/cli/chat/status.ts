// What stands around the editor: the task list above it, and the status line below.
import type { Session } from '../../agent/agent.ts';
import { contextStart } from '../../agent/history/view.ts';
import type { Model } from '../../agent/models/catalog.ts';
import { tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { listFor } from '../../engine/sessions.ts';
import { readLoop } from '../../loop/journal.ts';
import { isOver } from '../../loop/state.ts';
import { readChecklist } from '../../markdown/checklist.ts';
import { safeLine } from './blocks.ts';
import type { Style } from './style.ts';

/** These rows are drawn often, so nothing is logged. `/status` and `/todo` report the error. */
const UNREADABLE_STATE = [...UNREADABLE, 'damaged-state', 'newer-format'];
const VISIBLE_TASKS = 6;
const compact = new Intl.NumberFormat('en', { notation: 'compact' });

export function statusLine({ id, caller, history }: Session, model: Model): string {
  const context = history.entries.slice(contextStart(history.entries));
  const tokens = context.map((entry) => (entry.type === 'model' ? entry.tokens : 0)).findLast(Boolean) ?? 0;
  const loop = tolerate(UNREADABLE_STATE, () => readLoop(caller.workspace));
  const running = loop?.state === 'running';
  const progress =
    loop && !isOver(loop)
      ? `${running ? 'iteration' : `loop ${loop.state} at`} ${loop.iteration + Number(running)}/${loop.maxIterations}`
      : '';
  const used = `${compact.format(tokens)}/${compact.format(model.contextLength)} tokens`;
  return [model.name, progress, used, id].filter(Boolean).join(' · ');
}

/** None once every task is done. A long list is shown from the last task that is. */
export function taskRows({ caller }: Session, { accent, bold, dim, green }: Style): string[] {
  const tasks = tolerate(UNREADABLE_STATE, () => readChecklist(listFor(caller, undefined).read())) ?? [];
  const next = tasks.findIndex(({ status }) => status !== 'done');
  if (next < 0) return [];
  const from = Math.max(0, Math.min(next - 1, tasks.length - VISIBLE_TASKS));
  const rows = tasks.slice(from, from + VISIBLE_TASKS).map(({ status, text }) => {
    const words = safeLine(text);
    return { done: `${green('✓')} ${dim(words)}`, active: `${accent('▸')} ${bold(words)}`, open: `○ ${words}` }[status];
  });
  const done = tasks.filter(({ status }) => status === 'done').length;
  return [dim(`Tasks: ${done} of ${tasks.length} done`), ...rows, ''].map((row) => `  ${row}`);
}
