import { fromZ, userGit } from '../../checkpoints/git.ts';
import { maskTokens } from '../../config/secrets.ts';
import { attempt, type Diagnostic, error, warning } from '../../diagnostics/diagnostic.ts';
import { listNotes } from '../../memory/notes/notes.ts';
import { projectFile, within } from '../../workspace/paths.ts';
import { readText } from '../../workspace/read.ts';
import type { Examined } from './examined.ts';

/** Secrets in the project's settings, memory, notes and plan, in files that git holds or would add. */
export async function committedSecrets(examined: Examined): Promise<Diagnostic[]> {
  const { workspace, config, memory } = examined;
  const plan = (['goal', 'invariants', 'decisions'] as const).map((name) => ({ file: projectFile(workspace, name) }));
  const texts = [...memory.sources, ...memory.nested().sources, ...listNotes(workspace).notes, ...plan];
  const secrets = [
    ...config.projectSecrets.map(({ key, file, line }) => ({ file, line, what: `"${key}"`, move: MOVE_SETTING })),
    ...texts.flatMap(({ file }) =>
      tokenLines(file).map((line) => ({ file, line, what: 'This line', move: MOVE_TEXT })),
    ),
  ];
  const paths = secrets.flatMap(({ file }) => within(workspace.root, file) ?? []);
  if (paths.length === 0) return [];
  const ask = ['--literal-pathspecs', 'ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard', '--'];
  // Git exits 128 where there is no repository. Its lines are "H path", or "? path" for an untracked file.
  const listed = fromZ(await userGit(workspace, [...ask, ...paths], { allow: [128] }));
  return secrets.flatMap(({ what, move, ...place }) => {
    const entry = listed.find((line) => line.slice(2) === within(workspace.root, place.file));
    if (!entry) return [];
    return entry.startsWith('?')
      ? warning('secret', `${what} holds a secret, and git does not ignore the file.`, { ...place, fix: move })
      : error('secret', `${what} holds a secret, and git tracks the file.`, { ...place, fix: `${move} ${REVOKE}` });
  });
}

const MOVE_SETTING = 'Move the entry to ~/.solobot/settings.json, or keep this file out of git.';
const MOVE_TEXT = 'Remove it, and name an environment variable instead.';
const REVOKE = 'If it was ever pushed, revoke it.';

function tokenLines(file: string): number[] {
  const lines = (attempt([], () => readText(file)) ?? '').split('\n');
  return lines.flatMap((line, index) => (maskTokens(line) === line ? [] : [index + 1]));
}
