import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Diagnostic, info, warning } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { extend, isSection, nearestKey, type Path, schemaAt } from './keys.ts';
import { isResourceKind, RESOURCES } from './resources.ts';
import { maskText } from './secrets.ts';
import { type Node, scalarsOf } from './tree.ts';

/** Something wrong with one key of a file. */
export interface Problem {
  key: string;
  diagnostic: Diagnostic;
  /** It concerns only the built-in agent or SolonCode, so a loop does not report it. */
  aside: boolean;
}

/** Names that SolonCode itself no longer reads, and what replaced them. */
const RETIRED = new Map([
  ['solon.code.cli', 'soloncode'],
  ['restApis', 'apiServers'],
  ['subAgentEnabled', 'subagentEnabled'],
  ['maxStepsAutoExtensible', 'autoRethink'],
]);

const FRAMEWORK = /^(solon|server)(\.|$)/;
const SOLONCODE_ONLY = /^(agentPools|general\.(activeSkin|uiFont\w+))$/;

/** What SolonCode saves and SoloBot validates and shows, but does not act on. `*` is the name of an entry. */
export const NO_EFFECT = [
  ...['general.goalsEnabled', 'loop.budgetWarningPercent', 'loop.budgetCriticalPercent', 'loop.validatorEnabled'],
  ...['general.memoryIsolation', 'general.memoryRelevanceCount', 'general.memoryPriorityCount'],
  ...['general.memorySummaryLength', 'general.sandboxSystemRestrict', 'general.bashAsyncEnabled'],
  ...['general.webAuthUser', 'general.webAuthPass'],
  ...['general.logLevel', 'general.logFileMaxSize', 'general.logMaxHistory'],
  ...['models.*.capabilities', 'models.*.description', 'models.*.proxy.type', 'mountPools.*.primary'],
  ...Object.keys(RESOURCES).map((kind) => `${kind}.*.scope`),
];

export function hasEffect(path: Path): boolean {
  const key = (isResourceKind(path[0]) && path.length > 1 ? path.with(1, '*') : path).join('.');
  return !NO_EFFECT.some((each) => `${key}.`.startsWith(`${each}.`));
}

/** One note for all of them, since SolonCode saves every key, chosen or not. */
export const noEffectNote = (keys: string[], file?: string): Diagnostic[] =>
  keys.length > 0 ? [info('ignored-setting', `No effect in SoloBot: ${keys.join(', ')}.`, { file })] : [];

/** Those of `NO_EFFECT` that these entries of a file set. */
export const keysWithoutEffect = (entries: { path: Path; written: unknown }[]): string[] =>
  NO_EFFECT.filter((key) => {
    const [kind, name, ...fields] = key.split('.');
    const isSet = (value: unknown) => fields.reduce((part, field) => Object(part)[field], value) !== undefined;
    return entries.some(({ path, written }) => path[0] === kind && (name === '*' ? isSet(written) : path[1] === name));
  });

function ignored(file: string, node: Node, key: string, fix: string | undefined, aside: boolean): Problem {
  // SolonCode's files are full of dead keys, so there only a likely typo is worth a warning.
  const report = fix || !aside ? warning : info;
  const diagnostic = report('ignored-setting', `"${maskText(key)}" has no effect in SoloBot.`, {
    file,
    line: node.line,
    fix: fix ?? (aside ? null : 'Check its spelling against docs/settings.md.'),
  });
  return { key, diagnostic, aside };
}

export const isSolonCodesFile = (file: string): boolean => /\.soloncode[\\/][^\\/]+$/.test(file);

const isSolonCodes = (file: string, { id }: Node) => isSolonCodesFile(file) || /^soloncode\./.test(id);

export function unknownKey(file: string, node: Node, path: Path): Problem {
  const key = path.join('.');
  if (SOLONCODE_ONLY.test(key)) return ignored(file, node, key, undefined, true);
  const meant = RETIRED.get(key) ?? nearestKey(path);
  const aside =
    isSolonCodes(file, node) || isResourceKind(path[0]) || ['general', 'permission'].includes(path[0] ?? '');
  return ignored(file, node, key, meant && `Did you mean "${meant}"?`, aside);
}

/** A top-level key of `config.yml` that is neither `solobot` nor `soloncode`. */
export function outsideSection(file: string, node: Node): Problem {
  const retired = [...RETIRED].find(([old]) => scalarsOf(node).some(({ id }) => id.startsWith(`${old}.`)));
  if (retired) return ignored(file, node, retired[0], `Rename it to "${retired[1]}".`, true);
  if (FRAMEWORK.test(node.name)) return ignored(file, node, node.name, undefined, true);
  const path = extend([], node.name);
  const fix =
    isSection(path) || schemaAt(path)
      ? 'Move it under "solobot:", indented with plain spaces.'
      : 'Settings go under "solobot:" or "soloncode:".';
  return ignored(file, node, node.name, fix, isSolonCodes(file, node));
}

/** Hawa Code's settings are for its own agent, and share no key with SoloBot's. */
export const hawaSettings = ({ system, root }: Workspace): Diagnostic[] =>
  [...new Set([system.home, root])]
    .map((base) => join(base, '.hcode', 'settings.json'))
    .filter((file) => existsSync(file))
    .map((file) => info('ignored-setting', "Hawa Code's settings have no effect in SoloBot.", { file }));
