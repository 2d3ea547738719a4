import { isDeepStrictEqual } from 'node:util';
import { Failure, fail, isError, tolerate } from '../diagnostics/diagnostic.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isObject } from './coerce.ts';
import { addItem, removeItem } from './items.ts';
import type { KeyLocation } from './key-locations.ts';
import { keyOf, type Path, startsWith, UNNAMED } from './keys.ts';
import { isResourceKind } from './resources.ts';
import { isYaml, parseSettings, type SettingsFile } from './settings-file.ts';
import type { Node } from './tree.ts';
import { type Editor, updateValue } from './update.ts';

const nest = (path: Path, value: unknown): unknown => path.reduceRight((inner, name) => ({ [name]: inner }), value);

const byHand = (file: string, path: Path): never =>
  fail('cannot-edit', `"${path.join('.')}" cannot be changed here without changing something else.`, {
    file,
    fix: 'Edit the file by hand. An anchor, an alias or a placeholder may tie this key to another.',
  });

/**
 * The text of a settings file with `path` set to `value`, or removed if that is undefined.
 * Throws if the file is malformed, or if the result would be invalid or differ in any other key.
 */
export function editSettings(workspace: Workspace, file: string, given: string, path: Path, value: unknown): string {
  const before = parseSettings(workspace, file, given);
  const reread = (text: string) =>
    tolerate(['bad-settings'], () => parseSettings(workspace, file, text)) ?? byHand(file, path);
  const start = before.documents.length > 0 ? given : `${given.trimEnd()}\n{}\n`.trimStart();
  const text = change({ yaml: isYaml(file), reread, refuse: () => byHand(file, path) }, start, path, value);

  const after = reread(text);
  const key = keyOf(path);
  const errors = after.problems.filter((problem) => problem.key === key && isError(problem.diagnostic));
  if (errors.length > 0) {
    const fix = 'Nothing was written. Set or unset the whole entry; its value is a JSON object.';
    throw new Failure(errors.map(({ diagnostic }) => ({ ...diagnostic, line: null, ...(path.length > 2 && { fix }) })));
  }
  const others = ({ entries }: SettingsFile) => entries.filter((each) => each.key !== key).map((each) => each.written);
  const landed = value === undefined || after.entries.some((entry) => entry.key === key);
  return landed && isDeepStrictEqual(others(before), others(after)) ? text : byHand(file, path);
}

const exactLocation = ({ locations }: SettingsFile, path: Path): KeyLocation | undefined =>
  locations.findLast((location) => isDeepStrictEqual(location.path, path));

function change(editor: Editor, given: string, path: Path, value: unknown): string {
  let [text, read] = [given, editor.reread(given)];
  const fields = read.locations.flatMap((location) =>
    startsWith(location.path, path) ? (location.path[path.length] ?? []) : [],
  );
  if (isObject(value) && Object.keys(value).length > 0 && fields.length > 0 && !exactLocation(read, path)) {
    // The map is spelt as dotted keys, so each is changed in place.
    const names = [...new Set([...Object.keys(value), ...fields])];
    return names.reduce((draft, name) => change(editor, draft, [...path, name], value[name]), text);
  }

  // A key may be written several times, in several spellings. The highest is changed and the others go.
  for (let left = read.locations.length; ; left--) {
    const kept = value === undefined ? undefined : exactLocation(read, path);
    const isKept = ({ node }: KeyLocation) => kept && node.start >= kept.node.start && node.end <= kept.node.end;
    const extra = read.locations.find((location) => startsWith(location.path, path) && !isKept(location));
    if (!extra?.parent) break;
    if (left === 0) editor.refuse();
    const isEntry = isResourceKind(path[0]) && extra.path.length === 2 && value === undefined;
    // The comments inside an entry go with it: a key that was commented out is still a key.
    text = removeItem(text, extra.parent, extra.node, editor.yaml, extra.node.name || (path[1] ?? ''), isEntry);
    read = editor.reread(text);
  }
  return value === undefined ? text : put(editor, text, read, path, value);
}

function put(editor: Editor, text: string, read: SettingsFile, path: Path, value: unknown): string {
  const add = (parent: Node, name: string | undefined, added: unknown) =>
    addItem(text, parent, parent.children.length, name, added, editor.yaml);
  // `skillPools` takes only `alias: path`, so any other field of a mount goes under `mountPools`.
  const above = read.locations.filter(
    (location) => startsWith(path, location.path) && !location.node.name.endsWith('skillPools'),
  );
  const location = above.toSorted((a, b) => a.path.length - b.path.length).at(-1);
  if (!location) return add(read.documents.at(-1) ?? editor.refuse(), `solobot.${path.join('.')}`, value);

  const { node, parent = node, group } = location;
  const [name, ...rest] = path.slice(location.path.length);
  const named = (model: unknown) => (isObject(model) ? { name: path[1], ...model } : model);
  const update = (next: unknown) => updateValue(editor, text, parent, node, next, isResourceKind(path[0]));
  if (name === undefined) return update(path.length === 2 && group.includes(UNNAMED) ? named(value) : value);
  if (location.isLeaf) return update(nest([name, ...rest], value));
  return node.kind === 'list' ? add(node, undefined, named(nest(rest, value))) : add(node, name, nest(rest, value));
}
