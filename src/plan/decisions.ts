import { maskSecrets } from '../config/redact.ts';
import { withLock } from '../workspace/lock.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { editText } from '../workspace/write.ts';
import { planFile } from './plan.ts';
import { DECISIONS_TEMPLATE } from './planmem.ts';

export interface Decision {
  /** ISO 8601, or the heading as typed when it is no date. */
  time: string;
  text: string;
}

const ENTRY = /^## \[(.+)\][ \t]*$/m;

/** Oldest first. */
export function readDecisions(workspace: Workspace): Decision[] {
  const [, ...parts] = (readText(planFile(workspace, 'decisions')) ?? '').split(ENTRY);
  const decisions: Decision[] = [];
  for (let at = 0; at < parts.length; at += 2) {
    const [stamp = '', body = ''] = parts.slice(at, at + 2);
    const text = body
      .trim()
      .replace(/(?:^|\n)-{3,}$/, '')
      .trim();
    decisions.push({ time: new Date(stamp).toJSON() ?? stamp, text: text.replace(/^\\(\\*## \[)/gm, '$1') });
  }
  return decisions;
}

export async function logDecision(workspace: Workspace, said: string): Promise<Decision> {
  // It may quote a check or a plan's file, which nothing has masked yet.
  const text = maskSecrets(workspace, said);
  const now = new Date(workspace.system.now().setMilliseconds(0));
  // A line of the text must not pass for the start of another entry.
  const entry = `## [${localStamp(now)}]\n\n${text.replace(/^\\*## \[/gm, '\\$&')}\n\n---\n`;
  await withLock(workspace, 'decisions', () =>
    editText(planFile(workspace, 'decisions'), (log) => `${(log || DECISIONS_TEMPLATE).trimEnd()}\n\n${entry}`),
  );
  return { time: now.toISOString(), text };
}

/** `2026-02-03 14:05:09 +08:00`: SoloBot v1's local time, with the zone that it lacked. */
export function localStamp(date: Date): string {
  const offset = -date.getTimezoneOffset();
  const local = new Date(date.getTime() + offset * 60_000).toISOString().slice(0, 19).replace('T', ' ');
  return `${local} ${offset < 0 ? '-' : '+'}${new Date(Math.abs(offset) * 60_000).toISOString().slice(11, 16)}`;
}
