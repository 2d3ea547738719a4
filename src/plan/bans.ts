// Reads bans out of plain English and Chinese, with no model. A wrong ban is worse than a missed one.

/** The project's path for a name, with a slash at the end if it is a folder. Undefined if there is none. */
export type Locate = (name: string) => string | undefined;

export interface Ban {
  /** As a plan would have it: `protect: vendor/` or `no-new-dependencies`. */
  check: string;
  /** The sentence that says so. */
  words: string;
}

export interface Reading {
  bans: Ban[];
  /** The sentences that read as a restriction, and that no ban covers. */
  advisory: string[];
}

export function readBans(text: string, locate: Locate): Reading {
  const reading: Reading = { bans: [], advisory: [] };
  for (const words of text.split(/(?<=[.!?])\s+|\n/)) {
    const name = /(?:^|, and )(?:don't|do not) (?:touch|modify|edit) ([\w.-]+\/)\.?$/i.exec(words)?.[1];
    const path = name && locate(name);
    if (path) reading.bans.push({ check: `protect: ${path}`, words });
    else if (/\b(?:don't|do not|never)\b/i.test(words)) reading.advisory.push(words);
  }
  return reading;
}
