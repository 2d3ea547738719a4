import { isDeepStrictEqual } from 'node:util';
import { fromZ, userGit } from '../checkpoints/git.ts';
import { ruleSources } from '../checks/rule-checks.ts';
import { defaultOf, loadConfig } from '../config/config.ts';
import { isSettingKey } from '../config/schema.ts';
import { maskTokens } from '../config/secrets.ts';
import { untrustedWarning } from '../config/trust.ts';
import { unusableEntries } from '../config/unusable.ts';
import {
  attempt,
  type Diagnostic,
  diagnose,
  error,
  formatDiagnostic,
  info,
  isError,
  warning,
} from '../diagnostics/diagnostic.ts';
import { count, paragraphs } from '../diagnostics/text.ts';
import { hookActivity } from '../engine/context.ts';
import { lostNotices } from '../loop/lost-notices.ts';
import { readChannels } from '../loop/notify.ts';
import { projectTree } from '../memory/locations.ts';
import { loadMemory, nestedFiles } from '../memory/memory.ts';
import { listNotes } from '../memory/notes/notes.ts';
import { readPlan } from '../plan/plan.ts';
import type { Caller } from '../workspace/caller.ts';
import { displayPath, projectFile, within } from '../workspace/paths.ts';
import { readText } from '../workspace/read.ts';
import { withDisplayPaths } from '../workspace/readable.ts';
import type { Command } from './command.ts';
import { lookalikes, uncheckedBans } from './doctor-checks.ts';
import {
  deadCheckPatterns,
  deadRuleChecks,
  deadRulePatterns,
  dialectsOff,
  type Examined,
  misnamedFiles,
  overBudget,
  strayRules,
} from './doctor-memory.ts';
import { openRequests } from './trust.ts';

async function hookProblems({ workspace }: Examined): Promise<Diagnostic[]> {
  const activity = hookActivity(workspace);
  const hosts = Object.entries(await workspace.system.hosts()).map(async ([host, { title, inspect, checkHooks }]) => {
    const unchecked = (thrown: unknown) =>
      diagnose(thrown).map(({ code, message, ...details }) =>
        warning(code, `SoloBot's hooks in ${title} could not be checked. ${message}`, details),
      );
    const faults = await checkHooks(workspace).catch(unchecked);
    try {
      const found = inspect(workspace);
      const known = [...faults, ...(found?.obstacles ?? [])];
      if (!found || known.length > 0 || activity[host]) return known;
      const message = `SoloBot is installed in ${title}, but its hooks have never fired.`;
      return [warning('hooks-silent', message, { file: found.file, fix: found.fixIfSilent })];
    } catch (thrown) {
      return [...faults, ...unchecked(thrown)];
    }
  });
  return (await Promise.all(hosts)).flat();
}

/** Secrets in the project's settings, memory, notes and plan, in files that git holds or would add. */
async function committedSecrets(examined: Examined): Promise<Diagnostic[]> {
  const { workspace, config, memory } = examined;
  const unreadable: Diagnostic[] = [];
  const plan = (['goal', 'invariants', 'decisions'] as const).map((name) => ({ file: projectFile(workspace, name) }));
  const texts = [...memory.sources, ...memory.nested().sources, ...listNotes(workspace).notes, ...plan];
  const secrets = [
    ...config.projectSecrets.map(({ key, file, line }) => ({ file, line, what: `"${key}"`, move: MOVE_SETTING })),
    ...texts.flatMap(({ file }) =>
      (attempt(unreadable, () => tokenLines(file)) ?? []).map((line) => ({
        file,
        line,
        what: 'This line',
        move: MOVE_TEXT,
      })),
    ),
  ];
  const paths = secrets.flatMap(({ file }) => within(workspace.root, file) ?? []);
  if (paths.length === 0) return unreadable;
  const ask = ['--literal-pathspecs', 'ls-files', '-z', '-t', '--cached', '--others', '--exclude-standard', '--'];
  // Git exits 128 where there is no repository. Its lines are "H path", or "? path" for an untracked file.
  const listed = fromZ(await userGit(workspace, [...ask, ...paths], { allow: [128] }));
  const exposed = secrets.flatMap(({ what, move, ...place }) => {
    const entry = listed.find((line) => line.slice(2) === within(workspace.root, place.file));
    if (!entry) return [];
    return entry.startsWith('?')
      ? warning('secret', `${what} holds a secret, and git does not ignore the file.`, { ...place, fix: move })
      : error('secret', `${what} holds a secret, and git tracks the file.`, { ...place, fix: `${move} ${REVOKE}` });
  });
  return [...unreadable, ...exposed];
}

const MOVE_SETTING = 'Move the entry to ~/.solobot/settings.json, or keep this file out of git.';
const MOVE_TEXT = 'Remove it, and name an environment variable instead.';
const REVOKE = 'If it was ever pushed, revoke it.';

function tokenLines(file: string): number[] {
  const lines = (readText(file) ?? '').split('\n');
  return lines.flatMap((line, index) => (maskTokens(line) === line ? [] : [index + 1]));
}

