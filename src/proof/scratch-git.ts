// Gives a scratch copy the project's history, for tests that call git.

import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { userGit } from '../checkpoints/git.ts';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { copyFile } from '../workspace/files.ts';
import type { Workspace } from '../workspace/workspace.ts';

/**
 * Writes a `.git` that borrows the project's objects, and has no remote through which to change the real one.
 * `git clone` would take more processes, and refuses another user's repository even if `safe.directory` names it.
 */
export async function borrowHistory(workspace: Workspace, folder: string): Promise<void> {
  const ask = async (...args: string[]) => `${await userGit(workspace, args, { allow: [1] })}`.split('\n').slice(0, -1);
  // There is no HEAD before the first commit.
  const [[own = '', common = '', hash, commit], refs] = await Promise.all([
    ask('rev-parse', '--git-dir', '--git-common-dir', '--show-object-format', '--verify', '--quiet', 'HEAD'),
    ask('for-each-ref', '--format=%(HEAD)%(objectname) %(refname)'),
  ]);
  const [ownFolder, commonFolder] = [resolve(workspace.root, own), resolve(workspace.root, common)];
  const branch = refs.find((line) => line.startsWith('*'))?.split(' ')[1];
  const format = hash === 'sha1' ? '0' : `1\n[extensions]\nobjectformat = ${hash}`;
  const files = {
    HEAD: branch ? `ref: ${branch}\n` : `${commit ?? 'ref: refs/heads/main'}\n`,
    config: `[core]\nbare = false\nlongpaths = true\nrepositoryformatversion = ${format}\n`,
    'packed-refs': refs.map((line) => `${line.slice(1)}\n`).join(''),
    'objects/info/alternates': `${join(commonFolder, 'objects')}\n`,
  };

  const git = join(folder, '.git');
  for (const name of ['objects/info', 'refs', 'info']) mkdirSync(join(git, name), { recursive: true });
  for (const [name, text] of Object.entries(files)) writeFileSync(join(git, name), text);
  const copy = (from: string, name: string) => tolerate(['ENOENT'], () => copyFile(join(from, name), join(git, name)));
  for (const name of ['shallow', 'info/exclude']) copy(commonFolder, name);
  for (const name of readdirSync(ownFolder)) if (/^(index$|sharedindex\.)/.test(name)) copy(ownFolder, name);
}
