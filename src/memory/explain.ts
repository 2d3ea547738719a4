import type { Settings } from '../config/schema.ts';
import { type Diagnostic, tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { listUpTo } from '../diagnostics/text.ts';
import { compileGlobs, isExclusion } from '../patterns/globs.ts';
import { displayPath } from '../workspace/paths.ts';
import { readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { alwaysOn, pathRules } from './delivery.ts';
import { firstNotes } from './first-notes.ts';
import { projectTree } from './locations.ts';
import { dormantDialects, loadMemory, nestedFiles } from './memory.ts';
import type { NotesDelivery } from './notes/delivery.ts';
import { foldKey, isExpired, listNotes, type Note, storedNotes } from './notes/notes.ts';
import { byTier, type Idle, type Scope, type Source, type Tier } from './source.ts';

/** Whether one source applies to one file, and why. */
export interface Verdict {
  path: string;
  tier: Tier;
  applies: boolean;
  why: string;
  /** In characters; null for a file that cannot or may not be read. */
  size: number | null;
}

/** Every source, highest first, with why an agent that touches `path` does or does not get it. */
export async function explainMemory(workspace: Workspace, settings: Settings, real: string, named = real) {
  const { files } = projectTree(workspace.root);
  const memory = loadMemory(workspace, settings);
  const nested = memory.nested([real, named, ...nestedFiles(files)]);
  const always = alwaysOn(memory, settings);
  const deliveries = [always, pathRules(memory, settings, [real, named], new Set())];
  const sources = [...memory.sources, ...nested.sources];
  const sent = deliveries.flatMap((delivery) => delivery.sources);

  const verdictOn = (source: Source): Pick<Verdict, 'applies' | 'why'> => {
    const { scope, file, body, importer } = source;
    const path = scope?.matches(named) && !scope.matches(real) ? named : real;
    const origin = importer ? `${displayPath(workspace, importer)} imports it, and ` : '';
    const reason = origin + (scope ? whyScope(scope, path) : 'it always loads');
    if (scope && !scope.matches(path)) return { applies: false, why: reason };
    const twins = sent.filter(({ id }) => sources.some((other) => other.id === id && other.body === body));
    if (twins.some((twin) => twin.file === file)) return { applies: true, why: reason };
    if (twins[0]) return { applies: true, why: `${reason}; the same text is sent once, as ${twins[0].path}` };
    return { applies: false, why: `it does not fit in "memory.${scope ? 'rulesBudget' : 'budget'}"` };
  };
  const off = dormantDialects(workspace, settings, files).flatMap(({ dialect, files: found }) =>
    found.map((one): Idle => ({ ...one, why: `"${dialect}" is not in "memory.dialects"` })),
  );
  const idle = [...memory.idle, ...nested.idle, ...off].filter(({ file }) => !sources.some((s) => s.file === file));
  const notes = storedNotes(workspace);
  const verdicts: Verdict[] = [
    ...sources.map((source) => ({
      path: source.path,
      tier: source.tier,
      ...verdictOn(source),
      size: source.body.length,
    })),
    ...idle.map((one) => idleVerdict(workspace, one)),
    ...noteVerdicts(workspace, notes.notes, await firstNotes(workspace, settings, always)),
  ];
  const diagnostics: Diagnostic[] = [memory, nested, ...deliveries, notes].flatMap((part) => part.diagnostics);
  return { verdicts: verdicts.sort(byTier), diagnostics };
}

function idleVerdict(workspace: Workspace, { file, tier, why, unread }: Idle): Verdict {
  const size = unread ? undefined : tolerate(UNREADABLE, () => readText(file)?.trim().length);
  return { path: displayPath(workspace, file), tier, applies: false, why, size: size ?? null };
}

function noteVerdicts(workspace: Workspace, stored: Note[], first: NotesDelivery): Verdict[] {
  const inForce = listNotes(workspace).notes;
  return stored.map((note) => {
    const winner = inForce.find(({ key }) => foldKey(key) === foldKey(note.key));
    const applies = first.sources.some(({ file }) => file === note.file);
    const verdict = (why: string): Verdict => ({ path: note.path, tier: 'note', applies, why, size: note.text.length });
    if (applies) return verdict('it is among the most important notes');
    if (isExpired(workspace, note)) return verdict('it has expired');
    if (winner && winner.file !== note.file) return verdict(`${winner.path} hides it`);
    return verdict('it loads only with a prompt that it matches');
  });
}

function whyScope({ patterns, line, matches }: Scope, path: string): string {
  if (line === null) return `it is for ${patterns.join()}`;
  const exclusion = patterns.find((pattern) => isExclusion(pattern) && !compileGlobs([pattern])(path));
  const included = patterns.filter((pattern) => !isExclusion(pattern));
  const match = included.find((pattern) => compileGlobs([pattern])(path));
  if (matches(path)) return match ? `${match} matches` : `none of ${listUpTo(patterns, 5)} excludes the file`;
  return exclusion && (match || included.length === 0)
    ? `${exclusion} excludes the file`
    : `no match in ${listUpTo(included, 5)}`;
}
