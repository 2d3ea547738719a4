// Runs the `run:` checks of memory and rule files: at a stop, and at a promise.

import type { Finding } from '../checks/finding.ts';
import { dueCommands, failedCommand } from '../checks/kinds.ts';
import { untrustedCommands } from '../checks/rule-checks.ts';
import type { Settings } from '../config/schema.ts';
import { warning } from '../diagnostics/diagnostic.ts';
import { code } from '../diagnostics/text.ts';
import type { Item } from '../plan/parse.ts';
import { verdictOf } from '../process/run.ts';
import type { Caller } from '../workspace/caller.ts';
import { excerpt } from './excerpt.ts';
import { type CommandResult, runCommand } from './run-command.ts';

/** An error for each due command that fails twice, and a warning for each that is not trusted and so does not run. */
export async function runRuleCommands(
  { workspace, signal, progress }: Pick<Caller, 'workspace' | 'signal' | 'progress'>,
  settings: Settings,
  items: Item[],
  changed: string[],
): Promise<{ findings: Finding[]; ran: boolean }> {
  const options = { timeoutMs: settings['guard.verifyTimeout'] * 1000, signal };
  const results = new Map<string, CommandResult>();
  async function resultOf(command: string): Promise<CommandResult> {
    progress?.(`Running ${command}`);
    const first = await runCommand(workspace, command, options);
    return first.passed || first.timedOut ? first : runCommand(workspace, command, options);
  }

  const findings: Finding[] = [];
  for (const due of dueCommands(workspace, items, changed)) {
    const { item, check } = due;
    if (untrustedCommands(workspace, [{ ...item, checks: [check] }]).length > 0) {
      const details = { file: item.file, line: item.line, fix: 'For the user: `solobot trust` allows it.' };
      const message = `${code(check.source)} is due, and was not run because it is not trusted yet.`;
      findings.push({ ...warning('untrusted', message, details), invariant: item.text });
      continue;
    }
    const result = results.get(check.command) ?? (await resultOf(check.command));
    results.set(check.command, result);
    if (!result.passed) findings.push(failedCommand(due, verdictOf(result), excerpt(result.output, 2000)));
  }
  return { findings, ran: results.size > 0 };
}
