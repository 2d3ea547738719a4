import { rulesOf } from '../../checks/messages.ts';
import { attempt, type Details, type Diagnostic, info, warning } from '../../diagnostics/diagnostic.ts';
import type { Tree } from '../../memory/locations.ts';
import { compileGlobs, isExclusion } from '../../patterns/globs.ts';
import { readPlan } from '../../plan/plan.ts';
import type { Examined } from './examined.ts';

// The user's rules and the policy's checks serve many projects, so theirs may well match nothing in this one.

export const deadRulePatterns = ({ memory, tree }: Examined): Diagnostic[] =>
  memory.sources.flatMap(({ tier, scope, file, importer }) =>
    tier === 'project-rule' && scope && !importer ? deadPatterns(scope.patterns, tree, { file, line: scope.line }) : [],
  );

export const deadCheckPatterns = ({ workspace, tree }: Examined): Diagnostic[] =>
  rulesOf(readPlan(workspace).items).flatMap(({ item: { policy, file, line }, check }) =>
    'patterns' in check && !policy ? deadPatterns(check.patterns, tree, { file, line }) : [],
  );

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

function hint(pattern: string, files: string[]): string {
  const matcher = (glob: string) => attempt([], () => compileGlobs([glob])) ?? (() => false);
  const anywhere = `**/${pattern.replace(/^\.?\//, '')}`;
  if (files.some(matcher(anywhere))) return `Patterns start at the project's root: did you mean "${anywhere}"?`;
  const matchesLowerCase = matcher(pattern.toLowerCase());
  const otherCase = files.find((file) => matchesLowerCase(file.toLowerCase()));
  return otherCase ? `Patterns are case-sensitive: did you mean ${otherCase}?` : 'Correct or remove it.';
}
