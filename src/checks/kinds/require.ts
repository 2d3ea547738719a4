// `require: GLOBS when GLOBS`: a change to some files calls for a change to others.

import { pathsOf } from '../../checkpoints/diff.ts';
import { isOwnFile } from '../finding.ts';
import { type Breach, coveredBy, type Diff, findingOf, globsIn, hashOf, type Kind, type PlanCheck } from './kind.ts';

export const requireChange: Kind<'require'> = {
  onDiff: missingChange,
  watches: (workspace, { patterns, when }) => {
    const lists = [patterns, when].map((each) => globsIn(workspace, each));
    return (path) => lists.some((matches) => matches(path));
  },
  canBeAllowed: false,
  atEndOnly: true,
};

async function missingChange({ workspace, changes }: Diff, planCheck: PlanCheck<'require'>): Promise<Breach[]> {
  const { item, check } = planCheck;
  const isRequired = globsIn(workspace, check.patterns);
  const applies = check.when.length > 0 ? globsIn(workspace, check.when) : coveredBy(workspace, item);
  const isCause = (path: string) => applies(path) && !isOwnFile(path);
  const causes = changes.filter((change) => pathsOf(change).some(isCause));
  const [file, ...others] = causes.flatMap((change) => pathsOf(change).find(isCause) ?? []);
  // A test goes with the code that it tested, but removing the changelog notes no change.
  const removalCounts = causes.some(({ blob, path }) => !blob && !isRequired(path));
  if (!file || changes.some(({ path, blob }) => isRequired(path) && (blob || removalCounts))) return [];

  const required = check.patterns.join(', ');
  const subject = others.length > 0 ? `This file and ${others.length} more` : 'This file';
  const finding = findingOf(
    planCheck,
    `${subject} changed, so \`${check.source}\` asks for a change to ${required} too.`,
    {
      file,
      fix: `Make the change to ${required} that the rule asks for.`,
    },
  );
  return [{ finding, hash: hashOf(planCheck, file, ...others) }];
}
