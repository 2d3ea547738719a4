import { onTestFinished } from 'vitest';
import { inTmux } from '../../support/tmux.ts';
import { PLUGIN } from '../claude/built.ts';
import { CLIENT, clientEnv, UNATTENDED } from './claude.ts';
import { trustHooks } from './codex.ts';
import { scriptedModel } from './model.ts';

/** Opens the interactive client in a tmux server of its own, against the scripted model. */
export async function claudeInTerminal(box, script = () => 'ok', args = []) {
  const model = await scriptedModel(script);
  const env = clientEnv(box, model);
  onTestFinished(() => void model.close());

  // The answers to the dialogs of a first start.
  box.write({
    '~/.claude.json': {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [env.ANTHROPIC_API_KEY] },
      projects: { [box.root]: { hasTrustDialogAccepted: true } },
    },
  });
  const command = [CLIENT, ...args, '--plugin-dir', PLUGIN, ...UNATTENDED];
  const terminal = inTmux(box, command, { env, columns: 200, rows: 300, fault: () => model.faults[0] });
  await terminal.shows('accept edits on');
  return { ...terminal, requests: model.requests };
}

const SCREENS = {
  // Its background server would outlive the test, and it offers a newer model in place of an older one.
  codex: { args: ['--no-daemon', '--model', 'gpt-6-sol'], ready: 'Ask Codex', trust: trustHooks },
  gemini: { args: ['--approval-mode', 'auto_edit'], ready: 'Type your message' },
  opencode: { args: [], ready: 'Ask anything' },
};

async function installedInTerminal(host, box, script) {
  const { args, ready, trust } = SCREENS[host.name];
  await box.cli(['install', host.name]);
  await trust?.(box);
  const { env, requests, faults = [] } = await host.prepare(box, script);
  const terminal = inTmux(box, ['env', host.name, ...args], { env, columns: 200, rows: 150, fault: () => faults[0] });
  await terminal.shows(ready);
  return { ...terminal, requests };
}

/** Opens any client's screen. `sign` begins a command there. */
export async function onScreen(host, box, script) {
  const terminal = await (host.name === 'claude'
    ? claudeInTerminal(box, script)
    : installedInTerminal(host, box, script));
  return {
    ...terminal,
    sign: host.name === 'codex' ? '$' : '/',
    /** Presses Enter until `answer` comes, since a client may take one for a completion, or for a part of a paste. */
    send(answer) {
      const again = setInterval(() => terminal.press('Enter'), 1000);
      return answer.finally(() => clearInterval(again));
    },
  };
}
