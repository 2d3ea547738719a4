import { existsSync, lstatSync, readdirSync } from 'node:fs';
import { dirname, join, sep } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import * as z from 'zod';
import { type Diagnostic, warning } from '../../diagnostics/diagnostic.ts';
import { removeEmptyFolder, removeFile, removeTree } from '../../workspace/files.ts';
import { digest, normalizeText, readRaw } from '../../workspace/read.ts';
import { codec } from '../../workspace/stored.ts';
import { writeFile } from '../../workspace/write.ts';
import type { Addition, Setup } from '../host.ts';
import { type Format, json, refuseAsNotOurs, startsSoloBot, toml, withoutInstallPaths } from './formats.ts';
import { launcherFolder } from './launcher.ts';

/** An addition to a file that is the user's. */
type Part = Exclude<Addition, { kind: 'file' }>;

/** What an installation did to one file. It holds none of the user's text, which may have secrets. */
function entrySchema() {
  const file = z.string();
  const part = z.discriminatedUnion('kind', [
    z.looseObject({
      file,
      kind: z.literal('json'),
      path: z.array(z.string()),
      value: z.unknown(),
      inList: z.boolean().optional(),
    }),
    z.looseObject({ file, kind: z.literal('toml'), text: z.string() }),
  ]);
  return z.looseObject({
    /** Empty for a file that is wholly ours. */
    parts: z.array(part),
    /** Of the file as we left it. */
    digest: z.string(),
    /** The ranges of that text that we put in. */
    inserted: z.array(z.tuple([z.number(), z.number()])),
    /** The maps and lists that were there before. */
    kept: z.array(z.string()),
    /** The file itself, if it was there before; else the nearest folder that was. */
    existing: z.string(),
  });
}

type Entry = z.output<ReturnType<typeof entrySchema>>;

/** One installation's entries, by file. Without them, `uninstall` could not put the user's files back as they were. */
const receipts = codec({
  ifDamaged: 'refuse',
  schema: () => z.looseObject({ files: z.record(z.string(), entrySchema()) }),
});

const receiptFile = (host: string, { workspace, scope }: Setup): string =>
  join(
    workspace.system.home,
    '.solobot/state/installed',
    `${host}-${scope === 'user' ? scope : digest(workspace.root)}.json`,
  );

/** Whether this user's `install` wrote the file, or a part of it that `matches`. A clone brings no receipt. */
export function wasInstalledHere(
  host: string,
  setup: Setup,
  file: string,
  matches: (part: object) => boolean,
): boolean {
  const entry = receipts.read(receiptFile(host, setup))?.files[file];
  return entry !== undefined && (entry.digest === digest(readRaw(file) ?? '') || entry.parts.some(matches));
}

const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

/** The ranges to cut from `longer` to get `text`, from which it was made by insertions alone. */
function insertions(text: string, longer: string): [number, number][] {
  const ranges: [number, number][] = [];
  for (let at = 0, matched = 0; at < longer.length; at++) {
    const last = ranges.at(-1);
    if (longer[at] === text[matched]) matched++;
    else if (last?.[1] === at) last[1]++;
    else ranges.push([at, at + 1]);
  }
  return ranges;
}

const without = (text: string, ranges: [number, number][]): string =>
  ranges.reduceRight((rest, [start, end]) => rest.slice(0, start) + rest.slice(end), text);

const FORMATS: Record<Part['kind'], Format<Part>> = { json, toml };

/** One file: what this SoloBot would add to it, and what an earlier installation did. */
interface Target {
  file: string;
  additions: Addition[];
  entry?: Entry;
}

const partsOf = ({ additions }: Target): Part[] => additions.filter((each) => each.kind !== 'file');
const wholeOf = ({ additions }: Target) => additions.find((each) => each.kind === 'file')?.text;

/** `edit` sees no BOM, and LF for CRLF. A file of mixed line endings is edited as it is. */
function edited(raw: string, edit: (text: string) => string): string {
  const bom = raw.startsWith('\uFEFF') ? '\uFEFF' : '';
  const crlf = raw.includes('\r\n') && !/(?<!\r)\n/.test(raw);
  return bom + (crlf ? edit(normalizeText(raw)).replaceAll('\n', '\r\n') : edit(raw.slice(bom.length)));
}

/** The file without SoloBot; undefined if there would be none. A file of ours that was changed stays as it is. */
function withoutSoloBot(target: Target, raw = readRaw(target.file)): string | undefined {
  const { file, entry } = target;
  if (raw === undefined) return undefined;
  const untouched = entry?.digest === digest(raw);
  const parts = [...(entry?.parts ?? []), ...partsOf(target)];
  const [first] = parts;
  if (!first)
    return untouched || withoutInstallPaths(raw) === withoutInstallPaths(wholeOf(target) ?? '') ? undefined : raw;
  const remove = (text: string, part: Part) => FORMATS[part.kind].remove(text, part, entry?.kept ?? []);
  const rest = untouched ? without(raw, entry.inserted) : edited(raw, (text) => parts.reduce(remove, text));
  return rest !== raw && entry?.existing !== file && FORMATS[first.kind].isBlank(rest) ? undefined : rest;
}

