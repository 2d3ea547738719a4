import { loadConfig } from '../config/config.ts';
import { untrustedWarning } from '../config/trust.ts';
import { type Diagnostic, diagnose } from '../diagnostics/diagnostic.ts';
import { overBudget } from '../engine/doctor/budgets.ts';
import { dialectsOff } from '../engine/doctor/dialects.ts';
import type { Examined } from '../engine/doctor/examined.ts';
import { silentHooks } from '../engine/doctor/hooks.ts';
import { deadCheckPatterns, deadRulePatterns } from '../engine/doctor/patterns.ts';
import { committedSecrets } from '../engine/doctor/secrets.ts';
import { shadowedValues } from '../engine/doctor/shadowed.ts';
import { readChannels } from '../loop/notify.ts';
import { projectTree } from '../memory/locations.ts';
import { loadMemory, nestedFiles } from '../memory/memory.ts';
import { listNotes } from '../memory/notes/notes.ts';
import { readPlan } from '../plan/plan.ts';
import type { Caller } from '../workspace/caller.ts';
import { misnamedFiles, strayRules } from './doctor-memory.ts';
import { openRequests } from './trust.ts';

interface Check {
  subject: string;
  find(examined: Examined): Diagnostic[] | Promise<Diagnostic[]>;
}

export const CHECKS: Check[] = [
  { subject: 'settings', find: ({ config }) => config.diagnostics },
  // The rest only say that SoloBot has no use for a key of SolonCode's.
  { subject: 'channels', find: ({ workspace }) => readChannels(workspace).diagnostics },
  { subject: 'settings', find: ({ config }) => config.agent.diagnostics.filter(({ fix }) => fix) },
  { subject: 'settings', find: shadowedValues },
  { subject: 'secrets', find: committedSecrets },
  { subject: 'memory', find: ({ memory }) => memory.diagnostics },
  { subject: 'memory', find: ({ memory, tree }) => memory.nested(nestedFiles(tree.files)).diagnostics },
  { subject: 'memory', find: deadRulePatterns },
  { subject: 'memory', find: overBudget },
  { subject: 'memory', find: ({ config, tree, ...caller }) => dialectsOff(caller, config.settings, tree.files) },
  { subject: 'notes', find: ({ workspace }) => listNotes(workspace).diagnostics },
  { subject: 'file names', find: misnamedFiles },
  { subject: 'file names', find: strayRules },
  { subject: 'plan', find: planProblems },
  { subject: 'plan', find: deadCheckPatterns },
  { subject: 'trust', find: ({ workspace }) => openRequests(workspace).map(untrustedWarning) },
  { subject: 'hooks', find: silentHooks },
];

function planProblems({ workspace }: Examined): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  readPlan(workspace, diagnostics);
  return diagnostics.filter(({ code }) => code !== 'untrusted');
}

/** Runs every check. One that fails is a finding, and the others go on. Changes nothing. */
export async function examine(caller: Caller): Promise<Diagnostic[]> {
  const { workspace } = caller;
  const config = loadConfig(workspace);
  const examined = {
    ...caller,
    config,
    memory: loadMemory(workspace, config.settings),
    tree: projectTree(workspace.root),
  };
  const found = await Promise.all(CHECKS.map(({ find }) => Promise.resolve(examined).then(find).catch(diagnose)));
  return found.flat();
}
