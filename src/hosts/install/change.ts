import { dirname } from 'node:path';
import { digest, normalizeText, readRaw } from '../../workspace/read.ts';
import type { Addition } from '../host.ts';
import { type Format, placeless, taken } from './format.ts';
import { json } from './formats.ts';
import { type Entry, insertions, nearestExisting, type Part, without } from './receipt.ts';
import { toml } from './toml.ts';

const FORMATS: Record<Part['kind'], Format<Part>> = { json, toml };

/** One file: what this SoloBot would add to it, and what an earlier installation did. */
export interface Target {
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
export function withdrawn(target: Target, raw = readRaw(target.file)): string | undefined {
  const { file, entry } = target;
  if (raw === undefined) return undefined;
  const untouched = entry?.digest === digest(raw);
  const parts = [...(entry?.parts ?? []), ...partsOf(target)];
  const [first] = parts;
  if (!first) return untouched || placeless(raw) === placeless(wholeOf(target) ?? '') ? undefined : raw;
  const remove = (text: string, part: Part) => FORMATS[part.kind].remove(text, part, entry?.kept ?? []);
  const rest = untouched ? without(raw, entry.inserted) : edited(raw, (text) => parts.reduce(remove, text));
  return rest !== raw && entry?.existing !== file && FORMATS[first.kind].isBlank(rest) ? undefined : rest;
}

/** The file with SoloBot in it, and the record of that. Throws if the file is malformed or a place in it is taken. */
export function installed(target: Target): { text: string; entry: Entry } {
  const { file, entry } = target;
  const raw = readRaw(file);
  const parts = partsOf(target);
  // A host may tie its trust to a hook's position, so what is in place is not moved.
  const same = entry && JSON.stringify(entry.parts) === JSON.stringify(parts) && parts.length > 0;
  if (same && raw && parts.every((part) => FORMATS[part.kind].has(normalizeText(raw), part)))
    return { text: raw, entry };

  const base = withdrawn(target, raw);
  const whole = wholeOf(target);
  if (whole !== undefined && base !== undefined) taken(file, 'This file');
  const add = (text: string, part: Part) => FORMATS[part.kind].add(text, part);
  const text = whole ?? edited(base ?? '', (plain) => parts.reduce(add, plain));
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
