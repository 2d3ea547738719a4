// `--setup`: the command that prepares a new worktree, before the loop takes its baseline.
import { withoutGitState } from '../checkpoints/git.ts';
import type { Input } from '../commands/command.ts';
import { settingsFrom } from '../commands/flags.ts';
import { requireTrust } from '../commands/trust.ts';
import { loadConfig } from '../config/config.ts';
import { redactor } from '../config/redact.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { abridge, code, lines, printable } from '../diagnostics/text.ts';
import { runShell, UNATTENDED, verdictOf } from '../process/run.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Workspace } from '../workspace/workspace.ts';

export interface Setup {
  command: string;
  seconds: number;
}

/** The setup that the flag or the settings name. A project's own is asked about here, before anything is made. */
export async function chooseSetup(caller: Caller, input: Input): Promise<Setup | undefined> {
  const load = () => loadConfig(caller.workspace, settingsFrom(input));
  const { settings: known, untrusted } = load();
  // All at once, so that no refusal comes after a long setup.
  if (known['loop.worktreeSetup'] || untrusted.some(({ effect }) => effect.includes('"loop.worktreeSetup"')))
    await requireTrust(caller, input, untrusted);
  const { settings } = load();
  const command = settings['loop.worktreeSetup'];
  return command ? { command, seconds: settings['loop.worktreeSetupTimeout'] } : undefined;
}

/** Throws unless it passes. `show` gets its output as it comes. */
export async function runSetup(
  { workspace: origin, signal, progress }: Caller,
  { root, system: { env, platform } }: Workspace,
  { command, seconds }: Setup,
  show: (output: string) => void,
): Promise<void> {
  const mask = redactor(origin);
  const name = code(mask(command));
  progress?.(`Setting it up with ${name}.`);
  // A secret may be split between two pieces of output, so only whole lines are shown.
  const pending = { stdout: '', stderr: '' };
  const result = await runShell(command, {
    cwd: root,
    env: { ...UNATTENDED, ...env, ...withoutGitState(env), SOLOBOT_MAIN_CHECKOUT: origin.root },
    platform,
    signal,
    timeoutMs: seconds * 1000,
    onOutput(text, stream) {
      const end = text.lastIndexOf('\n') + 1;
      if (end > 0) show(mask(pending[stream] + text.slice(0, end)));
      pending[stream] = (end > 0 ? '' : pending[stream]) + text.slice(end);
    },
  });
  for (const rest of Object.values(pending).filter(Boolean)) show(`${mask(rest)}\n`);
  if (result.aborted) fail('setup-stopped', 'The setup was stopped, so nothing was started.');
  if (result.exitCode === 0) return;
  const verdict = `The setup ${name} ${verdictOf({ ...result, passed: false })}, so nothing was started.`;
  fail('setup-failed', lines(verdict, abridge(mask(printable(result.output).trim()), 600)), {
    fix: result.timedOut
      ? `It may take ${seconds} seconds. Raise the setting loop.worktreeSetupTimeout.`
      : 'Mend it and start again. It runs in the new worktree, and SOLOBOT_MAIN_CHECKOUT names this folder.',
  });
}
