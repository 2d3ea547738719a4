import { loadConfig } from '../../config/config.ts';
import type { Settings } from '../../config/schema.ts';
import { type Diagnostic, isError } from '../../diagnostics/diagnostic.ts';
import { Failure, fail } from '../../diagnostics/failure.ts';
import { watchedFiles } from '../../guard/watched.ts';
import { readChannels } from '../../loop/channels/channels.ts';
import type { Loop } from '../../loop/state.ts';
import { type PlanFiles, parsePlan, planTrustRequests, readPlanFiles, untrustedPlanLinks } from '../../plan/plan.ts';
import { proofCommands, type Seal } from '../../plan/seal.ts';
import { readSpec } from '../../plan/specs/spec.ts';
import type { Caller, Input } from '../command.ts';
import { requireTrust } from '../consent.ts';
import { isAuthored } from './goal-choice.ts';

export type Draft = Omit<Seal, 'plan' | 'settings' | 'watched'>;

function throwErrors(diagnostics: Diagnostic[]): void {
  if (diagnostics.some(isError)) throw new Failure(diagnostics.filter(isError));
}

/** The plan's files as they stand. Throws if one cannot be read. */
export async function currentPlanFiles(caller: Caller, input: Input): Promise<PlanFiles> {
  await requireTrust(caller, input, untrustedPlanLinks(caller.workspace));
  const problems: Diagnostic[] = [];
  const files = readPlanFiles(caller.workspace, problems);
  throwErrors(problems);
  return files;
}

/** A loop's seal, redrafted from the plan and the spec as they stand on disk. */
export async function asItStands(caller: Caller, input: Input, loop: Loop, old: Draft): Promise<Draft> {
  const { workspace } = caller;
  const files = await currentPlanFiles(caller, input);
  const problems: Diagnostic[] = [];
  const spec = old.spec && { ...old.spec, ...readSpec(workspace, old.spec, problems) };
  throwErrors(problems);
  if (spec?.tasks.length === 0) {
    fail('no-tasks', "The spec's tasks are gone.", {
      file: spec.tasksFile,
      fix: `Put them back, or run ${caller.spell('cancel')}.`,
    });
  }
  return { ...old, files, spec, authoredGoal: isAuthored(workspace, files.goal, loop) };
}

/**
 * Checks a draft, asks for the trust that it needs, and completes it. Writes nothing in the project.
 * With `pinned`, those settings stay in force, whatever the settings files say by now.
 */
export async function sealDraft(
  caller: Caller,
  input: Input,
  draft: Draft,
  pinned?: Settings,
): Promise<{ seal: Seal; diagnostics: Diagnostic[] }> {
  const { workspace } = caller;
  const given = { ...pinned, ...draft.flags };
  const problems: Diagnostic[] = [];
  const plan = parsePlan(workspace, draft.files, problems);
  const { untrusted, policyDiagnostics } = loadConfig(workspace, given);
  throwErrors([...problems, ...policyDiagnostics]);
  const channels = readChannels(workspace);
  await requireTrust(caller, input, [...untrusted, ...channels.untrusted, ...planTrustRequests(plan)]);

  const { settings, diagnostics } = loadConfig(workspace, given);
  const commands = proofCommands(plan, settings, draft.detected, draft.commands);
  return {
    seal: { ...draft, plan, settings, commands, watched: watchedFiles(workspace, settings) },
    diagnostics: [...diagnostics, ...channels.diagnostics],
  };
}
