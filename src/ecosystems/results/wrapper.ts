// Stands in for a program on the PATH of one command, for a runner that no variable can ask for results.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { tolerate, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { findProgram } from '../../process/find.ts';
import { resolveLinks, within } from '../../workspace/paths.ts';
import { readText } from '../../workspace/read.ts';
import type { TestRun } from './results.ts';

/** Names the run's root. Each runner takes it away from its tests, so that a runner which they start is not counted. */
export const RESULTS_VARIABLE = 'SOLOBOT_RESULTS';

/** These builds store where they found a program, and a wrapper is gone once the command ends. */
const STORES_PATHS = ['CMakeLists.txt', 'meson.build', 'configure'];

export const quoted = (text: string): string => `'${text.replaceAll("'", `'\\''`)}'`;

/**
 * Wraps those of the programs that are installed, and gives the variables that put the wrappers to use.
 * `prepare` is shell code that runs before the real program is started.
 */
export function wrapPrograms(run: TestRun, programs: string[], prepare: string): NodeJS.ProcessEnv {
  // Only a POSIX shell could start the wrapper, and Git Bash spells its folder in another way on the PATH.
  if (run.platform === 'win32') return {};
  const installed = programs.filter((name) => findProgram(name, run.env, run.platform));
  if (installed.length === 0 || STORES_PATHS.some((file) => existsSync(join(run.root, file)))) return {};
  const bin = join(run.folder, 'bin');
  mkdirSync(bin);
  // The wrapper leaves the PATH, or a version manager's own wrapper would find it again.
  const script = `#!/bin/sh
solobot_bin=:${quoted(bin)}: solobot_path=:$PATH:
while [ "\${solobot_path#*"$solobot_bin"}" != "$solobot_path" ]; do
  solobot_path=\${solobot_path%%"$solobot_bin"*}:\${solobot_path#*"$solobot_bin"}
done
solobot_path=\${solobot_path#:}
PATH=\${solobot_path%:}
${prepare}
exec "\${0##*/}" "$@"
`;
  for (const name of installed) writeFileSync(join(bin, name), script, { mode: 0o755 });
  return { PATH: `${bin}${delimiter}${run.env.PATH}`, [RESULTS_VARIABLE]: run.root };
}

/** What a wrapper in JavaScript can call. It ends as the real program ends. */
const RECORDER = String.raw`
const { spawn, spawnSync } = require('child_process');
const [program, nodeOptions, ...args] = process.argv.slice(2);
const env = { ...process.env, NODE_OPTIONS: nodeOptions || undefined, ${RESULTS_VARIABLE}: undefined };

const ask = (words) => spawnSync(program, words, { env, encoding: 'utf8', maxBuffer: Infinity, stdio: ['ignore', 'pipe', 'ignore'] }).stdout || '';

function start(words, stdio, onEnd) {
  const child = spawn(program, words, { env, stdio });
  for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, () => child.kill(signal));
  child.on('close', (code, signal) => {
    process.exitCode = onEnd(code);
    if (signal) process.removeAllListeners(signal).kill(process.pid, signal);
  });
  return child;
}

function passOn() {
  env.${RESULTS_VARIABLE} = process.env.${RESULTS_VARIABLE};
  start(args, 'inherit', (code) => code);
}

// show(line, stream) gives what the command itself would have printed for that line.
function record(words, facts, show, exitCode = (code) => code) {
  const lines = [];
  const file = __filename + '.' + Date.now() + '.' + process.pid + '.json';
  const child = start(words, ['inherit', 'pipe', 'pipe'], (code) => {
    const text = lines.map(([stream, line]) => [stream, Buffer.from(line, 'latin1').toString().replace(/\r?\n$/, '')]);
    require('fs').writeFileSync(file, JSON.stringify({ ...facts, cwd: process.cwd(), lines: text }));
    return exitCode(code);
  });
  for (const stream of ['stderr', 'stdout']) {
    let rest = '';
    const take = (line) => {
      lines.push([stream, line]);
      return show(line, stream);
    };
    // As Latin-1, every byte comes out as it went in.
    const write = (text) => text && process[stream].write(text, 'latin1');
    process[stream].on('error', () => child[stream].destroy());
    child[stream].setEncoding('latin1').on('end', () => write(rest && take(rest)));
    child[stream].on('data', (text) => {
      const parts = text.split('\n');
      parts[0] = rest + parts[0];
      rest = parts.pop();
      write(parts.map((line) => take(line + '\n')).join(''));
    });
  }
}
`;

/** One start of a wrapped program. */
export interface Recording {
  cwd: string;
  lines: [stream: 'stdout' | 'stderr', text: string][];
}

/** Hands `program` to `script`, which calls `passOn` or `record`, when one of its arguments is one of `words`. */
export function recordProgram<Facts>(run: TestRun, program: string, words: string[], script: string) {
  const name = `${program}-wrapper.cjs`;
  // Inside opencode, this process is not Node.
  const node = process.versions.bun ? findProgram('node', run.env, run.platform) : process.execPath;
  const handOver = `[ "$${RESULTS_VARIABLE}" = ${quoted(run.root)} ] && for solobot_word do
  case $solobot_word in ${words.join('|')})
    exec env NODE_OPTIONS= ${quoted(node ?? '')} ${quoted(join(run.folder, name))} ${program} "$NODE_OPTIONS" "$@"
  esac
done`;
  const env = node ? wrapPrograms(run, [program], handOver) : {};
  if (env.PATH) writeFileSync(join(run.folder, name), RECORDER + script);
  const recordings = () =>
    filesOf(run, `${name}.`).map((file) => JSON.parse(readFileSync(file, 'utf8')) as Recording & Facts);
  return { env, recordings };
}

export const filesOf = ({ folder }: TestRun, prefix: string): string[] =>
  readdirSync(folder)
    .filter((name) => name.startsWith(prefix))
    .sort()
    .map((name) => join(folder, name));

/** Relative to the project, or null if it is outside. */
export function inProject({ root }: TestRun, path: string): string | null {
  const inside = within(root, path) ?? within(resolveLinks(root), path);
  return inside === undefined ? null : inside || '.';
}

export const sourceOf = (file: string): string => tolerate(UNREADABLE, () => readText(file)) ?? '';
