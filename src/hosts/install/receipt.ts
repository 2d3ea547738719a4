import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { digest } from '../../workspace/read.ts';
import type { Addition, Setup } from '../host.ts';

/** An addition to a file that is the user's. */
export type Part = Exclude<Addition, { kind: 'file' }>;

/** What an installation did to one file. It holds none of the user's text, which may have secrets. */
export interface Entry {
  /** Empty for a file that is wholly ours. */
  parts: Part[];
  /** Of the file as we left it. */
  digest: string;
  /** The ranges of that text that we put in. */
  inserted: [number, number][];
  /** The maps and lists that were there before. */
  kept: string[];
  /** The file itself, if it was there before; else the nearest folder that was. */
  existing: string;
}

export interface Receipt {
  files: Record<string, Entry>;
}

export const receiptFile = (host: string, { workspace, scope }: Setup): string =>
  join(
    workspace.system.home,
    '.solobot/state/installed',
    `${host}-${scope === 'user' ? scope : digest(workspace.root)}.json`,
  );

export const nearestExisting = (path: string): string => (existsSync(path) ? path : nearestExisting(dirname(path)));

/** The ranges to cut from `longer` to get `text`, from which it was made by insertions alone. */
export function insertions(text: string, longer: string): [number, number][] {
  const ranges: [number, number][] = [];
  for (let at = 0, matched = 0; at < longer.length; at++) {
    const last = ranges.at(-1);
    if (longer[at] === text[matched]) matched++;
    else if (last?.[1] === at) last[1]++;
    else ranges.push([at, at + 1]);
  }
  return ranges;
}

export const without = (text: string, ranges: [number, number][]): string =>
  ranges.reduceRight((rest, [start, end]) => rest.slice(0, start) + rest.slice(end), text);
