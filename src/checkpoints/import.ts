import { join } from 'node:path';
import { fail } from '../diagnostics/diagnostic.ts';
import { isRepository, type Workspace } from '../workspace/workspace.ts';
import { fileFinder, leftOut, MAX_FILE_BYTES, withScratch } from './disk.ts';
import { firstLine, fromZ, storeGit, toZ, userGit } from './git.ts';
import { pathsIn } from './path-lists.ts';
import { takeSnapshot } from './snapshot.ts';
import { speller } from './spelling.ts';
import { EMPTY_TREE, type Entries, type Entry, entriesOf, indexInfo, writeTree } from './trees.ts';

/** The part of a commit that lies in one repository: the project's own, or a submodule at `prefix`. */
interface Part {
  prefix: string;
  files: Map<string, Entry & { size: number }>;
}

/**
 * A commit holds what filters and line-ending rules made of the files; a snapshot holds the bytes on disk. So a file
 * that the user's git finds unchanged is taken from a snapshot, and any other is checked out by that git.
 */
export async function importCommit(workspace: Workspace, ref: string): Promise<string> {
  const commit = await resolveCommit(workspace, ref);
  if (!commit) return EMPTY_TREE;
  const parts = await listCommit(workspace, '', commit);
  const rooted = (prefix: string, files: Entries) => [...files].map(([path, entry]) => [prefix + path, entry] as const);
  const committed = new Map(parts.flatMap(({ prefix, files }) => rooted(prefix, files)));
  const onDisk = await entriesOf(workspace, (await takeSnapshot(workspace, async () => pathsIn(committed))).tree);
  const imported: Entries = new Map();
  for (const part of parts) {
    for (const [path, entry] of rooted(part.prefix, await convert(workspace, part, onDisk))) imported.set(path, entry);
  }
  return writeTree(workspace, imported);
}

/** Undefined for HEAD before the first commit. */
async function resolveCommit(workspace: Workspace, ref: string): Promise<string | undefined> {
  if (firstLine(await userGit(workspace, ['rev-parse', '--is-inside-work-tree'], { allow: [128] })) !== 'true') {
    fail('no-repository', 'Git finds no repository here that it will use, so there is no commit to compare with.', {
      file: workspace.root,
      fix: 'Run `git status` to see why, or `git init` to make one.',
    });
  }
  const commit = await commitOf(workspace, workspace.root, ref);
  if (commit || ref === 'HEAD') return commit;
  return fail('bad-ref', `"${ref}" is not a commit of this repository.`, {
    fix: 'Name a branch, tag or commit. In a shallow clone, fetch it first (fetch-depth: 0 in GitHub Actions).',
  });
}

async function commitOf(workspace: Workspace, folder: string, ref: string): Promise<string | undefined> {
  const verify = async (name: string) =>
    firstLine(await userGit(workspace, ['rev-parse', '-q', '--verify', name], { folder, allow: [1] }));
  const object = !/^[-^]/.test(ref) && (await verify(ref));
  return (object && (await verify(`${object}^{commit}`))) || undefined;
}

async function listCommit(workspace: Workspace, prefix: string, commit: string): Promise<Part[]> {
  const isLeftOut = leftOut(workspace);
  const own: Part = { prefix, files: new Map() };
  const parts = [own];
  const listed = await userGit(workspace, ['ls-tree', '-rlz', commit], { folder: join(workspace.root, prefix) });
  for (const line of fromZ(listed)) {
    const tab = line.indexOf('\t');
    const [mode = '', type, blob = '', size] = line.slice(0, tab).split(/ +/);
    const path = line.slice(tab + 1);
    // A tree made by hand can name ".." or ".git", which git would never check out.
    if (isLeftOut(prefix + path) || /(^|\/)(\.\.?|\.git)(\/|$)/i.test(path)) continue;
    const folder = join(workspace.root, prefix, path);
    if (type === 'blob') own.files.set(path, { mode, blob, size: Number(size) });
    else if (isRepository(folder)) {
      // A submodule that has not been updated may lack the commit.
      const inner = (await commitOf(workspace, folder, blob)) ?? (await commitOf(workspace, folder, 'HEAD'));
      if (inner) parts.push(...(await listCommit(workspace, `${prefix}${path}/`, inner)));
    }
  }
  return parts;
}

async function convert(workspace: Workspace, { prefix, files }: Part, onDisk: Entries): Promise<Entries> {
  const folder = join(workspace.root, prefix);
  const ask = (args: string[], input?: string) => userGit(workspace, args, { folder, input, allow: [1] });
  const [above, fileMode, tagged] = await Promise.all([
    ask(['rev-parse', '--show-prefix']).then(firstLine),
    ask(['config', '--bool', 'core.fileMode']).then(firstLine),
    ask(['ls-files', '-tz']).then(fromZ),
  ]);
  const sparse = new Set(tagged.filter((line) => line.startsWith('S')).map((line) => line.slice(2)));
  const find = fileFinder(folder);
  const spell = speller(folder);
  const suspects = [...files.keys()].filter(
    (path) => files.get(path)?.blob !== onDisk.get(prefix + path)?.blob && find(path)?.isFile() && spell(path) === path,
  );
  // These paths are read from the top of the repository, as C strings.
  const names = suspects.map((path) => `"${(above + path).replace(/["\\]/g, '\\$&').replaceAll('\n', '\\n')}"\n`);
  const hashes = (await ask(['hash-object', '--stdin-paths'], names.join(''))).toString().split('\n');
  const cleaned = new Map(suspects.map((path, at) => [path, hashes[at]]));

  const [same, changed]: [Entries, Entries] = [new Map(), new Map()];
  for (const [path, { mode, blob, size }] of files) {
    const now = onDisk.get(prefix + path);
    if (blob === (cleaned.get(path) ?? now?.blob)) {
      if (now) same.set(path, fileMode === 'false' ? now : { mode, blob: now.blob });
    } else if (size <= MAX_FILE_BYTES && (now || !sparse.has(path))) changed.set(path, { mode, blob });
  }
  return new Map([...same, ...(await checkOutAndStore(workspace, folder, above, changed))]);
}

async function checkOutAndStore(workspace: Workspace, folder: string, above: string, files: Entries): Promise<Entries> {
  if (files.size === 0) return files;
  return withScratch(workspace, async (scratch) => {
    const theirs = { folder, index: join(scratch, 'their-index') };
    const input = indexInfo(new Map([...files].map(([path, entry]) => [above + path, entry])));
    const whole = ['-c', 'core.sparseCheckout=false'];
    await userGit(workspace, [...whole, 'update-index', '-z', '--index-info'], { ...theirs, input });
    await userGit(workspace, [...whole, 'checkout-index', '-a', `--prefix=${join(scratch, 'files')}/`], theirs);
    const ours = { folder: join(scratch, 'files', above), index: join(scratch, 'our-index') };
    await storeGit(workspace, ['update-index', '--add', '-z', '--stdin'], { ...ours, input: toZ([...files.keys()]) });
    return entriesOf(workspace, firstLine(await storeGit(workspace, ['write-tree'], ours)));
  });
}
