import { basename, resolve } from 'node:path';
import { fail } from '../diagnostics/diagnostic.ts';
import { fromHome } from '../workspace/paths.ts';
import { readMarkdown, statOf } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** `run src/app.ts` and `run build` are about those files, and do not ask for their text. */
const PROSE_FILE = /\.(?:md|markdown|txt|prompt)$|^PROMPT$/i;
/** Chinese has no spaces, so "更新README.md" is a sentence unless there is such a file. */
const ONLY_A_PATH = /^(?:[A-Za-z]:)?[\w./\\~-]+\.\w+$|^[.~]{1,2}[\\/]\S+$/;
const MAX_NAME_BYTES = 255;

/** The file that a prompt is the name of, if it is nothing else. Throws if that file is missing or has no text. */
export function promptFile({ root, system }: Workspace, typed: string): { file: string; text: string } | undefined {
  // Hosts complete a file's name after an @.
  const name = typed.trim().replace(/^@/, '');
  const fitsPath = name.split(/[\\/]/).every((part) => Buffer.byteLength(part) <= MAX_NAME_BYTES);
  if (!PROSE_FILE.test(basename(name)) || name.includes('\n') || !fitsPath) return undefined;
  const places = [system.cwd, root].map((folder) => resolve(folder, fromHome(name, system.home)));
  const file = places.find((place) => statOf(place));
  if (!file) {
    if (!ONLY_A_PATH.test(name)) return undefined;
    return fail('no-prompt-file', 'The prompt is the name of a file, and there is no such file.', {
      file: places[0],
      fix: `Correct the name, or say what to do, as in "Write ${name}".`,
    });
  }
  const text = readMarkdown(file)?.trim();
  return text ? { file, text } : fail('empty-prompt', 'The file is empty.', { file, fix: 'Write the task in it.' });
}
