// Turns what the user says into items of the loop's seal: a ban with its check, and any other restriction without one.

import { join } from 'node:path';
import { listProject } from '../checkpoints/listing.ts';
import { addToBaseline, capture } from '../checks/capture.ts';
import type { Capture } from '../checks/fingerprints.ts';
import { breachesOf } from '../checks/kinds.ts';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { code, lines, oneLine, squeeze } from '../diagnostics/text.ts';
import type { Check } from '../patterns/check-syntax.ts';
import { compileGlobs } from '../patterns/globs.ts';
import type { Locate } from '../plan/bans.ts';
import type { Item } from '../plan/parse.ts';
import type { Seal } from '../plan/seal.ts';
import type { Caller } from '../workspace/caller.ts';
import { PROJECT_FILES, projectPath } from '../workspace/paths.ts';
import { statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { readJournal } from './journal.ts';
import { readSeal, writeSeal } from './runs.ts';
import type { Loop } from './state.ts';

type CommandName = Caller['commandName'];

/** Its patterns take a while to build, and most hooks have no words to read. */
const loadReader = () => import('../plan/bans.ts');

const itemOf = (text: string, checks: Check[]): Item => ({
  text,
  section: 'invariants',
  heading: 'For this loop only',
  file: '',
  line: 0,
  depth: 0,
  bullet: true,
  ticked: null,
  checks,
  amendment: true,
});

/** `origin` is the user's sentence in quotes, or their flag. */
export function banItem(given: Check, origin: string): Item {
  const check = sparingOwnFiles(given);
  return { ...itemOf(`${code(check.source)}, from ${origin}`, [check]), ban: true };
}

/** A ban on `*.md` is not meant for the goal and the notes that the agent is asked to write. */
function sparingOwnFiles(check: Check): Check {
  if (check.kind !== 'protect' || check.source.includes('.solobot')) return check;
  if (!compileGlobs(check.patterns)(PROJECT_FILES.goal)) return check;
  return { ...check, patterns: [...check.patterns, '!.solobot/'], source: `${check.source}, !.solobot/` };
}

export const dropCommand = (commandName: CommandName, { checks }: Item): string =>
  `${commandName('amend')} --drop ${quoted(checks[0]?.source ?? '')}`;

/** In a shell, double quotes would leave `$` and `!` at work. */
const quoted = (text: string): string => (/[$!"`\\]/.test(text) ? `'${text}'` : `"${text}"`);

/** Looks in the folder where the user is, and then in the project's root. */
export const locateIn =
  (workspace: Workspace): Locate =>
  (name) => {
    for (const folder of [workspace.system.cwd, workspace.root]) {
      // Any word of a sentence may come here, and need not be fit for a path.
      const found = tolerate(['ENAMETOOLONG', 'ELOOP', 'EACCES', 'ERR_INVALID_ARG_VALUE'], () => {
        const path = projectPath(workspace, name, folder);
        const stats = path ? statOf(join(workspace.root, path)) : undefined;
        return stats && (stats.isDirectory() ? `${path}/` : path);
      });
      if (found) return found;
    }
    return undefined;
  };

/** People name a file without its folder. That counts where the project has just one such file. */
async function withPaths<Result>(workspace: Workspace, read: (locate: Locate) => Result): Promise<Result> {
  const locate = locateIn(workspace);
  let isFileMissing = false;
  const result = read((name) => {
    const path = locate(name);
    isFileMissing ||= !path && /^\w[\w./-]*\.\w+$/.test(name);
    return path;
  });
  if (!isFileMissing) return result;
  const { paths } = await listProject(workspace);
  return read((name) => {
    const [first, second] = paths.filter((path) => path.endsWith(`/${name}`));
    return locate(name) ?? (first && !second && name.includes('.') ? locate(join(workspace.root, first)) : undefined);
  });
}

/** The bans in a text, and then its other restrictions. */
export async function itemsFromWords(workspace: Workspace, text: string): Promise<Item[]> {
  const { readBans } = await loadReader();
  const { bans, advisory } = await withPaths(workspace, (locate) => readBans(text, locate));
  return [
    ...bans.map(({ check, words }) => banItem(check, `"${squeeze(words)}"`)),
    ...advisory.map((words) => itemOf(squeeze(words), [])),
  ];
}

/** Those of `items` that add something to the loop's own. */
export function newAmong(items: Item[], sealed: Item[]): Item[] {
  const keyOf = ({ checks, text }: Item) => checks[0]?.source ?? text;
  const known = new Set(sealed.filter(({ amendment }) => amendment).map(keyOf));
  return items.filter((item) => !known.has(keyOf(item)) && known.add(keyOf(item)));
}

/**
 * The seal with more items in mid-loop, and the baseline that goes with it. What the agent did before a ban is allowed
 * for that ban alone. It does not join the baseline, so the other checks, the evidence and the report still see it.
 * The `broken` files were off limits already, and are not allowed.
 */
export async function withItems(workspace: Workspace, loop: Loop, seal: Seal, items: Item[], broken: string[] = []) {
  const plan = { ...seal.plan, items: [...seal.plan.items, ...items] };
  const bans = items.filter(({ ban }) => ban);
  if (bans.length === 0) return { seal: { ...seal, plan }, baseline: loop.baseline };

  const { capture: current } = await capture(workspace, plan, loop.baseline);
  const baseline = await addToBaseline(workspace, loop.baseline, current, []);
  const breachesAt = async (moment: Capture) =>
    (await breachesOf(workspace, bans, baseline, moment)).flatMap(({ hash, finding }) =>
      hash && !broken.includes(finding.file ?? '') ? hash : [],
    );
  let earlier = await breachesAt(current);
  // A rewind brings back what those files held at an earlier checkpoint.
  const checkpoints = earlier.length > 0 ? readJournal(workspace, loop.run).map((entry) => entry.loop.tree) : [];
  for (const tree of new Set(checkpoints)) earlier = earlier.concat(await breachesAt({ tree }));
  return { seal: { ...seal, plan, allowed: [...new Set([...(seal.allowed ?? []), ...earlier])] }, baseline };
}

/** A host may hand SoloBot's own prompt, or one of its commands, to the hook for the user's messages. */
const SOLOBOTS_OWN = /^# SoloBot\b|^\s*[/$]solobot\b/m;

/**
 * Call this under the journal's lock, with all that the user says to a loop. If the text restricts the agent, it
 * writes the next seal. `loop` is to be recorded, `bans` are the new checks, and `notice` is for the user.
 */
export async function sealUserWords(
  workspace: Workspace,
  loop: Loop,
  text: string,
  commandName: CommandName = (name) => `solobot ${name}`,
): Promise<{ loop: Loop; bans: Item[]; notice: string | undefined }> {
  if (SOLOBOTS_OWN.test(text)) return { loop, bans: [], notice: undefined };
  const old = readSeal(workspace, loop);
  const added = newAmong(await itemsFromWords(workspace, text), old.plan.items);
  const { goesAgainst } = await loadReader();
  const doubted = await withPaths(workspace, (locate) =>
    old.plan.items.filter(({ ban, checks }) => ban && checks.some((check) => goesAgainst(text, check, locate))),
  );
  const notice =
    lines(
      ...added.map((item) => addedText(commandName, item)),
      ...doubted.map(
        (ban) => `Still enforced: ${oneLine(ban.text, 300)}. To drop it: ${dropCommand(commandName, ban)}`,
      ),
    ) || undefined;
  if (added.length === 0) return { loop, bans: [], notice };

  const { seal, baseline } = await withItems(workspace, loop, old, added);
  const next = { ...loop, seal: loop.seal + 1, epoch: loop.epoch + 1, anchorDue: true, baseline };
  writeSeal(workspace, next, seal);
  return { loop: next, bans: added.filter(({ ban }) => ban), notice };
}

export const addedText = (commandName: CommandName, item: Item): string =>
  item.ban
    ? `Now enforced: ${oneLine(item.text, 300)}. To drop it: ${dropCommand(commandName, item)}`
    : `Not checked, but repeated to the agent: "${oneLine(item.text, 200)}"`;
