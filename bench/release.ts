// An earlier commit of SoloBot, built from git's history, to measure beside the present one.
import { execFileSync, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { REPO } from '../test/support/sandbox.ts';

/** All that its build reads. It uses today's node_modules, so that only SoloBot's own code differs. */
const SOURCES = ['src', 'scripts', 'package.json', 'tsconfig.json', 'LICENSE'];

/** Gives the path of that commit's command line. It is built once, into build/. */
export function buildCommit(commit) {
  const folder = join(REPO, 'build', `commit-${commit}`);
  const [bin, finished] = [join(folder, 'dist/solobot.cjs'), join(folder, 'finished')];
  if (existsSync(finished)) return bin;
  if (spawnSync('git', ['cat-file', '-e', `${commit}^{commit}`], { cwd: REPO }).status !== 0) {
    throw new Error(
      `This row compares with commit ${commit}, which git's history here lacks. ` +
        'Run it in a full clone; in a shallow one, run `git fetch --unshallow` first.',
    );
  }
  rmSync(folder, { recursive: true, force: true });
  mkdirSync(folder, { recursive: true });
  execFileSync('git', ['archive', '-o', join(folder, 'sources.tar'), commit, ...SOURCES], { cwd: REPO });
  execFileSync('tar', ['-xf', 'sources.tar'], { cwd: folder });
  symlinkSync(join(REPO, 'node_modules'), join(folder, 'node_modules'), 'junction');
  execFileSync(process.execPath, ['scripts/build.mjs', '--scratch'], { cwd: folder });
  writeFileSync(finished, '');
  return bin;
}
