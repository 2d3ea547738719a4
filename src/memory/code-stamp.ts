import { digest } from '../workspace/read.ts';

/**
 * A comment by which a CODE.md tells SoloBot's lines from everyone else's. It is in the file, not under `state/`,
 * so that it comes along with a clone or a change of branch.
 */
export interface Stamp {
  /** A hash of the manifests that the lines were made from. */
  manifests: string;
  /** A hash of each line that SoloBot wrote. */
  lines: string[];
}

const STAMP = /^[ \t]*<!-- solobot:code (\w+) ([\w ]*)-->[ \t]*$/m;

/** A short hash of a line, which ignores what an editor or a formatter may change. */
export const markOf = (line: string): string => digest(line.trim().replace(/^[*+-]\s+/, '- ')).slice(0, 8);

export const stampLine = ({ manifests, lines }: Stamp): string =>
  `<!-- solobot:code ${manifests} ${lines.join(' ')} -->`;

export function readStamp(text: string): Stamp | undefined {
  const [, manifests, lines = ''] = STAMP.exec(text) ?? [];
  return manifests ? { manifests, lines: lines.split(' ').filter(Boolean) } : undefined;
}

/** A CODE.md as a model should get it: the stamp would only cost tokens. */
export const withoutStamp = (text: string): string => text.replace(STAMP, '').trim();
