import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, resolve } from 'node:path';
import { onTestFinished } from 'vitest';
import { gitBash } from '../../src/process/shell.ts';

export const REPO = resolve(import.meta.dirname, '../..');
export const BIN = join(REPO, 'dist/solobot.cjs');

const IS_WINDOWS = process.platform === 'win32';

/** Without these, Windows starts few programs, and Node takes the real profile for the home. */
function windowsVariables(home) {
  const kept = ['SystemRoot', 'SystemDrive', 'windir', 'ComSpec', 'PATHEXT', 'ProgramFiles', 'TEMP', 'TMP'];
  return {
    ...Object.fromEntries(kept.map((name) => [name, process.env[name]])),
    USERPROFILE: home,
    APPDATA: join(home, 'AppData/Roaming'),
    LOCALAPPDATA: join(home, 'AppData/Local'),
    // Git for Windows turns on core.autocrlf there.
    GIT_CONFIG_NOSYSTEM: '1',
  };
}

const COMMIT = 'git add -A && git -c maintenance.auto=false commit --allow-empty -qm "$1"';

const SH = gitBash(process) ?? 'sh';

/** Node's flags for a quicker start of a bundle. Only vitest.config.ts turns them on, so the benchmark runs as users do. */
export const SHARED_CACHE = process.env.SHARE_CODE_CACHE
  ? ['--require', join(REPO, 'test/support/shared-code-cache.cjs')]
  : [];

/**
 * A scratch project, home and policy folder, removed when the test ends.
 * File names are relative to the project, or start with `~/` or `@policy/`.
 * With `ownCache`, the CLI keeps its code cache in this home, as it does for a user.
 */
export function sandbox(files = {}, { git = true, name = 'project', user = 'home', ownCache = false } = {}) {
  const base = realpathSync.native(mkdtempSync(join(tmpdir(), 'solobot-test-')));
  onTestFinished(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  const [root, home, policy] = [name, user, 'policy'].map((folder) => join(base, folder));
  for (const folder of [root, home, policy]) mkdirSync(folder);
  const env = { PATH: process.env.PATH, HOME: home, LANG: 'C.UTF-8', SOLOBOT_POLICY_DIR: policy };
  if (IS_WINDOWS) Object.assign(env, windowsVariables(home));
  writeFileSync(
    join(home, '.gitconfig'),
    '[user]\nname = Test\nemail = test@example.com\n[init]\ndefaultBranch = main\n',
  );
  // One shell for several commands, since a test's large process is slow to fork.
  const sh = (line, ...args) => execFileSync(SH, ['-c', line, 'sh', ...args], { cwd: root, env, stdio: 'pipe' });

  const box = {
    base,
    root,
    home,
    env,
    /** What the modules take in place of the process. */
    system: { home, cwd: root, env, platform: process.platform, now: () => new Date() },
    path: (file) => resolve(root, file.replace(/^~\//, `${home}/`).replace(/^@policy\//, `${policy}/`)),
    exists: (file) => existsSync(box.path(file)),
    read: (file) => readFileSync(box.path(file), 'utf8'),
    write(contents) {
      for (const [file, content] of Object.entries(contents)) {
        mkdirSync(dirname(box.path(file)), { recursive: true });
        const asIs = typeof content === 'string' || Buffer.isBuffer(content);
        writeFileSync(box.path(file), asIs ? content : JSON.stringify(content, null, 2));
      }
    },
    git: (...args) => execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trim(),
    commit: (message = 'Work') => void sh(COMMIT, message),
    /** Starts a program. `ended` resolves to `{ code, stdout, stderr }`. */
    start(program, args, { cwd = '.', input = '', env: extra = {} } = {}) {
      const child = spawn(program, args, { cwd: box.path(cwd), env: { ...env, ...extra } });
      onTestFinished(() => void child.kill());
      const output = { stdout: '', stderr: '' };
      for (const stream of ['stdout', 'stderr']) {
        child[stream].setEncoding('utf8').on('data', (text) => {
          output[stream] += text;
        });
      }
      child.stdin.on('error', () => {}).end(input);
      const ended = new Promise((done, failed) => {
        child.on('error', failed).on('close', (code) => done({ code, ...output }));
      });
      return { child, output, ended };
    },
    /** Runs the built CLI. */
    cli: (args, options) =>
      box.start(process.execPath, [...(ownCache ? [] : SHARED_CACHE), BIN, ...args], options).ended,
    /** Runs the built CLI with `--json`, and gives its document with the exit code as `exit`. */
    async json(args, options) {
      const { code, stdout, stderr } = await box.cli([...args, '--json'], options);
      if (!stdout) throw new Error(`No JSON from solobot ${args.join(' ')}:\n${stderr}`);
      return { ...JSON.parse(stdout), exit: code };
    },
  };

  box.write(files);
  if (git) sh(`git init -q && ${COMMIT}`, 'Start');
  return box;
}

export async function until(condition, what, limitMs = 60_000) {
  const deadline = Date.now() + limitMs;
  while (!(await condition())) {
    if (Date.now() > deadline) throw new Error(`Gave up waiting for ${what}`);
    await new Promise((wake) => setTimeout(wake, 25));
  }
}

/** A zombie does not count. */
export function isRunning(pid) {
  const id = `${pid}`.trim();
  const ask = (program, ...args) => spawnSync(program, args, { encoding: 'utf8' }).stdout.trim();
  if (IS_WINDOWS) return ask('tasklist', '/fi', `PID eq ${id}`, '/fo', 'csv', '/nh').includes(`"${id}"`);
  return /^[^Z]/.test(ask('ps', '-o', 'stat=', '-p', id));
}
