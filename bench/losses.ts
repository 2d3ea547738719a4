// `npm run bench:losses -- [--list] REPOSITORY...` counts the commits that would draw the warning of a large loss.
// It takes every commit with one parent, on every branch, and writes nothing to the repositories.
import { execFileSync } from 'node:child_process';
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { basename, join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { createStore } from '../src/checkpoints/repository.ts';
import { entriesOf, pick, writeTree } from '../src/checkpoints/trees.ts';
import { largeLosses } from '../src/checks/large-losses.ts';
import { located } from '../src/diagnostics/diagnostic.ts';
import { printable } from '../src/diagnostics/text.ts';
import { stateFile } from '../src/workspace/paths.ts';
import { openWorkspace, type Workspace } from '../src/workspace/workspace.ts';

const TARGET = 0.02;
const SUBMODULE = '160000';

const git = (repository: string, ...args: string[]): string =>
  execFileSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' }).trim();

/** An empty project whose checkpoint store reads the repository's objects. */
async function storeOver(repository: string, home: string): Promise<Workspace> {
  const objects = resolve(repository, git(repository, 'rev-parse', '--git-path', 'objects'));
  const cwd = join(home, 'project');
  mkdirSync(join(cwd, '.solobot'), { recursive: true });
  const workspace = openWorkspace({ home, cwd, env: process.env, platform: process.platform, now: () => new Date() });
  await createStore(workspace);
  const info = stateFile(workspace, 'checkpoints', 'objects', 'info');
  mkdirSync(info, { recursive: true });
  writeFileSync(join(info, 'alternates'), `${objects}\n`);
  return workspace;
}

async function measure(repository: string, home: string, list?: boolean) {
  const workspace = await storeOver(repository, home);
  const log = ['log', '--all', '--min-parents=1', '--max-parents=1', '--raw', '--no-renames', '--format=%x00%H %P %s'];
  const commits = git(repository, ...log)
    .split('\0')
    .slice(1);
  let warned = 0;
  for (const entry of commits) {
    const [commit = '', parent = '', ...subject] = entry.split('\n', 1).join().split(' ');
    // No checkpoint holds a submodule as a commit.
    const hasSubmodule = new RegExp(`^:(\\d+ )?${SUBMODULE} `, 'm').test(entry);
    const treeOf = async (id: string) => (hasSubmodule ? writeTree(workspace, await filesOf(workspace, id)) : id);
    const findings = await largeLosses(workspace, await treeOf(parent), await treeOf(commit), () => false);
    if (findings.length === 0) continue;
    warned++;
    const heading = `${basename(repository)} ${commit.slice(0, 8)} ${subject.join(' ')}`;
    if (list) console.error(printable([heading, ...findings.map(located)].join('\n  ')));
  }
  return { name: basename(repository), commits: commits.length, warned };
}

async function filesOf(workspace: Workspace, commit: string) {
  const entries = await entriesOf(workspace, commit);
  return pick(entries, (path) => entries.get(path)?.mode !== SUBMODULE);
}

async function main(): Promise<void> {
  const { values, positionals } = parseArgs({ options: { list: { type: 'boolean' } }, allowPositionals: true });
  if (positionals.length === 0) throw new Error('Name the folders of git repositories. --list shows each warning.');
  const rows = [];
  const all = { name: 'All', commits: 0, warned: 0 };
  for (const repository of positionals) {
    const home = mkdtempSync(join(tmpdir(), 'solobot-losses-'));
    try {
      const row = await measure(resolve(process.env.INIT_CWD ?? '.', repository), home, values.list);
      rows.push(row);
      all.commits += row.commits;
      all.warned += row.warned;
    } finally {
      rmSync(home, { recursive: true, force: true });
    }
  }
  if (all.commits === 0) throw new Error('These repositories have no commit with one parent.');
  console.log('| Repository | Commits | Warned | Rate |\n|---|---|---|---|');
  for (const { name, commits, warned } of [...rows, all]) {
    console.log(`| ${name} | ${commits} | ${warned} | ${((100 * warned) / (commits || 1)).toFixed(1)}% |`);
  }
  if (all.warned / all.commits >= TARGET) process.exitCode = 1;
}

main().catch((thrown) => {
  console.error(thrown.message);
  process.exitCode = 2;
});
