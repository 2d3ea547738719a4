// The checks that memory and rule files carry on their bullets.

import { readFileSync } from 'node:fs';
import type { Settings } from '../config/schema.ts';
import { isTrusted, type TrustRequest } from '../config/trust.ts';
import { attempt, type Diagnostic, isError, tolerate, UNREADABLE } from '../diagnostics/diagnostic.ts';
import { readBox } from '../markdown/checklist.ts';
import { PLACES } from '../memory/dialects.ts';
import type { Loaded } from '../memory/load.ts';
import { loadMemory } from '../memory/memory.ts';
import type { Source } from '../memory/source.ts';
import type { Check } from '../patterns/check-syntax.ts';
import { globsBelow } from '../patterns/globs.ts';
import type { Item } from '../plan/parse.ts';
import { planTrustRequests } from '../plan/plan.ts';
import { cachedByFile, readMarkdown, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { mayHoldChecks, type RuleBlock, ruleBlocks } from './rule-spans.ts';

export interface RuleChecks {
  /** Each has a check, `rule: true` and, in a path rule or a nested file, its `paths`. */
  items: Item[];
  /**
   * A warning for each mistyped check in SoloBot's own files, which stops nothing. With 'all', also an error for each
   * file whose checks are lost because it does not load.
   */
  diagnostics: Diagnostic[];
}

/**
 * The checks of every memory and rule file, whichever of them the host loads by itself. Nested files count for the
 * folders of `paths`, which are relative to the project. With 'all', it finds every nested file, which is slow.
 * Never throws.
 */
export function ruleChecks(workspace: Workspace, settings: Settings, paths: string[] | 'all'): RuleChecks {
  const { sources, errors } = ruleFiles(workspace, settings, paths);
  const { items, diagnostics } = checksOfSources(sources);
  return { items, diagnostics: paths === 'all' ? [...lostChecks(errors), ...diagnostics] : diagnostics };
}

export const ruleSources = (workspace: Workspace, settings: Settings, paths: string[] | 'all'): Source[] =>
  ruleFiles(workspace, settings, paths).sources;

/** The files that people write, highest first, and why some of them did not load. */
export function ruleFiles(workspace: Workspace, settings: Settings, paths: string[] | 'all') {
  const memory = loadMemory(workspace, settings);
  const both: Loaded[] = [memory, memory.nested(paths === 'all' ? undefined : paths)];
  const isAgents = ({ tier }: Pick<Source, 'tier'>) => tier === 'code' || tier === 'note';
  const counts = (found: Diagnostic) => !memory.idle.some((idle) => idle.file === found.file && isAgents(idle));
  return {
    sources: both.flatMap(({ sources }) => sources).filter((source) => !isAgents(source)),
    errors: both.flatMap(({ diagnostics }) => diagnostics.filter(isError)).filter(counts),
  };
}

const MAX_SEARCHED_BYTES = 64 * 1024 * 1024;

/** Those of the errors whose file may hold a check, which is then not enforced. */
export const lostChecks = (errors: Diagnostic[]): Diagnostic[] =>
  errors
    .filter(({ file, code }) => file && (tolerate(UNREADABLE, () => seemsToHoldChecks(file, code)) ?? true))
    .map((found) => ({ ...found, message: `${found.message} Its checks cannot be applied.` }));

function seemsToHoldChecks(file: string, code: string): boolean {
  const stats = tolerate(['ELOOP'], () => statOf(file));
  if (code === 'not-a-file' || !stats) return false;
  // A folder that did not load may hold any rule.
  if (!stats.isFile() || stats.size > MAX_SEARCHED_BYTES) return true;
  // Read so, the name of a check shows in any encoding.
  return mayHoldChecks(readFileSync(file, 'latin1').replaceAll('\0', ''), false);
}

export function checksOfSources(sources: Source[]): RuleChecks {
  const found: RuleChecks = { items: [], diagnostics: [] };
  for (const source of withoutCopies(sources.filter(isWorthParsing))) {
    for (const block of attempt(found.diagnostics, () => blocksOf(source)) ?? []) {
      if (block.checks.length > 0) found.items.push(itemOf(source, block));
      for (const { isSlip, diagnostic } of block.lookalikes) {
        if (isSlip && isOwn(source)) found.diagnostics.push({ ...diagnostic, file: source.path });
      }
    }
  }
  return found;
}

/** The `run:` checks of these items that must not run until the user trusts them. */
export const untrustedCommands = (workspace: Workspace, items: Item[]): TrustRequest[] =>
  planTrustRequests({ summary: '', items }).filter((request) => !isTrusted(workspace, request));

/** `CLAUDE.md` is often a link to `AGENTS.md`, or imports it. */
export function withoutCopies(sources: Source[]): Source[] {
  const seen = new Set<string>();
  return sources.filter((source) => {
    const key = [source.id, isOwn(source), ...(source.scope?.patterns ?? [])].join('\0');
    return !seen.has(key) && seen.add(key);
  });
}

const isOwn = ({ origin }: Source): boolean => PLACES.solobot.includes(origin.place);

const MAX_REMEMBERED = 50_000;
const worthParsing = new Map<string, boolean>();

function isWorthParsing(source: Source): boolean {
  const key = `${source.id} ${isOwn(source)}`;
  if (worthParsing.size > MAX_REMEMBERED) worthParsing.clear();
  const answer = worthParsing.get(key) ?? mayHoldChecks(source.body, isOwn(source));
  worthParsing.set(key, answer);
  return answer;
}

// A source's body has lost its front matter and comments, and with them its line numbers.
const blockReader = (own: boolean) => cachedByFile((file) => ruleBlocks(readMarkdown(file) ?? '', own));
const [readOwn, readForeign] = [blockReader(true), blockReader(false)];

export const blocksOf = (source: Source): RuleBlock[] => (isOwn(source) ? readOwn : readForeign)(source.file) ?? [];

function itemOf({ path, scope, origin: { place, folder } }: Source, { text, line, depth, checks }: RuleBlock): Item {
  return {
    text: readBox(text).text,
    section: 'invariants',
    heading: '',
    file: path,
    line,
    depth,
    bullet: true,
    ticked: null,
    checks: folder === undefined ? checks : checks.map((check) => inFolder(folder, check)),
    rule: true,
    ...(scope && { paths: scope.patterns }),
    ...(place.level === 'policy' && { policy: true }),
    ...(place.level === 'user' && { user: true }),
  };
}

/** The check of a nested file, with its globs made relative to the project. */
function inFolder(folder: string, check: Check): Check {
  const moved = (patterns: string[]) => (patterns.length > 0 ? globsBelow(folder, patterns) : []);
  return {
    ...check,
    ...('patterns' in check && { patterns: moved(check.patterns) }),
    ...('when' in check && { when: moved(check.when) }),
  };
}
