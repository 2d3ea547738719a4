import { attempt, type Diagnostic, isError, warning } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { AGENT_SETTINGS, type AgentSettings, DENY_LISTS } from './agent-schema.ts';
import { isObject } from './coerce.ts';
import type { Entry } from './entries.ts';
import { hawaSettings, keysWithoutEffect, noEffectNote } from './ignored.ts';
import { filesOf, type Layer, readLayers } from './layers.ts';
import { candidatesByKey, mergeKey, type Origin } from './merge.ts';
import { isResourceKind, type Resources } from './resources.ts';
import { DEFAULTS, isSettingKey, type Settings } from './schema.ts';
import type { SecretPlace } from './settings-file.ts';
import { isTrusted, type TrustRequest } from './trust.ts';

export interface Config {
  settings: Settings;
  diagnostics: Diagnostic[];
  /** What is wrong with the policy's settings. No loop starts without its policy. */
  policyDiagnostics: Diagnostic[];
  /** The project's entries that wait for the user's trust. */
  untrusted: TrustRequest[];
  /** What is meant for an agent of SoloBot's own, and other keys of SolonCode's. None of it concerns a loop. */
  agent: {
    /** These two hold secrets in the clear: print `origins` instead. */
    settings: AgentSettings;
    /** The entries that are enabled and trusted. */
    resources: Resources;
    diagnostics: Diagnostic[];
    untrusted: TrustRequest[];
  };
  /** Every valid value in a file, highest first, by key: `loop.promise`, `models.fast`. */
  origins: Map<string, Origin[]>;
  /** Each `config.yml` that is not used because `by` was found first. */
  hiddenFiles: { file: string; by: string }[];
  /** The secrets that are written out in the project's files. */
  projectSecrets: SecretPlace[];
}

const AGENT_DEFAULTS = Object.fromEntries(
  Object.entries(AGENT_SETTINGS).map(([key, schema]) => [key, schema.parse(undefined)]),
) as AgentSettings;

export const defaultOf = (key: string): unknown =>
  isSettingKey(key) ? DEFAULTS[key] : AGENT_DEFAULTS[key as keyof AgentSettings];

/** Merges the defaults, the first `config.yml`, the user's and the project's settings, `flags` and policy. Never throws. */
export function loadConfig(workspace: Workspace, flags: Partial<Settings> = {}): Config {
  const resources = { models: {}, providers: {}, mcpServers: {}, apiServers: {}, lspServers: {}, mountPools: {} };
  const config: Config = {
    settings: { ...DEFAULTS, ...flags },
    ...{ diagnostics: [], policyDiagnostics: [], untrusted: [], hiddenFiles: [], projectSecrets: [] },
    agent: { settings: { ...AGENT_DEFAULTS }, resources, diagnostics: [], untrusted: [] },
    origins: new Map(),
  };
  const layers = readLayers(workspace, config);
  for (const layer of layers.toReversed()) noteFile(config, layer);

  config.agent.diagnostics.push(...hawaSettings(workspace));

  const trusted = (request: TrustRequest) => attempt(config.diagnostics, () => isTrusted(workspace, request)) ?? false;
  for (const [key, candidates] of candidatesByKey(layers)) {
    const side = isSettingKey(key) ? config : config.agent;
    const situation = { workspace, fallback: defaultOf(key), flagged: key in flags, trusted };
    const merged = attempt(side.diagnostics, () => mergeKey(candidates, situation));
    if (!merged) continue;
    config.origins.set(key, merged.origins);
    side.untrusted.push(...merged.requests);
    apply(config, merged.winners, flags);
  }
  config.diagnostics.push(...config.policyDiagnostics);
  return config;
}

/** Where the user's and the project's settings may be. */
export const settingsFiles = (workspace: Workspace): string[] =>
  (['user', 'workspace'] as const).flatMap((scope) => [
    ...filesOf(workspace, scope, 'settings.json'),
    ...filesOf(workspace, scope, 'config.yml'),
  ]);

function noteFile(config: Config, { file, scope, hiddenBy, entries, problems, secrets }: Layer): void {
  for (const { diagnostic, aside } of problems) {
    if (hiddenBy && !isError(diagnostic)) continue;
    if (scope === 'policy' && (!aside || isError(diagnostic))) config.policyDiagnostics.push(diagnostic);
    else (aside ? config.agent : config).diagnostics.push(diagnostic);
  }
  if (hiddenBy) config.hiddenFiles.push({ file, by: hiddenBy.file });
  else config.agent.diagnostics.push(...noEffectNote(keysWithoutEffect(entries), file));
  if (scope === 'workspace') config.projectSecrets.push(...secrets);
}

function apply(config: Config, winners: Entry[], flags: Partial<Settings>): void {
  const [winner] = winners;
  if (!winner) return;
  const { key, value, shown } = winner;
  const [kind, name = ''] = winner.path;
  if (isResourceKind(kind)) {
    const { resources } = config.agent;
    if (isObject(value) && value.enabled) Object.assign(resources, { [kind]: { ...resources[kind], [name]: value } });
  } else if (isSettingKey(key)) {
    if (key in flags && JSON.stringify(flags[key]) !== JSON.stringify(value)) {
      const message = `Policy sets "${key}" to ${JSON.stringify(shown)}, which overrides your flag.`;
      config.policyDiagnostics.push(warning('policy-wins', message, winner));
    }
    Object.assign(config.settings, { [key]: value });
  } else {
    const all = DENY_LISTS.includes(key) && new Set(winners.toReversed().flatMap((entry) => entry.value));
    Object.assign(config.agent.settings, { [key]: all ? [...all] : value });
  }
}
