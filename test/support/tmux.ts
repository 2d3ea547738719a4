import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { isAlive, markProcess } from '../../src/process/alive.ts';
import { until } from './sandbox.ts';

/** Runs a command in a tmux server of its own. `fault` may know a better reason why a text never came. */
export function inTmux(box, command, { cwd = '.', env = {}, columns = 100, rows = 100, fault = () => undefined } = {}) {
  const folder = mkdtempSync(join(box.base, 'tmux-'));
  const options = { cwd: box.path(cwd), env: { ...box.env, ...env }, encoding: 'utf8' };
  const tmux = (...args) => execFileSync('tmux', ['-u', '-f', '/dev/null', '-S', join(folder, 's'), ...args], options);
  const ask = (format) => tmux('display-message', '-p', `#{${format}}`).trim();
  const screen = () => tmux('capture-pane', '-p', '-J');
  const reaches = (condition, what) =>
    until(condition, what).catch((thrown) => {
      throw fault() ?? new Error(`${thrown.message} on this screen:\n${screen().trimEnd()}`);
    });
  const shows = (text, times = 1) => reaches(() => screen().split(text).length > times, JSON.stringify(text));
  const press = (...keys) => void tmux('send-keys', ...keys);

  tmux(
    ...['new-session', '-d', '-x', `${columns}`, '-y', `${rows}`, ...command, ';'],
    ...['set-option', 'remain-on-exit', 'on', ';'],
    ...['pipe-pane', `cat > '${join(folder, 'bytes')}'`],
  );
  const program = markProcess(Number(ask('pane_pid')));
  onTestFinished(async () => {
    tmux('kill-server');
    // It writes to its home until it is gone.
    await until(() => !isAlive(program), 'the program to end');
  });

  return {
    ...{ tmux, screen, shows, press },
    pid: program.pid,
    hides: (text) => reaches(() => !screen().includes(text), `the end of ${JSON.stringify(text)}`),
    /** All that the program has sent to the terminal. */
    bytes: () => readFileSync(join(folder, 'bytes'), 'utf8'),
    /** Types a line and presses Enter. */
    async type(line) {
      press('-l', '--', line);
      await shows(line);
      press('Enter');
    },
    async exitCode() {
      // tmux 3.3 can miss its child's end, until it is told again.
      await reaches(() => process.kill(Number(ask('pid')), 'SIGCHLD') && ask('pane_dead_status') !== '', 'the exit');
      return Number(ask('pane_dead_status'));
    },
  };
}
