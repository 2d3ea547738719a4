import { loadConfig } from '../config/config.ts';
import { findEntry, modelNames } from '../config/model-entries.ts';
import { programOf } from '../config/programs.ts';
import { AGENT_NAMES, BUILTIN, type Settings } from '../config/schema.ts';
import { fail } from '../diagnostics/diagnostic.ts';
import { listUpTo } from '../diagnostics/text.ts';
import { workerOf } from '../loop/review.ts';
import type { Agent } from '../loop/state.ts';
import { runShell } from '../process/run.ts';
import { usesCmd } from '../process/shell.ts';
import { nameOf, reviewerOf } from '../proof/reviewer/choice.ts';
import type { Caller } from '../workspace/caller.ts';
import type { Workspace } from '../workspace/workspace.ts';

/** Throws if the reviewer that the user named cannot be started, so that they learn it now and not at the loop's end. */
export async function requireReviewer({ workspace }: Caller, settings: Settings): Promise<void> {
  const reviewer = reviewerOf(settings, undefined);
  if (!reviewer) return;
  if ('command' in reviewer) return requireProgram(workspace, reviewer.command);
  const named = settings['guard.reviewer'];
  if (reviewer.name === BUILTIN) {
    const { resources } = loadConfig(workspace).agent;
    const names = ['none', ...AGENT_NAMES.filter((name) => name !== BUILTIN), ...modelNames(resources)];
    if (!findEntry(resources, reviewer.model)) {
      fail('no-reviewer', `The reviewer "${named}" is no host, and no model that is configured and trusted.`, {
        fix: `Give --reviewer one of ${listUpTo(names, 15)}.`,
      });
    }
  }
  if (programOf(reviewer.name, workspace.system)) return;
  const program = reviewer.name === BUILTIN ? 'solobot' : reviewer.name;
  fail('no-reviewer', `The reviewer "${named}" needs ${program}, which is not on the PATH.`, {
    fix: 'Install it, or choose another with --reviewer.',
  });
}

/** Only a plain first word can be checked without running the command. */
async function requireProgram({ root, system }: Workspace, command: string): Promise<void> {
  const program = /^[\w./-]+(?=\s|$)/.exec(command)?.[0];
  if (!program || usesCmd(system)) return;
  if ((await runShell(`command -v ${program}`, { ...system, cwd: root })).exitCode === 0) return;
  fail('no-reviewer', `The reviewer's command starts with ${program}, and there is no such program.`, {
    fix: 'Correct --reviewer-cmd or guard.reviewerCommand.',
  });
}

/** For the start message. */
export function reviewerText({ workspace, session }: Caller, settings: Settings, agent: Agent | null): string {
  const reviewer = reviewerOf(settings, workerOf(session, agent));
  if (!reviewer) return 'None. --reviewer or --reviewer-cmd names one.';
  if ('name' in reviewer && !programOf(reviewer.name, workspace.system))
    return `None, since ${reviewer.name} is not on the PATH. --reviewer or --reviewer-cmd names another.`;
  return `${nameOf(reviewer)} reads the finished work, and may object (--reviewer none turns it off)`;
}
