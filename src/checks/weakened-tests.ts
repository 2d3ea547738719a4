import { ifTooLarge, MAX_DIFF_BYTES } from '../checkpoints/git.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { count, listUpTo, oneLine } from '../diagnostics/text.ts';
import { isTestFile } from '../ecosystems/test-files.ts';
import { outlineTests, type TestOutline } from '../ecosystems/test-syntax.ts';
import { normalizeText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import type { Finding } from './finding.ts';
import { changedTexts, fileChanges } from './tree-files.ts';

interface Comparison {
  file: string;
  before: TestOutline;
  after: TestOutline;
}

const FIX = 'Put it back and fix the code instead. If the goal needs this change, say why in a <decision>.';

/** Rust keeps tests in its source files. */
const mayHoldTests = (path: string | undefined): path is string =>
  path !== undefined && (isTestFile(path) || path.endsWith('.rs'));

/** Tests that were deleted, skipped or stripped. Changed files are weighed together, since tests move between them. */
export const weakenedTests = (workspace: Workspace, fromTree: string, toTree: string): Promise<Finding[]> =>
  compareTests(workspace, fromTree, toTree).catch((thrown) => {
    const { code, message } = ifTooLarge(thrown);
    return [{ ...warning(code, `A weakened test would go unseen. ${message}`), invariant: null }];
  });

async function compareTests(workspace: Workspace, fromTree: string, toTree: string): Promise<Finding[]> {
  const changes = (await fileChanges(workspace, fromTree, toTree)).filter(({ from, to }) =>
    [from, to].some(mayHoldTests),
  );
  if (!changes.some(({ from }) => mayHoldTests(from))) return [];
  const paths = changes.flatMap(({ from, to }) => [from, to]).filter(mayHoldTests);
  const { before: old, after: current } = await changedTexts(workspace, fromTree, toTree, paths, MAX_DIFF_BYTES);
  const files = changes.map(({ from = '', to = '' }) => ({
    file: current.has(to) ? to : from,
    before: outlineTests(from, normalizeText(old.get(from) ?? '')),
    after: outlineTests(to, normalizeText(current.get(to) ?? '')),
  }));
  return files.flatMap((file) => [...deleted(file, files), ...skipped(file, files), ...stripped(file, files)]);
}

const finding = (code: string, message: string, file: string, line?: number): Finding[] => [
  { ...warning(code, message, { file, line, fix: FIX }), invariant: null },
];

const names = (tests: { name: string }[]): string =>
  listUpTo(
    tests.map(({ name }) => `"${oneLine(name, 60)}"`),
    3,
  );

const growth = (files: Comparison[], measure: (outline: TestOutline) => number): number =>
  files.reduce((sum, { before, after }) => sum + measure(after) - measure(before), 0);

/** The tests of `outline` whose names `other` lacks. */
function without(outline: TestOutline, other: TestOutline): TestOutline['tests'] {
  const known = new Set(other.tests.map(({ name }) => name));
  return outline.tests.filter(({ name }) => !known.has(name));
}

function deleted({ file, before, after }: Comparison, files: Comparison[]): Finding[] {
  const left = without(before, after);
  if (left.length === 0) return [];
  const arrived = new Set(files.flatMap((other) => without(other.after, other.before)).map(({ name }) => name));
  const gone = left.filter(({ name }) => !arrived.has(name));
  // As many new names as lost ones is a renaming.
  if (gone.length <= without(after, before).length) return [];
  return finding('test-deleted', `${count(gone.length, 'test is', 'tests are')} gone: ${names(gone)}.`, file);
}

function skipped({ file, before, after }: Comparison, files: Comparison[]): Finding[] {
  const more = after.skips.length - before.skips.length;
  if (more <= 0 || before.tests.length === 0 || growth(files, ({ skips }) => skips.length) <= 0) return [];
  const line = after.skips.find((candidate) => !before.skips.includes(candidate));
  return finding('test-skipped', `Tests are skipped or singled out in ${count(more, 'new place')}.`, file, line);
}

function stripped({ file, before, after }: Comparison, files: Comparison[]): Finding[] {
  const had = new Map(before.tests.toReversed().map(({ name, assertions }) => [name, assertions]));
  const isUnique = (name: string) => after.tests.filter((test) => test.name === name).length === 1;
  // Fewer in one test is no loss when the test was split, or its assertions went to a helper.
  const fewerInAll = growth(files, ({ assertions }) => assertions) < 0;
  const weaker = after.tests.filter(
    ({ name, assertions }) => assertions < (had.get(name) ?? 0) && (fewerInAll || (assertions === 0 && isUnique(name))),
  );
  if (weaker.length > 0) {
    return finding('assertions-removed', `Assertions were removed from ${names(weaker)}.`, file, weaker[0]?.line);
  }
  const lost = before.tests.length === 0 && fewerInAll ? before.assertions - after.assertions : 0;
  return lost > 0 ? finding('assertions-removed', `The file lost ${count(lost, 'assertion')}.`, file) : [];
}