/** The file with SoloBot in it, and the record of that. Throws if the file is malformed or a place in it is taken. */
function installed(target: Target): { text: string; entry: Entry } {
  const { file, entry } = target;
  const raw = readRaw(file);
  const parts = partsOf(target);
  // A host may tie its trust to a hook's position, so what is in place is not moved.
  const isInPlace = (part: Part) =>
    parts.some((each) => isDeepStrictEqual(each, part)) && FORMATS[part.kind].has(normalizeText(raw ?? ''), part);
  const stays = raw && entry && entry.parts.length > 0 && entry.parts.every(isInPlace);
  const lacking = stays ? parts.filter((part) => !isInPlace(part)) : parts;
  if (stays && lacking.length === 0) return { text: raw, entry };

  const base = withoutSoloBot(target, raw);
  const whole = wholeOf(target);
  if (whole !== undefined && base !== undefined) refuseAsNotOurs(file, 'This file');
  const add = (text: string, part: Part) => FORMATS[part.kind].add(text, part);
  const text = whole ?? edited(stays ? raw : (base ?? ''), (plain) => lacking.reduce(add, plain));
  const before = entry && entry.existing !== file ? entry.existing : nearestExisting(dirname(file));
  return {
    text,
    entry: {
      parts,
      digest: digest(text),
      inserted: insertions(base ?? '', text),
      kept: [...new Set(parts.flatMap((part) => FORMATS[part.kind].containers(normalizeText(base ?? ''), part)))],
      existing: base === undefined ? before : file,
    },
  };
}

export interface Changes {
  /** The files that were written or removed. */
  files: string[];
  diagnostics: Diagnostic[];
}

export const install = (host: string, setup: Setup, additions: Addition[]): Changes =>
  apply(host, setup, additions, true);

export const uninstall = (host: string, setup: Setup, additions: Addition[]): Changes =>
  apply(host, setup, additions, false);

function apply(host: string, setup: Setup, additions: Addition[], wanted: boolean): Changes {
  const { root, system } = setup.workspace;
  const receipt = receiptFile(host, setup);
  const stored = receipts.read(receipt);
  const before = stored?.files ?? {};
  const targets = [...new Set([...additions.map(({ file }) => file), ...Object.keys(before)])].map(
    (file): Target => ({ file, additions: additions.filter((each) => each.file === file), entry: before[file] }),
  );
  // Every file is worked out before any is written, so a bad one changes nothing.
  const results = targets.map((target) => ({
    target,
    ...(wanted && target.additions.length > 0 ? installed(target) : { text: withoutSoloBot(target), entry: undefined }),
  }));
  const changed = results.filter(({ target, text }) => text !== readRaw(target.file));
  for (const { target, text } of changed) {
    if (text === undefined) removeFile(target.file);
    else writeFile(target.file, text);
  }
  for (const { target } of results.filter(({ text }) => text === undefined)) {
    removeEmptyFolders(target.file, target.entry?.existing ?? (setup.scope === 'user' ? system.home : root));
  }

  const entries = results.flatMap(({ target, entry }) => (entry ? [[target.file, entry]] : []));
  const files = Object.fromEntries(entries);
  if (entries.length > 0) {
    if (!isDeepStrictEqual(files, before)) receipts.write(receipt, { ...stored, files });
  } else if (existsSync(receipt)) {
    removeFile(receipt);
    if (readdirSync(dirname(receipt)).length === 0) removeTree(launcherFolder(system));
    removeEmptyFolders(receipt, system.home);
  }
  const diagnostics = results.flatMap(({ target, text, entry }) =>
    entry || !text ? [] : leftBehindWarning(target, text),
  );
  return { files: changed.map(({ target }) => target.file), diagnostics };
}

/** What the user changed is theirs, so it stays, and they are told. */
function leftBehindWarning({ file, entry }: Target, text: string): Diagnostic[] {
  if (entry?.parts.length !== 0 && !startsSoloBot(text)) return [];
  const what = entry?.parts.length === 0 ? 'This file' : 'An entry here that starts SoloBot';
  const fix = 'Remove it if you no longer need it.';
  return [warning('left-behind', `${what} is not as SoloBot wrote it, so it stays.`, { file, fix })];
}

/** Removes the empty folders between `path` and `top`. */
function removeEmptyFolders(path: string, top: string): void {
  const folder = dirname(path);
  if (!folder.startsWith(top + sep) || !lstatSync(folder, { throwIfNoEntry: false })?.isDirectory()) return;
  if (readdirSync(folder).length > 0) return;
  removeEmptyFolder(folder);
  removeEmptyFolders(folder, top);
}