/** Values that lose to another. A project that overrides the user, or a policy that overrides both, is intended, and only noted. */
function shadowedValues({ workspace, config, commandName }: Examined): Diagnostic[] {
  return [...config.origins].flatMap(([key, origins]) => {
    const winner = origins.find(({ state }) => state === 'applies');
    const inForce = winner ? winner.value : defaultOf(key);
    return origins.flatMap(({ state, value, scope, file, line }) => {
      if ((state !== 'shadowed' && state !== 'hidden') || isDeepStrictEqual(value, inForce)) return [];
      const report = isSettingKey(key) && (!winner || winner.scope === scope) ? warning : info;
      const first = config.hiddenFiles.find((hidden) => hidden.file === file)?.by ?? file;
      const [cause, fix] = winner
        ? [`${displayPath(workspace, winner.file)}:${winner.line} outranks it`, 'Remove whichever you do not mean.']
        : [
            `only the first config.yml counts, and that is ${displayPath(workspace, first)}`,
            'Move it to settings.json.',
          ];
      const details = { file, line, fix: `${fix} ${commandName('config')} get ${key} shows every value.` };
      return [report('shadowed', `"${key}" does not apply: ${cause}.`, details)];
    });
  });
}

interface Check {
  subject: string;
  find(examined: Examined): Diagnostic[] | Promise<Diagnostic[]>;
}

const CHECKS: Check[] = [
  { subject: 'settings', find: ({ config }) => config.diagnostics },
  { subject: 'channels', find: ({ workspace }) => [...readChannels(workspace).diagnostics, ...lostNotices(workspace)] },
  // The rest only say that SoloBot has no use for a key of SolonCode's.
  { subject: 'settings', find: ({ config }) => config.agent.diagnostics.filter(({ fix }) => fix) },
  { subject: 'settings', find: shadowedValues },
  { subject: 'settings', find: ({ config }) => [...unusableEntries(config).values()] },
  { subject: 'secrets', find: committedSecrets },
  { subject: 'memory', find: ({ memory }) => memory.diagnostics },
  { subject: 'memory', find: ({ memory, tree }) => memory.nested(nestedFiles(tree.files)).diagnostics },
  { subject: 'memory', find: deadRulePatterns },
  { subject: 'memory', find: lookalikes },
  { subject: 'memory', find: deadRuleChecks },
  { subject: 'memory', find: uncheckedBans },
  { subject: 'memory', find: overBudget },
  { subject: 'memory', find: ({ config, tree, ...caller }) => dialectsOff(caller, config.settings, tree.files) },
  { subject: 'notes', find: ({ workspace }) => listNotes(workspace).diagnostics },
  { subject: 'file names', find: misnamedFiles },
  { subject: 'file names', find: strayRules },
  { subject: 'plan', find: planProblems },
  { subject: 'plan', find: deadCheckPatterns },
  { subject: 'trust', find: ({ workspace }) => openRequests(workspace).map(untrustedWarning) },
  { subject: 'hooks', find: hookProblems },
];

function planProblems({ workspace }: Examined): Diagnostic[] {
  const diagnostics: Diagnostic[] = [];
  readPlan(workspace, diagnostics);
  return diagnostics.filter(({ code }) => code !== 'untrusted');
}

/** Runs every check. One that fails is a finding, and the others go on. Changes nothing. */
async function examine(caller: Caller): Promise<Diagnostic[]> {
  const { workspace } = caller;
  const config = loadConfig(workspace);
  const tree = projectTree(workspace.root);
  const examined = {
    ...caller,
    config,
    memory: loadMemory(workspace, config.settings),
    rules: ruleSources(workspace, config.settings, nestedFiles(tree.files)),
    tree,
  };
  const found = await Promise.all(CHECKS.map(({ find }) => Promise.resolve(examined).then(find).catch(diagnose)));
  // Several checks may fail on one unreadable file.
  return [...new Map(found.flat().map((finding) => [formatDiagnostic(finding), finding])).values()];
}

const SEVERITIES = ['error', 'warning', 'info'];

export const doctor: Command = {
  name: 'doctor',
  summary: 'Find what silently fails in the memory, the settings, the plan and the hooks',
  async run(caller) {
    const findings = withDisplayPaths(caller.workspace, await examine(caller)).sort(
      (a, b) => SEVERITIES.indexOf(a.severity) - SEVERITIES.indexOf(b.severity),
    );
    const errors = findings.filter(isError).length;
    const warnings = findings.filter(({ severity }) => severity === 'warning').length;
    const subjects = [...new Set(CHECKS.map(({ subject }) => subject))].join(', ');
    const summary = `Checked ${subjects}: ${count(errors, 'error')}, ${count(warnings, 'warning')}.`;
    return {
      data: { findings },
      text: paragraphs(...findings.map(formatDiagnostic), summary),
      exitCode: errors + warnings > 0 ? 1 : 0,
    };
  },
};
