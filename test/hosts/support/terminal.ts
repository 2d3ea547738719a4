import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import { isAlive, markProcess } from '../../../src/process/alive.ts';
import { PLUGIN } from '../../plugin/built.ts';
import { until } from '../../support/sandbox.ts';
import { CLIENT, clientEnv, UNATTENDED } from './claude.ts';
import { scriptedModel } from './model.ts';

/** Opens the interactive client in a tmux server of its own, against the scripted model. */
export async function claudeInTerminal(box, script = () => 'ok', args = []) {
  const model = await scriptedModel(script);
  const env = { ...box.env, ...clientEnv(model) };
  const tmux = (...args) =>
    execFileSync('tmux', ['-u', '-S', join(box.base, 'tmux'), ...args], { cwd: box.root, env, encoding: 'utf8' });
  const screen = () => tmux('capture-pane', '-p', '-J');
  const shows = (text, times = 1) =>
    until(() => screen().split(text).length > times, JSON.stringify(text)).catch((fault) => {
      throw model.faults[0] ?? new Error(`${fault.message} on this screen:\n${screen().trimEnd()}`);
    });

  // The answers to the dialogs of a first start.
  box.write({
    '~/.claude.json': {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
      projects: { [box.root]: { hasTrustDialogAccepted: true } },
    },
  });
  tmux('new-session', '-d', '-x', '200', '-y', '300', CLIENT, ...args, '--plugin-dir', PLUGIN, ...UNATTENDED);
  const client = markProcess(Number(tmux('display-message', '-p', '#{pane_pid}')));
  onTestFinished(async () => {
    tmux('kill-server');
    // The client writes to its home until it is gone.
    await until(() => !isAlive(client), 'the client to end');
    model.close();
  });
  await shows('accept edits on');

  return {
    requests: model.requests,
    screen,
    shows,
    /** Types a line and presses Enter. */
    async type(line) {
      tmux('send-keys', '-l', line);
      await shows(line);
      tmux('send-keys', 'Enter');
    },
  };
}
