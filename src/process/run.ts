import { type ChildProcessWithoutNullStreams, spawn } from 'node:child_process';
import { once } from 'node:events';
import { bounded } from './bounded.ts';

export interface ShellOptions {
  cwd: string;
  env: NodeJS.ProcessEnv;
  platform: NodeJS.Platform;
  timeoutMs?: number;
  input?: string;
  signal?: AbortSignal;
  onOutput?(text: string, stream: 'stdout' | 'stderr'): void;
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

/** How long a command has to tidy up after SIGTERM. */
const GRACE_MS = 2000;
/** How long to read on from a pipe that a daemon, which left the process group, still holds. */
const DRAIN_MS = 500;

/**
 * Runs "$1" beside a watcher that reads descriptor 3. That pipe closes when our process dies, even by SIGKILL, and the
 * watcher then ends the group. While it lives, the group's id cannot pass to another process.
 */
const WATCHED = `( (trap '' TERM; read _ <&3; kill -TERM 0; sleep 1; kill -KILL 0) >/dev/null 2>&1 & )
exec /bin/sh -c "$1" 3<&-`;

/** Runs a shell line in a process group of its own, and leaves none of that group behind. */
export async function runShell(command: string, options: ShellOptions): Promise<ShellResult> {
  const { signal, timeoutMs, platform } = options;
  if (signal?.aborted) return { exitCode: null, timedOut: false, aborted: true, stdout: '', output: '', ms: 0 };
  const started = performance.now();
  const child = start(command, options);
  await once(child, 'spawn');

  const [stdout, output] = [bounded(0, 1_000_000), bounded(16_000, 48_000)];
  for (const stream of ['stdout', 'stderr'] as const) {
    child[stream].setEncoding('utf8').on('data', (text: string) => {
      if (stream === 'stdout') stdout.add(text);
      output.add(text);
      options.onOutput?.(text, stream);
    });
  }
  // A command need not read its input.
  child.stdin.on('error', () => {}).end(options.input);

  let stopped: 'timeout' | 'abort' | undefined;
  const timers: NodeJS.Timeout[] = [];
  const stop = (why: typeof stopped) => {
    stopped ??= why;
    endGroup(child, platform, 'SIGTERM');
    timers.push(setTimeout(() => endGroup(child, platform, 'SIGKILL'), GRACE_MS));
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
  endGroup(child, platform, 'SIGKILL');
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

function start(command: string, { cwd, env, platform }: ShellOptions): ChildProcessWithoutNullStreams {
  if (platform === 'win32') return spawn(command, { cwd, env, shell: true, windowsHide: true });
  const stdio = ['pipe', 'pipe', 'pipe', 'pipe'] as const;
  return spawn('/bin/sh', ['-c', WATCHED, 'sh', command], { cwd, env, detached: true, stdio: [...stdio] });
}

function endGroup(child: ChildProcessWithoutNullStreams, platform: NodeJS.Platform, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  if (platform === 'win32') {
    if (child.exitCode === null)
      spawn('taskkill', ['/pid', `${child.pid}`, '/t', '/f']).on('error', () => child.kill());
    return;
  }
  try {
    process.kill(-child.pid, signal);
  } catch {
    // The group has already gone.
  }
}

async function pipesClosed({ stdout, stderr }: ChildProcessWithoutNullStreams, limitMs: number): Promise<void> {
  const signal = AbortSignal.timeout(limitMs);
  await Promise.allSettled([stdout, stderr].map((stream) => stream.closed || once(stream, 'close', { signal })));
}
