import type { Settings } from '../config/schema.ts';
import { untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { listUpTo, paragraphs } from '../diagnostics/text.ts';
import type { Memory } from './memory.ts';
import { byTier, type Scope, type Source, type SourceRef, TIERS, type Tier } from './source.ts';

const TAG = 'solobot-memory';
const MAX_NAMED = 50;

const PRECEDENCE = `Where two conflict, the higher tier wins. Highest first: ${TIERS.join(', ')}.`;
const NEAREST = "Within a tier, a folder's own instructions win over those of the folders above it.";

/** One source as the model sees it. Its text cannot close the tag and go on as a higher tier. */
export function section({ tier, path, scope, body }: Source): string {
  const attributes = Object.entries({ tier, file: path, ...(scope && { for: scope.patterns.join(', ') }) })
    .map(([name, value]) => `${name}=${JSON.stringify(value)}`)
    .join(' ');
  const inert = `${attributes}>\n${body}`.replace(new RegExp(`<(?=/?${TAG})`, 'gi'), '&lt;');
  return `<${TAG} ${inert}\n</${TAG}>`;
}

function leftOutNotice(leftOut: SourceRef[]): string | false {
  const paths = leftOut.map(({ path }) => path);
  return (
    paths.length > 0 && `Left out for lack of room: ${listUpTo(paths, MAX_NAMED)}. Read those that bear on your work.`
  );
}

const memoryText = (sources: Source[], leftOut: SourceRef[]): string =>
  paragraphs(
    `SoloBot memory: standing instructions for your work in this project. Follow all of them. ${PRECEDENCE}`,
    ...sources.map(section),
    leftOutNotice(leftOut),
  );

const rulesText = (sources: Source[], leftOut: SourceRef[], paths: string[]): string =>
  paragraphs(
    `SoloBot rules for ${listUpTo(paths, 5)}. Follow each one in every file that its patterns match. ${PRECEDENCE}`,
    sources.some(({ scope }) => scope?.line === null) && NEAREST,
    ...sources.map(section),
    leftOutNotice(leftOut),
  );

export interface Delivery {
  /** For the model; '' if there is nothing to send. */
  text: string;
  sources: SourceRef[];
  /** Over the budget. `text` names them to the model, and `diagnostics` to the user. */
  leftOut: SourceRef[];
  /** About this delivery and its nested files. What is wrong with the other files is in `Memory.diagnostics`. */
  diagnostics: Diagnostic[];
}

type Budget = 'memory.budget' | 'memory.rulesBudget';

/** The memory that every context gets. */
export function alwaysOn(memory: Memory, settings: Settings): Delivery {
  const unscoped = memory.sources.filter(({ scope }) => !scope);
  return deliver(mergeEqual(unscoped), settings, 'memory.budget', memoryText);
}

/** The rules for these files, less those whose `id` is in `sent` and those that always-on memory already holds. */
export function pathRules(
  memory: Memory,
  settings: Settings,
  projectRelativePaths: string[],
  sent: ReadonlySet<string>,
): Delivery {
  // The project's own folder, as in `grep -r x .`, is no file.
  const paths = [...new Set(projectRelativePaths)].filter((path) => path !== '' && path !== '.');
  const nested = memory.nested(paths);
  const all = [...nested.sources, ...memory.sources].sort(byTier);
  const rules = mergeEqual(all.filter(({ id, scope }) => scope && !sent.has(id)));
  const matching = rules.filter(({ scope }) => scope && paths.some(scope.matches));
  const always = new Set(matching.length > 0 ? alwaysOn(memory, settings).sources.map(({ id }) => id) : []);
  const known = new Set(memory.sources.filter(({ id }) => always.has(id)).map(({ body }) => body));
  const due = matching.filter(({ body }) => !known.has(body));
  const touched = paths.filter((path) => due.some(({ scope }) => scope?.matches(path)));
  const delivery = deliver(due, settings, 'memory.rulesBudget', (kept, leftOut) => rulesText(kept, leftOut, touched));
  // Said along with the rules, and so not at every later touch.
  const problems = delivery.text ? [...nested.diagnostics, ...nested.untrusted.map(untrustedWarning)] : [];
  return { ...delivery, diagnostics: [...problems, ...delivery.diagnostics] };
}

function deliver(due: Source[], settings: Settings, budget: Budget, render: typeof memoryText): Delivery {
  const { kept, leftOut } = fit(due, settings[budget]);
  return {
    text: due.length > 0 ? render(kept, leftOut) : '',
    sources: kept.map(reference),
    leftOut: leftOut.map(reference),
    diagnostics: leftOut.map(({ file, body }) =>
      warning('over-budget', `Left out: its ${body.length} characters do not fit in the ${settings[budget]} allowed.`, {
        file,
        fix: `Shorten this or a higher file, give rules narrower "paths", or raise "${budget}" in settings.json.`,
      }),
    ),
  };
}

const reference = ({ id, path, file, tier }: Source): SourceRef => ({ id, path, file, tier });

/** Keeps the highest of each set of equal bodies. It is sent only once, so it must name the files of them all. */
function mergeEqual(sources: Source[]): Source[] {
  const byId = new Map<string, Source>();
  for (const source of sources) {
    const first = byId.get(source.id);
    byId.set(source.id, first ? { ...first, scope: either(first.scope, source.scope) } : source);
  }
  return [...byId.values()];
}

function either(a?: Scope, b?: Scope): Scope | undefined {
  if (!a || !b) return undefined;
  return {
    line: a.line,
    patterns: [...new Set([...a.patterns, ...b.patterns])],
    matches: (path) => a.matches(path) || b.matches(path),
  };
}

/** Once a tier overflows, the tiers below it go too. A source that could never fit takes no other with it. */
function fit(sources: Source[], budget: number): { kept: Source[]; leftOut: Source[] } {
  const kept: Source[] = [];
  const leftOut: Source[] = [];
  let room = budget;
  let roomAfterPolicy = budget;
  let overflowed: Tier | undefined;
  for (const source of sources) {
    const size = section(source).length;
    if (source.tier === 'policy') roomAfterPolicy -= size;
    if (source.tier === 'policy' || (size <= room && (overflowed ?? source.tier) === source.tier)) {
      kept.push(source);
      room -= size;
    } else {
      leftOut.push(source);
      if (size <= roomAfterPolicy) overflowed ??= source.tier;
    }
  }
  return { kept, leftOut };
}
