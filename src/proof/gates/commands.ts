import { posix } from 'node:path';
import { changedPaths } from '../../checks/capture.ts';
import { isOwnFile } from '../../checks/finding.ts';
import type { Capture } from '../../checks/fingerprints.ts';
import { listUpTo, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { isTestFile } from '../../ecosystems/test-files.ts';
import type { Seal } from '../../plan/seal.ts';
import { taskFilesOf } from '../../plan/specs/spec.ts';
import { failsAsBefore, isAccepted } from '../commands.ts';
import { failuresText } from '../texts.ts';
import { hasTestChecks } from './criteria.ts';
import type { Facts, Gate, PromisedFiles, Proof } from './gate.ts';

export const commandsPass: Gate = {
  object: (facts) => (failsAnew(facts) ? { forAgent: failuresText(facts.evidence) } : undefined),
};

const failsAnew = ({ evidence, proof }: Facts): boolean =>
  !proof.required.every((command) =>
    evidence.some((result) => result.command === command && (result.passed || failsAsBefore(result))),
  );

/** Mending an old failure may be the task, so the agent goes on until it says that it is not. */
export const noOldFailures: Gate = {
  object(facts) {
    const left = facts.evidence.filter(
      (result) => facts.proof.required.includes(result.command) && !isAccepted(result),
    );
    if (left.length === 0 || failsAnew(facts)) return undefined;
    const forAgent = paragraphs(
      failuresText(left),
      'If mending that is part of the task, mend it. If it is not, say why in `<decision>…</decision>` and promise again: the user will then review it.',
    );
    if (!facts.proof.explained) return { forAgent };
    const names = left.flatMap(({ failing }) =>
      failing.flatMap(({ test, waived }) => (waived ? [] : oneLine(test, 100))),
    );
    const summary = `What failed at the start still fails: ${listUpTo(names, 5)}.`;
    return { review: { reason: 'old-failures', summary, isWorthSendingBack: () => false } };
  },
};

const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)docs?\/.*\.txt$|(^|\/)(readme|licen[cs]e|changelog|notes?)(\.txt)?$/i;

/** An agent keeps these for itself on any task, so alone they do not show that the task was about prose. */
const WORKING_NOTES = /(^|\/)(notes?|todo|plan|progress|status|summary|scratch\w*)\.\w+$/i;
const ASKS_FOR_NOTES = /\b(notes?|todo|plan|progress|status|summar\w+|write.?up)\b|笔记|记录|计划|进度|总结/i;

export type Scope = Pick<Proof, 'required' | 'skipped' | 'change' | 'onlyTicks' | 'reopened' | 'explained'>;

/** The commands that a promise needs. The detected one is skipped if only prose changed: failing tests must not hold up a README. */
export async function chooseCommands(work: PromisedFiles, reopenedAt?: Capture): Promise<Omit<Scope, 'explained'>> {
  const { workspace, seal } = work.deps;
  const since = async (from: Capture) =>
    (await changedPaths(workspace, from, work.current)).filter((path) => !isOwnFile(path) && !work.generated.has(path));
  const isProse = (paths: string[]) => paths.every((path) => PROSE.test(path) && !isTestFile(path));
  const differing = await since(work.baseline);
  const changed = withoutTicks(seal, differing);
  // The commands are for all of the work, but only what came after a reopening answers it.
  const lately = reopenedAt ? await since(reopenedAt) : differing;
  // A rewind to the start also differs from the reopening, and is no work.
  const counted = changed.length > 0 ? withoutTicks(seal, lately) : [];
  const isWriting =
    isProse(changed) && changed.some((path) => !WORKING_NOTES.test(path) || ASKS_FOR_NOTES.test(seal.prompt));
  const skipped =
    seal.commands.find(({ origin }) => origin === 'detected' && isWriting && !hasTestChecks(seal.plan))?.command ??
    null;
  return {
    required: seal.commands.map(({ command }) => command).filter((command) => command !== skipped),
    skipped,
    change: counted.length === 0 ? 'none' : isProse(counted) ? 'prose' : 'code',
    onlyTicks: counted.length === 0 && lately.length > 0,
    reopened: reopenedAt !== undefined,
  };
}

/** A tick is a claim and no work. Nor are notes on the progress, unless a task asks for that file. */
function withoutTicks({ spec, lists = [] }: Seal, changed: string[]): string[] {
  // A list that had no tasks is itself what the agent was asked to write.
  const all = [...lists, ...taskFilesOf(spec).map((file) => ({ file, tasks: spec?.tasks ?? [] }))].filter(
    ({ tasks }) => tasks.length > 0,
  );
  if (all.length === 0) return changed;
  const asked = all
    .flatMap(({ tasks }) => tasks.flatMap(({ text, details }) => [text, ...details]))
    .join('\n')
    .toLowerCase();
  const isNotes = (path: string) =>
    WORKING_NOTES.test(path) && /\.(md|txt)$/i.test(path) && !asked.includes(posix.parse(path).name.toLowerCase());
  return changed.filter((path) => !all.some(({ file }) => file === path) && !isNotes(path));
}
