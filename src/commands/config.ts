import { DENY_LISTS } from '../config/agent-schema.ts';
import { defaultFile, setKey, unsetEverywhere } from '../config/change.ts';
import { isObject } from '../config/coerce.ts';
import { type Config, defaultOf, loadConfig } from '../config/config.ts';
import { hasEffect, isSolonCodesFile, noEffectNote } from '../config/ignored.ts';
import { isSection, KEYS, keyOf, type Path, schemaAt } from '../config/keys.ts';
import type { Scope } from '../config/layers.ts';
import type { Origin } from '../config/merge.ts';
import { isSettingKey } from '../config/schema.ts';
import { isYaml, secretInProject } from '../config/settings-file.ts';
import { untrustedWarning } from '../config/trust.ts';
import { requireKnown, typedPath, typedSetting } from '../config/typed.ts';
import { unusableEntries } from '../config/unusable.ts';
import { type Diagnostic, fail, info, isError, warning } from '../diagnostics/diagnostic.ts';
import { lines } from '../diagnostics/text.ts';
import { readLoop } from '../loop/journal.ts';
import { refuseAgent } from '../loop/owner.ts';
import { GITIGNORE_TEMPLATE } from '../plan/planmem.ts';
import type { Caller } from '../workspace/caller.ts';
import { displayPath, projectFile, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { createFile } from '../workspace/write.ts';
import type { Command, Flag, Input, Outcome } from './command.ts';

export const scopeFlag = (summary: string): Flag => ({
  name: 'scope',
  summary,
  value: { label: 'user|workspace', kind: 'word' },
});

export function scopeFrom({ flags }: Input): Scope | undefined {
  const typed = flags.scope?.at(-1);
  const scope = typed?.normalize('NFKC').trim().toLowerCase();
  // "workspace" is SolonCode's word for what SoloBot calls the project everywhere else.
  if (scope === 'project') return 'workspace';
  if (scope === undefined || scope === 'user' || scope === 'workspace') return scope;
  return fail('usage', `--scope must be user or workspace, and "${typed}" is neither.`);
}

interface Sourced {
  value: unknown;
  /** A file, or `default`; null when nothing gives a value. */
  source: string | null;
  line: number | null;
}

/** The `--json` document of `config get`. Its keys are public, and its secrets masked. */
export interface KeyView extends Sourced {
  key: string;
  /** The other files' values, highest first. Those of a deny list have the state `applies`. */
  shadowed: (Sourced & Pick<Origin, 'state'>)[];
  /** False for a key that has no effect in SoloBot. */
  used: boolean;
}

/** `fields` picks a part of a resource. */
function view(workspace: Workspace, config: Config, key: string, fields: Path = []): KeyView {
  const pick = (value: unknown) => fields.reduce((part, name) => (isObject(part) ? part[name] : undefined), value);
  const origins = (config.origins.get(key) ?? []).map(({ value, file, line, state }) => {
    return { value: pick(value) ?? null, source: displayPath(workspace, file), line, state };
  });
  const applying = origins.filter(({ state }) => state === 'applies');
  const [winner] = applying;
  const fallback = { value: defaultOf(key) ?? null, source: KEYS.has(key) ? 'default' : null, line: null };
  const used = hasEffect(KEYS.has(key) ? [key] : [key.slice(0, key.indexOf('.')), '*', ...fields]);
  const { value, source, line } = winner ?? fallback;
  return {
    key: [key, ...fields].join('.'),
    value: DENY_LISTS.includes(key) ? [...new Set(applying.toReversed().flatMap((each) => each.value))] : value,
    ...{ source, line, shadowed: origins.filter((origin) => origin !== winner), used },
  };
}

export const viewKey = (workspace: Workspace, config: Config, path: Path): KeyView =>
  view(workspace, config, keyOf(path), path.slice(2));

/** Every key in use and every key that a file sets, or with `section` all of that section. */
function viewKeys(workspace: Workspace, config: Config, section?: string): KeyView[] {
  return [...new Set([...KEYS.keys(), ...config.origins.keys()])]
    .filter((key) => (section ? key.startsWith(`${section}.`) : hasEffect([key]) || config.origins.has(key)))
    .map((key) => view(workspace, config, key));
}

const describeHead = ({ source, line }: Sourced): string => (line ? `${source}:${line}` : (source ?? 'not set'));

const STATES: Record<Origin['state'], (other: string) => string> = {
  applies: (other) => `includes ${other}`,
  shadowed: (other) => `shadows ${other}`,
  hidden: (other) => `ignores ${other}, as another config.yml is found first`,
  untrusted: (other) => `ignores ${other}, until you trust it`,
};

const describeKey = (shown: KeyView): string =>
  lines(
    `${shown.key} = ${JSON.stringify(shown.value)}  (${describeHead(shown)}${shown.used ? '' : '; no effect'})`,
    ...shown.shadowed.map(
      (other) => `  ${STATES[other.state](`${JSON.stringify(other.value)} in ${describeHead(other)}`)}`,
    ),
  );

export const config: Command = {
  name: 'config',
  summary: 'Show or change settings: list, get KEY, set KEY VALUE or unset KEY',
  argument: { label: 'action', kind: 'words' },
  flags: [scopeFlag('Whose file set and unset change (default user)')],
  run(caller, input) {
    const [action = 'list', key, ...value] = input.args;
    const changes = action === 'set' || action === 'unset';
    if (changes) refuseAgent(caller, `config ${action}`);
    else if (input.flags.scope) fail('usage', '--scope goes with set and unset alone.', { fix: 'Leave it out.' });
    if (action === 'list' && key === undefined) return list(caller);
    if (key !== undefined) {
      const path = typedPath(key);
      if (action === 'set' && value.length > 0) return set(caller, scopeOf(caller, input), path, value.join(' '));
      if (action === 'unset' && value.length === 0) return unset(caller, scopeOf(caller, input), path);
      if (action === 'get' && value.length === 0) return get(caller.workspace, loadConfig(caller.workspace), path);
    }
    return fail('usage', 'The words do not fit any action.', {
      fix: `Use ${caller.commandName('config')} with list, get KEY, set KEY VALUE or unset KEY.`,
    });
  },
};

function scopeOf({ workspace }: Caller, input: Input): Scope {
  const scope = scopeFrom(input) ?? 'user';
  return workspace.root === workspace.system.home ? 'user' : scope;
}

function problemsOf(loaded: Config): Diagnostic[] {
  const { diagnostics, untrusted, agent } = loaded;
  const waiting = [...untrusted, ...agent.untrusted].map(untrustedWarning);
  return [...diagnostics, ...agent.diagnostics, ...waiting, ...unusableEntries(loaded).values()];
}

function list({ workspace }: Caller): Outcome {
  const loaded = loadConfig(workspace);
  const settings = viewKeys(workspace, loaded);
  const hidden = loaded.hiddenFiles.map(({ file, by }) =>
    info('hidden-config', `${displayPath(workspace, by)} is found first, and hides this file.`, { file }),
  );
  return {
    data: { settings },
    text: lines(...settings.map(describeKey)),
    diagnostics: [...problemsOf(loaded), ...hidden],
  };
}

function get(workspace: Workspace, loaded: Config, path: Path): Outcome {
  requireKnown(path);
  const key = keyOf(path);
  const views = isSection(path) ? viewKeys(workspace, loaded, key) : [viewKey(workspace, loaded, path)];
  const unused = views.filter(({ used }) => !used).map((view) => view.key);
  const isNamed = ({ message, fix }: Diagnostic) =>
    [`"${key}"`, `"${key}.`, `"${path[0]}"`].some((name) => `${message} ${fix}`.includes(name));
  // A file that cannot be read at all may be the very reason for a surprising value.
  const concerns = (problem: Diagnostic) => isNamed(problem) || (isError(problem) && problem.code !== 'bad-setting');
  const members = views.filter(({ source }) => source).map((view) => [view.key.slice(key.length + 1), view.value]);
  const group = {
    key,
    value: Object.fromEntries(members),
    source: null,
    line: null,
    shadowed: [],
    used: views.length === 0 || unused.length < views.length,
  };
  return {
    data: (!isSection(path) && views[0]) || group,
    text: lines(...views.map(describeKey)) || `${key} has no entries.`,
    diagnostics: [...problemsOf(loaded).filter(concerns), ...noEffectNote(unused)],
  };
}

async function set(caller: Caller, scope: Scope, path: Path, text: string): Promise<Outcome> {
  const { workspace } = caller;
  requireKnown(path);
  const file = await setKey(workspace, scope, path, typedSetting(path, text));
  if (scope === 'workspace' && within(projectFile(workspace, 'folder'), file)) {
    createFile(projectFile(workspace, 'gitignore'), GITIGNORE_TEMPLATE);
  }
  const loaded = loadConfig(workspace);
  const now = get(workspace, loaded, path);
  const written = loaded.origins.get(keyOf(path))?.find((origin) => origin.file === file);
  const notes = [...(now.diagnostics ?? []), ...sealedNote(caller, path)];
  if (written?.state === 'shadowed' || written?.state === 'hidden') {
    const cause =
      written.state === 'hidden'
        ? 'another config.yml is found first'
        : `${describeHead(viewKey(workspace, loaded, path))} outranks it`;
    const winner = loaded.origins.get(keyOf(path))?.find(({ state }) => state === 'applies');
    const canWin =
      isYaml(file) && winner?.scope !== 'policy' && (written.state === 'hidden' || winner?.scope === 'user');
    const fix = canWin
      ? `Move the whole entry to ${displayPath(workspace, defaultFile(workspace, scope))}.`
      : 'Change it in the higher file, or unset it there.';
    notes.push(warning('shadowed', `The new value does not apply here: ${cause}.`, { ...written, fix }));
  }
  notes.push(...loaded.projectSecrets.filter((each) => each.file === file).map(secretInProject));
  if (isSettingKey(keyOf(path)) && isSolonCodesFile(file)) {
    const fix = 'If you still use it, move the key to a settings.json in .solobot/.';
    notes.push(info('shared-file', 'SolonCode drops the keys that it does not know when it saves.', { file, fix }));
  }
  const shown = displayPath(workspace, file);
  return { data: { ...now.data, files: [shown] }, text: lines(`Written to ${shown}.`, now.text), diagnostics: notes };
}

async function unset(caller: Caller, scope: Scope, path: Path): Promise<Outcome> {
  const { workspace } = caller;
  if (isSection(path)) fail('usage', `"${keyOf(path)}" is a group of keys. Name one of them.`);
  const files = (await unsetEverywhere(workspace, scope, path)).map((file) => displayPath(workspace, file));
  // A misspelt key can be removed, though it has no value to show.
  const now = schemaAt(path) || files.length === 0 ? get(workspace, loadConfig(workspace), path) : undefined;
  const done = files.length > 0 ? `Removed from ${files.join(' and ')}.` : `No file of the ${scope} scope sets it.`;
  const diagnostics = [...(now?.diagnostics ?? []), ...sealedNote(caller, path)];
  return { data: { ...now?.data, files }, text: lines(done, now?.text), diagnostics };
}

function sealedNote({ workspace }: Caller, path: Path): Diagnostic[] {
  if (!isSettingKey(keyOf(path)) || readLoop(workspace)?.state !== 'running') return [];
  const fix = 'To change them, pause the loop, set the key and resume.';
  return [info('sealed', 'The running loop keeps the settings that it started with.', { fix })];
}
