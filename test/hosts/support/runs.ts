import { BIN, sandbox } from '../../support/sandbox.ts';
import { driver as claude } from './claude.ts';
import { driver as codex } from './codex.ts';
import { driver as gemini } from './gemini.ts';
import { driver as opencode } from './opencode.ts';
import { NO_REVIEWER, USER_SETTINGS } from './project.ts';

export const AGENTS = { claude, codex, gemini, opencode };

/** A reply that never comes. */
export const silence = () => new Promise(() => {});

/** A project whose runner tries again at once after a fault. */
export const project = (files = {}) =>
  sandbox(
    { 'a.txt': 'a', [USER_SETTINGS]: { ...NO_REVIEWER, loop: { backoff: 0.01 } }, ...files },
    { name: 'my 项目' },
  );

/** Points a client at the scripted model. `start` then starts a command of the CLI, and `run` a whole loop. */
export async function runnerOn(host, box, script, more = {}) {
  const { env, requests, faults = [] } = await host.prepare(box, script);
  const start = (command, ...args) => {
    const started = box.start(process.execPath, [box.bin ?? BIN, command, '--json', ...args], {
      env: { ...env, ...more },
    });
    const result = started.ended.then(({ code, stdout, stderr }) => {
      if (faults.length > 0) throw faults[0];
      return { ...(stdout && JSON.parse(stdout)), exit: code, said: stderr };
    });
    return { ...started, result };
  };
  const begin = (...args) => start('run', 'Ship the-export', '--agent', host.name, ...args);
  return { requests, start, begin, run: (...args) => begin(...args).result };
}
