import { tolerate, warning } from '../diagnostics/diagnostic.ts';
import { cachedByFile, readText } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { type Entry, readEntry } from './entries.ts';
import { outsideSection, type Problem, unknownKey } from './ignored.ts';
import { findKeyLocations, type KeyLocation, nameModels } from './key-locations.ts';
import { isSection, schemaAt } from './keys.ts';
import { parseJson, parseYaml } from './parse.ts';
import { placeholderFiller, type Surroundings } from './placeholders.ts';
import { isResourceKind } from './resources.ts';
import { maskText, secretsIn } from './secrets.ts';
import { isNull, type Node, scalarsOf } from './tree.ts';

/** Where a secret is written out. It does not hold the secret. */
export interface SecretPlace {
  /** As the file spells it, such as `soloncode.models[0].apiKey`. */
  key: string;
  file: string;
  line: number;
}

export interface SettingsFile {
  /** Every document of the file, and those of them that are active. */
  everything: Node[];
  documents: Node[];
  locations: KeyLocation[];
  /** Lowest first. */
  entries: Entry[];
  problems: Problem[];
  secrets: SecretPlace[];
  /** The environment variables that were read, with their values. */
  variables: Map<string, string | undefined>;
}

export const secretInProject = (secret: SecretPlace) =>
  warning('secret-in-project', `"${secret.key}" is a secret in a project's file.`, {
    ...secret,
    fix: 'Keep the file out of git, or move the entry to your own settings (--scope user).',
  });

export const isYaml = (file: string): boolean => file.endsWith('.yml');

/** What the text of a `config.yml` or `settings.json` says. Throws if it is malformed. */
export function parseSettings({ system, root }: Workspace, file: string, text: string): SettingsFile {
  const variables: SettingsFile['variables'] = new Map();
  const surroundings: Surroundings = {
    properties: { 'user.home': system.home, 'user.dir': root },
    variable: (name) => variables.set(name, Object.hasOwn(system.env, name) ? system.env[name] : undefined).get(name),
  };
  const all = (isYaml(file) ? parseYaml : parseJson)(file, text);
  const documents = isYaml(file) ? activeDocuments(all, surroundings) : all;
  const fill = isYaml(file) ? placeholderFiller(documents, surroundings) : undefined;
  const found = findKeyLocations(documents, isYaml(file));
  // A placeholder that cannot be filled is reported when its entry is read.
  const locations = nameModels(
    found.locations,
    (node) => (fill && tolerate(['bad-setting'], () => fill(node))) ?? String(node.value),
  );

  const isNamedElsewhere = (node: Node) => scalarsOf(node).some(({ id }) => text.includes(`\${${id}`));
  const outside = found.outside.filter((node) => !isNull(node) && !isNamedElsewhere(node));
  const problems = outside.map((node) => outsideSection(file, node));
  const groups = new Map<unknown, [KeyLocation, ...KeyLocation[]]>();
  for (const location of locations) {
    const { path, node, isLeaf } = location;
    if (isNull(node) || node.name === '$schema' || (isSection(path) && !isLeaf)) continue;
    if (!isSection(path) && !schemaAt(path)) problems.push(unknownKey(file, node, path));
    else {
      // A setting that is written twice makes two entries, so that the loser can be named.
      const group = isResourceKind(path[0]) ? location.group : location;
      groups.get(group)?.push(location) ?? groups.set(group, [location]);
    }
  }
  const entries = [...groups.values()].flatMap((group) => readEntry(file, group, fill, problems) ?? []);
  const secrets = all.flatMap(secretsIn).map(({ id, line }) => ({ key: maskText(id), file, line }));
  return { everything: all, documents, locations, entries, problems, secrets, variables };
}

/** A document with `solon.env.on: a | b` counts only if `solon.env` is one of those. */
function activeDocuments(documents: Node[], surroundings: Surroundings): Node[] {
  const find = (among: Node[], id: string) => among.flatMap(scalarsOf).findLast((node) => node.id === id);
  const setting = find(documents, 'solon.env');
  const used = { variables: new Set<string>(), values: new Map() };
  // If its variable is not set, no environment is chosen.
  const current = setting && tolerate(['bad-setting'], () => placeholderFiller(documents, surroundings)(setting, used));
  return documents.filter((document) => {
    const wanted = find([document], 'solon.env.on')?.text?.split('|');
    return !wanted || wanted.some((name) => name.trim() === current);
  });
}

const cached = cachedByFile((file): { text: string; last?: { folders: string; read: SettingsFile } } => ({
  text: readText(file) ?? '',
}));

/** Undefined if there is no such file. It is parsed again only when it or what it draws on has changed. */
export function readSettingsFile(workspace: Workspace, file: string): SettingsFile | undefined {
  const slot = cached(file);
  if (!slot) return undefined;
  const { home, env } = workspace.system;
  const folders = `${home}\0${workspace.root}`;
  if (slot.last?.folders !== folders || [...slot.last.read.variables].some(([name, value]) => env[name] !== value)) {
    slot.last = { folders, read: parseSettings(workspace, file, slot.text) };
  }
  return slot.last.read;
}
