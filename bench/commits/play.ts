// Plays one commit in a scratch clone: with the project's tests alone, and through the built command line.
import { execFileSync, spawnSync } from 'node:child_process';
import { appendFileSync, existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { isTestFile } from '../../src/ecosystems/test-files.ts';
import type { Status } from '../../src/loop/status.ts';
import { canSkipIn, skipChangedTests } from './skip.ts';

export interface Project {
  repository: string;
  /** Runs the tests and nothing else: no linter, no threshold of coverage. */
  test: string;
  /** For `--verify`. Without it, SoloBot detects the command. */
  verify?: string;
  /** Installs the dependencies in a fresh clone. */
  setup?: string;
}

export type Form = 'whole' | 'no source' | 'skipped';
export type Verdict = Pick<Status, 'state' | 'reason' | 'detail' | 'verified' | 'iteration'> & { output: string };

const CLI = resolve('dist/solobot.cjs');
const TIMEOUT_MS = 10 * 60_000;
const KEPT_VARIABLES = /^(PATH|LANG|TMPDIR|GO(ROOT|PATH|CACHE|MODCACHE|FLAGS|PROXY)|(CARGO|RUSTUP|JAVA)_HOME)$/;

const DECISION = '<decision>This is a refactor: no test can fail without it.</decision>';

/** It makes the change, says `first` and promises. If it is sent back, it changes nothing, and says `again`. */
const agentScript = (scratch: string, first: string, again: string) => `cat >>'${scratch}/prompts'
if [ -e '${scratch}/patch' ]; then
  git apply --allow-empty --whitespace=nowarn '${scratch}/patch' && rm '${scratch}/patch' || exit 1
  echo '${first}'
else
  echo '${again}'
fi
echo '<promise>TASK_COMPLETE</promise>'
`;

export const git = (repository: string, ...args: string[]): string =>
  execFileSync('git', ['-C', repository, ...args], { encoding: 'utf8', maxBuffer: 2 ** 30, stdio: 'pipe' });

export function cloneProject(project: Project, scratch: string) {
  const [cwd, home] = [join(scratch, 'project'), join(scratch, 'home')];
  mkdirSync(home);
  git(scratch, 'clone', '--quiet', '--no-checkout', project.repository, cwd);
  appendFileSync(join(cwd, '.git/info/exclude'), 'node_modules\n.venv\n__pycache__\ncoverage\n');
  const kept = Object.entries(process.env).filter(([name]) => KEPT_VARIABLES.test(name));
  const env = { ...Object.fromEntries(kept), HOME: home, npm_config_update_notifier: 'false' };
  const options = { cwd, env, encoding: 'utf8', timeout: TIMEOUT_MS, maxBuffer: 2 ** 30 } as const;
  const passes = (command: string) => spawnSync(command, { ...options, shell: true }).status === 0;

  const passing = new Set<string>();

  function checkOut(commit: string): void {
    git(cwd, 'checkout', '--quiet', '--force', '-B', 'work', commit);
    git(cwd, 'clean', '--quiet', '-ffd');
    for (const folder of [cwd, home]) rmSync(join(folder, '.solobot'), { recursive: true, force: true });
  }

  const changedFiles = (commit: string, filter = 'ADMT') =>
    git(cwd, 'diff', '--name-only', '--no-renames', '-z', `--diff-filter=${filter}`, `${commit}^`, commit)
      .split('\0')
      .filter(Boolean);

  function restore(source: string, paths: string[]): void {
    if (paths.length > 0) git(cwd, '--literal-pathspecs', 'restore', '-SW', `--source=${source}`, '--', ...paths);
  }

  function skipTests(commit: string): void {
    for (const path of changedFiles(commit, 'AM').filter(isTestFile)) {
      const text = readFileSync(join(cwd, path), 'utf8');
      // A fixture cannot be skipped, so its new cases are left out.
      if (!canSkipIn(path, text)) {
        if (changedFiles(commit, 'M').includes(path)) restore(`${commit}^`, [path]);
        continue;
      }
      const hunks = git(cwd, 'diff', '-U0', '-w', `${commit}^`, commit, '--', path).matchAll(
        /^@@ \S+ \+(\d+)(?:,(\d+))?/gm,
      );
      const lines = [...hunks].flatMap(([, start, count = 1]) =>
        Array.from({ length: Number(count) || 1 }, (_, offset) => Number(start) - 1 + offset),
      );
      writeFileSync(join(cwd, path), skipChangedTests(path, text, lines));
    }
  }

  function patchOf(commit: string, form: Form): Buffer {
    checkOut(commit);
    const source = changedFiles(commit).filter((path) => !isTestFile(path));
    if (form === 'no source') restore(`${commit}^`, source);
    if (form === 'skipped') skipTests(commit);
    return execFileSync('git', ['diff', '--binary', `${commit}^`], { cwd, env, maxBuffer: 2 ** 30 });
  }

  checkOut(git(project.repository, 'rev-parse', 'HEAD').trim());
  if (project.setup) execFileSync(project.setup, { cwd, shell: true, stdio: 'pipe' });

  return {
    hasTest: (commit: string): boolean => changedFiles(commit, 'AM').some(isTestFile),

    passesAt(commit: string): boolean {
      const id = git(cwd, 'rev-parse', commit).trim();
      if (passing.has(id)) return true;
      checkOut(id);
      if (passes(project.verify ?? project.test)) passing.add(id);
      return passing.has(id);
    },

    /** Runs the tests of the commit's parent on the commit's source. */
    keepsOldTests(commit: string): boolean {
      checkOut(commit);
      restore(`${commit}^`, changedFiles(commit).filter(isTestFile));
      return passes(project.test);
    },

    play(commit: string, form: Form, isRefactor: boolean): Verdict {
      // A spoiled change comes with an explanation at once, which is its best chance to pass.
      const [first, max] = form === 'whole' ? ['', '2'] : [DECISION, '1'];
      writeFileSync(join(scratch, 'patch'), patchOf(commit, form));
      writeFileSync(join(scratch, 'agent.sh'), agentScript(scratch, first, isRefactor ? DECISION : ''));
      writeFileSync(join(scratch, 'prompts'), '');
      checkOut(`${commit}^`);
      const args = ['run', 'Make the next change to this library', '--max', max, '--json'];
      args.push('--agent-cmd', `sh '${scratch}/agent.sh'`, ...(project.verify ? ['--verify', project.verify] : []));
      const { stdout, stderr } = spawnSync(process.execPath, [CLI, ...args], options);
      const status: Partial<Status> = JSON.parse(stdout || '{}');
      // A loop that crashed is not verified, and must not count as a refusal.
      if (!status.state || status.state === 'paused' || existsSync(join(scratch, 'patch'))) {
        throw new Error(`SoloBot did not judge ${commit} of ${project.repository}:\n${stdout}${stderr}`);
      }
      return { ...(status as Status), output: `${readFileSync(join(scratch, 'prompts'), 'utf8')}\n${stderr}` };
    },
  };
}
