// The bans that a loop is started or resumed with, in its prompt or as flags, and how they are shown.

import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import type { Row } from '../diagnostics/table.ts';
import { oneLine } from '../diagnostics/text.ts';
import type { Loop } from '../loop/state.ts';
import { banItem, dropCommand, itemsFromWords, locateIn, newAmong, withItems } from '../loop/user-words.ts';
import { compileGlobs, splitPatterns } from '../patterns/globs.ts';
import type { Item } from '../plan/parse.ts';
import type { Seal } from '../plan/seal.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Input } from './command.ts';
import { filled } from './flags.ts';

/** Throws for a bad pattern. */
export function bansFromFlags(workspace: Workspace, { flags }: Input, notes: Diagnostic[]): Item[] {
  const ofPaths = (kind: 'protect' | 'only', values: string[]): Item => {
    const typed = values.flatMap((value) => splitPatterns(value));
    filled(typed.join(''), kind);
    const patterns = typed.map((pattern) => inProject(workspace, kind, pattern, notes));
    compileGlobs(patterns);
    return banItem({ kind, patterns, source: `${kind}: ${patterns.join(', ')}` }, `--${kind}`);
  };
  const kind = 'no-new-dependencies';
  return [
    ...(flags.protect ?? []).map((value) => ofPaths('protect', [value])),
    // Two checks would allow only what both allow.
    ...(flags.only ? [ofPaths('only', flags.only)] : []),
    ...(flags['no-new-deps'] ? [banItem({ kind, source: kind }, '--no-new-deps')] : []),
  ];
}

/** As in a prompt, a path is relative to the user's folder first. */
function inProject(workspace: Workspace, flag: string, pattern: string, notes: Diagnostic[]): string {
  const [, not = '', start = '', rest = ''] = /^(!?)([^*?[{\\]*(?:\/|$))?(.*)$/s.exec(pattern) ?? [];
  if (!start.includes('/')) return pattern;
  const locate = locateIn(workspace);
  const path = locate(start);
  if (path) return not + (path.includes('/') ? path : `./${path}`) + rest;
  // It may be yet to be made, in a folder that is there.
  const [, first = '', below = ''] = /^((?:\.+\/)*[^/]+\/)(.*)$/s.exec(start) ?? [];
  const folder = first && locate(first);
  if (flag === 'protect' && !not && start !== './')
    notes.push(warning('no-such-path', `--protect names ${start}, which does not exist. It now cannot be created.`));
  return folder ? not + folder + below + rest : pattern;
}

/** A new loop's seal, with the bans of its flags and its prompt. */
export async function withFirstBans(workspace: Workspace, input: Input, seal: Seal, notes: Diagnostic[]) {
  const said = (await itemsFromWords(workspace, seal.prompt)).map(
    (item): Item => (item.ban ? item : { ...item, inPrompt: true }),
  );
  const items = newAmong([...bansFromFlags(workspace, input, notes), ...said], []);
  return { ...seal, plan: { ...seal.plan, items: [...seal.plan.items, ...items] } };
}

/** The seal and the baseline with the bans of `resume`'s flags. A new `--only` replaces the last. */
export function withLaterBans(workspace: Workspace, loop: Loop, seal: Seal, bans: Item[]) {
  const isOnly = ({ ban, checks }: Item) => ban && checks[0]?.kind === 'only';
  const added = newAmong(bans, seal.plan.items);
  const replaced = added.some(isOnly) ? seal.plan.items.filter(isOnly) : [];
  const items = seal.plan.items.filter((item) => !replaced.includes(item));
  // What broke the last `--only` was no innocent work, and still counts unless the new one allows it.
  const broken = replaced.length > 0 ? loop.findings.flatMap(({ code, file }) => (code === 'only' && file) || []) : [];
  return withItems(workspace, loop, { ...seal, plan: { ...seal.plan, items } }, added, broken);
}

const SHOWN = 5;

export function banRows({ commandName }: Caller, { plan }: Seal): Row[] {
  const bans = plan.items.filter(({ ban }) => ban);
  const said = plan.items.filter(({ inPrompt }) => inPrompt).map(({ text }) => `"${oneLine(text, 200)}"`);
  return [
    ['Bans', bans.flatMap((ban) => [oneLine(ban.text, 300), `  (to drop it: ${dropCommand(commandName, ban)})`])],
    [
      'Not checked',
      said.length > 0 && [
        ...said.slice(0, SHOWN),
        ...(said.length > SHOWN ? [`and ${said.length - SHOWN} more`] : []),
        '(the agent is only told; to enforce one, use --protect, --only or --no-new-deps)',
      ],
    ],
  ];
}
