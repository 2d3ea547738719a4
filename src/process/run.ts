import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { tolerate } from '../diagnostics/diagnostic.ts';
import { systemProgram } from './find.ts';
import { gitBash } from './shell.ts';
import { bashLaunch, cmdLaunch, type Launch, programLaunch } from './windows.ts';

export interface Bounded {
  add(text: string): void;
  text(): string;
}

/** Collects a stream's first `headSize` and last `tailSize` characters. With a head, the gap is marked. */
export function bounded(headSize: number, tailSize: number): Bounded {
  let [head, tail, total] = ['', '', 0];
  return {
    add(text) {
      const room = headSize - head.length;
      total += text.length;
      head += text.slice(0, room);
      tail += text.slice(room);
      if (tail.length > 2 * tailSize) tail = tail.slice(-tailSize);
    },
    text() {
      const dropped = total - headSize - tailSize;
      if (dropped <= 0) return head + tail;
      const end = tail.slice(-tailSize).replace(/^[\uDC00-\uDFFF]/, '');
      return head ? `${head.replace(/[\uD800-\uDBFF]$/, '')}\n[${dropped} characters left out]\n${end}` : end;
    },
  };
}

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  timeoutMs?: number;
  input?: string;
  signal?: AbortSignal;
  /** Also end the descendants that left the process group, as the shells of agents do. */
  endStrays?: boolean;
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
  /** Takes over stdin and stdout, as a server's client does. The result then holds stderr alone. */
  attach?(pipes: Pick<ChildProcessWithoutNullStreams, 'stdin' | 'stdout'>): void;
}

export interface ShellResult {
  /** Null when the command was stopped, by us or by a signal. */
  exitCode: number | null;
  timedOut: boolean;
  aborted: boolean;
  /** The last million characters. */
  stdout: string;
  /** The head and the tail of both streams. */
  output: string;
  ms: number;
}

/** Goes under the user's own variables. Without it, some test scripts wait for changes and never end. */
export const UNATTENDED = { CI: 'true' };

/** How long a command has to tidy up after SIGTERM. */
const GRACE_MS = 2000;
/** How long to read on from a pipe that a daemon, which left the process group, still holds. */
const DRAIN_MS = 500;

/**
 * Lists the processes that have the mark "$1" in their environment, which they inherit wherever they move.
 * Each mark is a variable of its own, so a job within a job carries both.
 */
const STRAYS = `mark=$1; shift
strays() {
  if [ -z "$mark" ]; then :
  elif [ -d /proc/self ]; then grep -ls "SOLOBOT_JOB_$mark=" /proc/[0-9]*/environ | cut -d/ -f3
  else ps -AEww -o pid=,command= | awk "/SOLOBOT_JO[B]_$mark=/ { print \\$1 }"
  fi
}`;

/**
 * Runs its arguments beside a watcher that reads descriptor 3. That pipe closes when our process dies, even by SIGKILL,
 * and the watcher then ends the group. While it lives, the group's id cannot pass to another process.
 */
const WATCHED = `${STRAYS}
( (trap '' TERM; read _ <&3; kill -TERM 0 $(strays); sleep 1; kill -KILL $(strays) 0) >/dev/null 2>&1 & )
[ -z "$mark" ] || export "SOLOBOT_JOB_$mark=1"
exec "$@" 3<&-`;

const END_STRAYS = `${STRAYS}
kill -TERM $(strays) && sleep 0.3 && kill -KILL $(strays)`;

/** Runs a shell line in a process group of its own, and leaves none of that group behind. */
export async function runShell(command: string, options: ShellOptions): Promise<ShellResult> {
  const { env, platform } = options;
  if (platform !== 'win32') return runProgram('/bin/sh', ['-c', command], options);
  const bash = gitBash(options);
  if (!bash) return supervise(() => startOnWindows(cmdLaunch(command, options), options), options);
  // Git Bash's way of forking breaks the chain of parents that taskkill follows. Its own /proc lists what is left.
  const mark = newMark();
  const launch = bashLaunch(bash, command, { ...env, [`SOLOBOT_JOB_${mark}`]: '1' });
  const sweep = async (wasStopped: boolean) => {
    if (!wasStopped && !options.endStrays) return;
    const { program, args, env: own } = bashLaunch(bash, END_STRAYS, env);
    await once(spawn(program, [...args, mark], { env: own, stdio: 'ignore', windowsHide: true }), 'exit');
  };
  return supervise(() => startOnWindows(launch, options), options, sweep);
}

/** As `runShell`, for a program whose arguments no shell reads. */
export function runProgram(program: string, args: string[], options: ShellOptions): Promise<ShellResult> {
  const { cwd, env, platform } = options;
  if (platform === 'win32')
    return supervise(() => startOnWindows(programLaunch(program, args, options), options), options);
  const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] as const;
  const mark = options.endStrays ? newMark() : '';
  const watched = ['-c', WATCHED, 'sh', mark, program, ...args];
  const start = () => spawn('/bin/sh', watched, { cwd, env, detached: true, stdio: [...stdio] });
  return supervise(start, options, mark ? () => endStrays(mark) : undefined);
}

