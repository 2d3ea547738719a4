import { readdirSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { checksOfItems } from '../checks/kinds.ts';
import { checksOfSources } from '../checks/rule-checks.ts';
import { type Config, settingsFiles } from '../config/config.ts';
import type { Settings } from '../config/schema.ts';
import { type Details, type Diagnostic, Failure, info, tolerate, warning } from '../diagnostics/diagnostic.ts';
import { code, listUpTo } from '../diagnostics/text.ts';
import { alwaysOn, pathRules, section } from '../memory/delivery.ts';
import { placesOf } from '../memory/dialects.ts';
import { memoryPathsOf, type Tree } from '../memory/locations.ts';
import { dormantDialects, filesAt, type Memory, nestedFiles } from '../memory/memory.ts';
import type { Source } from '../memory/source.ts';
import { compileGlobs, isExclusion } from '../patterns/globs.ts';
import { readPlan } from '../plan/plan.ts';
import type { Caller } from '../workspace/caller.ts';
import { displayPath, projectFile, resolveLinks } from '../workspace/paths.ts';

/** What the checks share, read once. */
export interface Examined extends Caller {
  config: Config;
  memory: Memory;
  /** The memory and rule files that may hold checks, nested ones included. */
  rules: Source[];
  tree: Tree;
}

/** What is left out of the always-on memory, and of the rules for any one of the project's files. */
export function overBudget({ memory, tree, config: { settings } }: Examined): Diagnostic[] {
  const rules = [...memory.sources, ...memory.nested(nestedFiles(tree.files)).sources].filter(({ scope }) => scope);
  const allFit = rules.map(section).join('').length <= settings['memory.rulesBudget'];
  // Files that bring the same rules overflow alike, so one sample of each kind is enough.
  const kindOf = (path: string) => rules.map(({ scope }) => Number(scope?.matches(path))).join('');
  const samples = new Map(allFit ? [] : tree.files.map((path) => [kindOf(path), path]));
  const deliveries = [...samples.values()].map((path) => pathRules(memory, settings, [path], new Set()));
  return [alwaysOn(memory, settings), ...deliveries].flatMap(({ diagnostics }) => diagnostics);
}

/** Mentions other tools' files that SoloBot could read. Leaving them off is a choice, so this never warns. */
export function dialectsOff(
  { workspace, commandName }: Caller,
  settings: Settings,
  projectFiles: string[],
): Diagnostic[] {
  const dormant = dormantDialects(workspace, settings, projectFiles);
  if (dormant.length === 0) return [];
  const found = dormant.map(({ dialect, files }) => {
    const paths = files.map(({ file }) => displayPath(workspace, file));
    return `${dialect} (${listUpTo(paths, 3)})`;
  });
  const all = [...settings['memory.dialects'], ...dormant.map(({ dialect }) => dialect)];
  return [
    info('dialect-off', `These dialects have files here but are off: ${found.join('; ')}.`, {
      fix: `To read them too, run: ${commandName('config')} set memory.dialects ${all.join(',')} --scope workspace`,
    }),
  ];
}

const PROSE = /(?:\.(?:md[cx]?|markdown|txt))+$/i;
const DATA = /(?:\.(?:json[c5]?|ya?ml|toml|txt))+$/i;

/** What is left of a name without the slips that people make: case, dashes, a plural and the extension. */
const stem = (name: string, extension: RegExp) =>
  name
    .toLowerCase()
    .replace(extension, '')
    .replace(/[\s_-]|s$/g, '');

function isNear(name: string, expected: string): boolean {
  const extension = DATA.test(expected) ? DATA : PROSE;
  // A folder or a program called solobot is no attempt at SOLOBOT.md.
  if (extension.test(expected) && !extension.test(name)) return false;
  return stem(name, extension) === stem(expected, extension);
}

const memoryPaths = ({ workspace, config }: Examined) =>
  memoryPathsOf(workspace, placesOf(config.settings['memory.dialects']));

/** The files that SoloBot does read in some way. Where names ignore case, these have the spelling on disk. */
const readFiles = ({ memory }: Examined) => [...memory.sources, ...memory.idle].map(({ file }) => resolveLinks(file));

/** Most of these folders do not exist. One that is closed is reported where SoloBot reads from it. */
const NO_FOLDER_TO_LIST = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'ELOOP'];

/** `solobot.md`, `.solobot/rule/`, `settings.yml`, or a plan file beside `planmem/` and not in it. */
export function misnamedFiles(examined: Examined): Diagnostic[] {
  const { workspace } = examined;
  const plans = (['goal', 'invariants'] as const).map((name) => projectFile(workspace, name));
  const expected = [...memoryPaths(examined).map(({ path }) => path), ...settingsFiles(workspace), ...plans];
  const known = new Set([...expected.map(resolveLinks), ...readFiles(examined)]);
  return expected.flatMap((path) =>
    (plans.includes(path) ? [dirname(path), dirname(dirname(path))] : [dirname(path)])
      .flatMap((folder) =>
        (tolerate(NO_FOLDER_TO_LIST, () => readdirSync(folder)) ?? []).map((name) => join(folder, name)),
      )
      .filter((file) => isNear(basename(file), basename(path)) && !known.has(resolveLinks(file)))
      .map((file) =>
        warning('near-miss', 'SoloBot reads nothing by this name.', {
          file,
          fix: `If it is meant for SoloBot, move what it holds to ${displayPath(workspace, path)}.`,
        }),
      ),
  );
}

