import { onTestFinished } from 'vitest';
import { inTmux } from '../../support/tmux.ts';
import { PLUGIN } from '../claude/built.ts';
import { CLIENT, clientEnv, UNATTENDED } from './claude.ts';
import { scriptedModel } from './model.ts';

/** Opens the interactive client in a tmux server of its own, against the scripted model. */
export async function claudeInTerminal(box, script = () => 'ok', args = []) {
  const model = await scriptedModel(script);
  const env = clientEnv(model);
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