const newMark = () => randomBytes(16).toString('hex').toUpperCase();

const startOnWindows = ({ program, args, env, verbatim }: Launch, { cwd }: ShellOptions) =>
  spawn(program, args, { cwd, env, windowsHide: true, windowsVerbatimArguments: verbatim });

/** `sweep` ends what the end of the group does not reach. */
async function supervise(
  start: () => ChildProcessWithoutNullStreams,
  options: ShellOptions,
  sweep?: (wasStopped: boolean) => Promise<unknown>,
): Promise<ShellResult> {
  const { signal, timeoutMs } = options;
  if (signal?.aborted) return { exitCode: null, timedOut: false, aborted: true, stdout: '', output: '', ms: 0 };
  const started = performance.now();
  const child = start();
  await once(child, 'spawn');

  const [stdout, output] = [bounded(0, 1_000_000), bounded(16_000, 48_000)];
  for (const stream of options.attach ? (['stderr'] as const) : (['stdout', 'stderr'] as const)) {
    // A pipe has no code page: on Windows, each program in one command may write in an encoding of its own.
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      if (stream === 'stdout') stdout.add(text);
      output.add(text);
      options.onOutput?.(text, stream);
    });
  }
  // A command need not read its input, so a broken pipe is expected. Its exit code says how it ended.
  child.stdin.on('error', () => {});
  if (options.attach) options.attach(child);
  else child.stdin.end(options.input);

  let stopped: 'timeout' | 'abort' | undefined;
  const timers: NodeJS.Timeout[] = [];
  const stop = (why: typeof stopped) => {
    stopped ??= why;
    endGroup(child, options, 'SIGTERM');
    timers.push(setTimeout(() => endGroup(child, options, 'SIGKILL'), GRACE_MS));
  };
  const abort = () => stop('abort');
  if (timeoutMs !== undefined) timers.push(setTimeout(() => stop('timeout'), timeoutMs));
  if (signal?.aborted) abort();
  signal?.addEventListener('abort', abort);

  const closed = new Promise((done) => child.on('close', done));
  const [code] = await once(child, 'exit');
  signal?.removeEventListener('abort', abort);
  // The shell dies of SIGTERM at once; what it started may still be tidying up, and holds the pipes until it has.
  if (stopped) await pipesClosed(child, GRACE_MS);
  timers.forEach(clearTimeout);
  endGroup(child, options, 'SIGKILL');
  await sweep?.(stopped !== undefined);
  await pipesClosed(child, DRAIN_MS);
  for (const stream of child.stdio) stream?.destroy();
  await closed;
  return {
    exitCode: stopped ? null : code,
    timedOut: stopped === 'timeout',
    aborted: stopped === 'abort',
    stdout: stdout.text(),
    output: output.text(),
    ms: Math.round(performance.now() - started),
  };
}

const endStrays = (mark: string) =>
  once(spawn('/bin/sh', ['-c', END_STRAYS, 'sh', mark], { detached: true, stdio: 'ignore' }), 'exit');

function endGroup(
  child: ChildProcessWithoutNullStreams,
  { env, platform }: ShellOptions,
  signal: NodeJS.Signals,
): void {
  if (child.pid === undefined) return;
  if (platform === 'win32') {
    // Once it has ended, its id may be another's.
    if (child.exitCode !== null || child.signalCode !== null) return;
    const taskkill = systemProgram('taskkill.exe', env);
    spawn(taskkill, ['/pid', `${child.pid}`, '/t', '/f'], { stdio: 'ignore', windowsHide: true }).on('error', () =>
      child.kill(),
    );
    return;
  }
  const group = -child.pid;
  // The group may have gone already. If only zombies are left in it, macOS says EPERM.
  tolerate(['ESRCH', 'EPERM'], () => process.kill(group, signal));
}

async function pipesClosed({ stdout, stderr }: ChildProcessWithoutNullStreams, limitMs: number): Promise<void> {
  const signal = AbortSignal.timeout(limitMs);
  await Promise.allSettled([stdout, stderr].map((stream) => stream.closed || once(stream, 'close', { signal })));
}

export type Verdict = Pick<ShellResult, 'timedOut' | 'exitCode'> & { passed: boolean };

/** `passed`, `timed out` or `failed (exit 1)` */
export function verdictOf({ passed, timedOut, exitCode }: Verdict): string {
  if (passed) return 'passed';
  return timedOut ? 'timed out' : `failed (${exitCode === null ? 'killed' : `exit ${exitCode}`})`;
}