/** Text in a rules folder whose name does not end as a rule's must. */
export function strayRules(examined: Examined): Diagnostic[] {
  const known = new Set(readFiles(examined));
  return memoryPaths(examined).flatMap((memoryPath) => {
    const { suffix } = memoryPath.place;
    if (suffix === undefined) return [];
    const isText = (name: string) => PROSE.test(name) || !name.includes('.');
    const isStray = (name: string) => isText(name) && !name.endsWith(suffix) && !/^(?:readme|licen[cs]e)\b/.test(name);
    return filesAt(examined.workspace, memoryPath, '')
      .filter((file) => isStray(basename(file).toLowerCase()) && !known.has(resolveLinks(file)))
      .map((file) =>
        warning('near-miss', `Only files that end in ${suffix} are rules here, so this never loads.`, {
          file,
          fix: `Rename it to ${basename(file).replace(PROSE, '')}${suffix}.`,
        }),
      );
  });
}

// The user's rules and the policy's checks serve many projects, so theirs may well match nothing in this one.

export const deadRulePatterns = ({ memory, tree }: Examined): Diagnostic[] =>
  [...memory.sources, ...memory.nested(nestedFiles(tree.files)).sources].flatMap(({ tier, scope, file, importer }) =>
    tier === 'project-rule' && scope && !importer ? deadPatterns(scope.patterns, tree, { file, line: scope.line }) : [],
  );

export const deadCheckPatterns = ({ workspace, tree }: Examined): Diagnostic[] =>
  checksOfItems(readPlan(workspace).items).flatMap(({ item: { policy, file, line }, check }) =>
    'patterns' in check && !policy ? deadPatterns(check.patterns, tree, { file, line }) : [],
  );

export const deadRuleChecks = ({ rules, tree }: Examined): Diagnostic[] =>
  checksOfItems(checksOfSources(rules).items).flatMap(({ item: { policy, user, paths, file, line }, check }) => {
    if (policy || user || !('patterns' in check)) return [];
    const lists = check.kind === 'require' ? [check.patterns, check.when] : [check.patterns];
    const dead = lists.flatMap((patterns) => deadPatterns(patterns, tree, { file, line }));
    // What `require` asks for, and what `only` allows, may well lie outside the rule's paths.
    const guarded = check.kind === 'require' ? check.when : check.kind === 'only' ? [] : check.patterns;
    if (dead.length > 0 || !paths || guarded.length === 0 || !tree.complete) return dead;
    if (tree.files.filter(compileGlobs(guarded)).some(compileGlobs(paths))) return [];
    const message = `${code(check.source)} covers only this rule's paths, and matches no file among them.`;
    return warning('dead-pattern', message, { file, line, fix: 'Widen the paths, or move the bullet to SOLOBOT.md.' });
  });

/** Such as `*.tsx`, which people list beside `*.ts` just in case. */
const ANY_FILE_OF_A_TYPE = /^(?:\*\*\/)?\*\.[^/]+$/;

function deadPatterns(patterns: string[], { files, complete }: Tree, place: Details): Diagnostic[] {
  if (!complete || patterns.length === 0) return [];
  const anyMatches = files.some(compileGlobs(patterns));
  const dead = patterns.filter((pattern) => !isExclusion(pattern) && !files.some(compileGlobs([pattern])));
  if (dead.length === 0 && !anyMatches) {
    const fix = 'Narrow the patterns that start with "!".';
    return [warning('dead-pattern', 'The exclusions leave no file of the project.', { ...place, fix })];
  }
  return dead.map((pattern) => {
    const report = anyMatches && ANY_FILE_OF_A_TYPE.test(pattern) ? info : warning;
    return report('dead-pattern', `"${pattern}" matches no file in the project.`, {
      ...place,
      fix: `${hint(pattern, files)} If the files are yet to come, leave it.`,
    });
  });
}

/** For a guess at what the user meant, which may itself be no valid pattern, and then matches nothing. */
function matcher(glob: string): (path: string) => boolean {
  try {
    return compileGlobs([glob]);
  } catch (thrown) {
    if (thrown instanceof Failure) return () => false;
    throw thrown;
  }
}

function hint(pattern: string, files: string[]): string {
  const anywhere = `**/${pattern.replace(/^\.?\//, '')}`;
  if (files.some(matcher(anywhere))) return `Patterns start at the project's root: did you mean "${anywhere}"?`;
  const matchesLowerCase = matcher(pattern.toLowerCase());
  const otherCase = files.find((file) => matchesLowerCase(file.toLowerCase()));
  return otherCase ? `Patterns are case-sensitive: did you mean ${otherCase}?` : 'Correct or remove it.';
}
