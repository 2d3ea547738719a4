import { changedPaths } from '../../checks/capture.ts';
import { isOwnFile } from '../../checks/finding.ts';
import { isTestFile } from '../../ecosystems/test-files.ts';
import { failuresText } from '../texts.ts';
import type { Gate, PromisedFiles, Proof } from './gate.ts';

export const commandsPass: Gate = {
  object({ evidence, proof }) {
    const passed = (command: string) => evidence.some((result) => result.command === command && result.passed);
    return proof.required.every(passed) ? undefined : { forAgent: failuresText(evidence) };
  },
};

const PROSE = /\.(md|markdown|rst|adoc)$|(^|\/)docs?\/.*\.txt$|(^|\/)(readme|licen[cs]e|changelog|notes?)(\.txt)?$/i;

/** An agent keeps these for itself on any task, so alone they do not show that the task was about prose. */
const WORKING_NOTES = /(^|\/)(notes?|todo|plan|progress|status|summary|scratch\w*)\.\w+$/i;
const ASKS_FOR_NOTES = /\b(notes?|todo|plan|progress|status|summar\w+|write.?up)\b|笔记|记录|计划|进度|总结/i;

/** The commands that a promise needs. The detected one is skipped if only prose changed: failing tests must not hold up a README. */
export async function chooseCommands({
  deps,
  baseline,
  current,
}: PromisedFiles): Promise<Pick<Proof, 'required' | 'skipped'>> {
  const { workspace, seal } = deps;
  const changed = (await changedPaths(workspace, baseline, current)).filter((path) => !isOwnFile(path));
  const isWriting = changed.some((path) => !WORKING_NOTES.test(path) || ASKS_FOR_NOTES.test(seal.prompt));
  const onlyProse = isWriting && changed.every((path) => PROSE.test(path) && !isTestFile(path));
  const skipped = seal.commands.find(({ origin }) => origin === 'detected' && onlyProse)?.command ?? null;
  return { required: seal.commands.map(({ command }) => command).filter((command) => command !== skipped), skipped };
}
