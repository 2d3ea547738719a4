import { isDeepStrictEqual } from 'node:util';
import { isError } from '../diagnostics/diagnostic.ts';
import { attempt, Failure, fail } from '../diagnostics/failure.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { isObject } from './coerce.ts';
import { keyOf, type Path, startsWith, UNNAMED } from './keys.ts';
import { isYaml, parseSettings, type SettingsFile } from './settings-file.ts';
import { addChild, removeChild, replaceValue } from './splice.ts';
import type { Spot } from './spots.ts';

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
  const reread = (text: string) => attempt([], () => parseSettings(workspace, file, text)) ?? byHand(file, path);
  let text = before.documents.length > 0 ? given : `${given.trimEnd()}\n{}\n`.trimStart();
  let read = reread(text);

  // A key may be written several times, in several spellings. The highest is changed and the others go.
  for (;;) {
    const kept = value === undefined ? undefined : exactSpot(read, path);
    const isKept = ({ node }: Spot) => kept && node.start >= kept.node.start && node.end <= kept.node.end;
    const extra = read.spots.find((spot) => startsWith(spot.path, path) && !isKept(spot));
    if (!extra?.parent) break;
    const shorter = removeChild(text, extra.parent, extra.node);
    if (shorter.length >= text.length) byHand(file, path);
    text = shorter;
    read = reread(text);
  }
  if (value !== undefined) text = put(text, read, path, value, isYaml(file)) ?? byHand(file, path);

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

const exactSpot = ({ spots }: SettingsFile, path: Path): Spot | undefined =>
  spots.findLast((spot) => isDeepStrictEqual(spot.path, path));

function put(text: string, read: SettingsFile, path: Path, value: unknown, yaml: boolean): string | undefined {
  // `skillPools` takes only `alias: path`, so any other field of a mount goes under `mountPools`.
  const above = read.spots.filter((spot) => startsWith(path, spot.path) && !spot.node.name.endsWith('skillPools'));
  const spot = above.toSorted((a, b) => a.path.length - b.path.length).at(-1);
  const [document] = read.documents.slice(-1);
  if (!spot) return document && addChild(text, document, `solobot.${path.join('.')}`, value, yaml);

  const { node, group } = spot;
  const [name, ...rest] = path.slice(spot.path.length);
  const named = (model: unknown) => (isObject(model) ? { name: path[1], ...model } : model);
  if (name === undefined) {
    return replaceValue(text, node, path.length === 2 && group.includes(UNNAMED) ? named(value) : value, yaml);
  }
  if (spot.isLeaf) return replaceValue(text, node, nest([name, ...rest], value), yaml);
  if (node.kind === 'list') return addChild(text, node, undefined, named(nest(rest, value)), yaml);
  return addChild(text, node, name, nest(rest, value), yaml);
}
