// Turns what the user says into items of the loop's seal: a ban with its check, and any other restriction without one.

import { join, resolve } from 'node:path';
import { addToBaseline, capture } from '../checks/capture.ts';
import { breachesOf } from '../checks/kinds.ts';
import { code, lines, oneLine } from '../diagnostics/text.ts';
import { parseCheck } from '../patterns/check-syntax.ts';
import { type Locate, readBans } from '../plan/bans.ts';
import type { Item } from '../plan/parse.ts';
import { projectPath } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readSeal, writeSeal } from './runs.ts';
import type { Loop } from './state.ts';

function itemOf(text: string, source?: string): Item {
  const check = source ? parseCheck(source) : undefined;
  return {
    text,
    section: 'invariants',
    heading: 'For this loop only',
    file: '',
    line: 0,
    depth: 0,
    bullet: true,
    ticked: null,
    checks: check ? [check] : [],
    amendment: true,
  };
}

const locateIn =
  (workspace: Workspace): Locate =>
  (name) => {
    const path = projectPath(workspace, resolve(workspace.root, name));
    const stats = path ? statOf(join(workspace.root, path)) : undefined;
    return stats && (stats.isDirectory() ? `${path}/` : path);
  };

/**
 * Call this under the journal's lock, with all that the user says to a loop. If the text restricts the agent, it
 * writes the next seal. `loop` is to be recorded, `bans` are the new checks, and `notice` is for the user.
 */
export async function sealUserWords(
  workspace: Workspace,
  loop: Loop,
  text: string,
  commandName: (name: string) => string = (name) => `solobot ${name}`,
): Promise<{ loop: Loop; bans: Item[]; notice: string | undefined }> {
  const old = readSeal(workspace, loop);
  const reading = readBans(text, locateIn(workspace));
  const bans = reading.bans.map(({ check, words }) => itemOf(`${code(check)}, from "${words}"`, check));
  const added = [...bans, ...reading.advisory.map((words) => itemOf(words))];
  if (added.length === 0) return { loop, bans, notice: undefined };

  const plan = { ...old.plan, items: [...old.plan.items, ...added] };
  const { capture: current } = await capture(workspace, plan, loop.baseline);
  const baseline = await addToBaseline(workspace, loop.baseline, current, []);
  const earlier = (await breachesOf(workspace, bans, baseline, current)).flatMap(({ hash }) => hash ?? []);
  const next = { ...loop, seal: loop.seal + 1, epoch: loop.epoch + 1, anchorDue: true, baseline };
  writeSeal(workspace, next, { ...old, plan, allowed: [...(old.allowed ?? []), ...earlier] });
  const shown = bans.map((ban) => `Now enforced: ${oneLine(ban.text, 300)}`);
  const notice = lines(...shown, bans.length > 0 && `To drop a ban: ${commandName('amend')} --drop WORDS`);
  return { loop: next, bans, notice: notice || undefined };
}
