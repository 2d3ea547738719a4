import { changedPaths } from '../../checks/capture.ts';
import { located } from '../../diagnostics/diagnostic.ts';
import { lines } from '../../diagnostics/text.ts';
import { runRuleCommands } from '../rule-commands.ts';
import { findingsText } from '../texts.ts';
import type { Gate, PromisedFiles } from './gate.ts';

/** It runs beside the proof commands, so that what it writes is not held against the agent either. */
export async function runDueRules({ deps, baseline, current, generated }: PromisedFiles) {
  const { workspace, seal } = deps;
  const changed = (await changedPaths(workspace, baseline, current)).filter((path) => !generated.has(path));
  return runRuleCommands(
    deps,
    seal.settings,
    seal.plan.items.filter(({ rule }) => rule),
    changed,
  );
}

export const ruleCommandsPass: Gate = {
  object({ proof: { failedRules } }) {
    if (failedRules.length === 0) return undefined;
    return {
      forAgent: lines("The project's rules ask for these commands to pass:", findingsText(failedRules)),
      forUser: failedRules.map(located),
    };
  },
};
