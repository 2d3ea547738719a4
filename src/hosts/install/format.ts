import { fail } from '../../diagnostics/diagnostic.ts';
import type { Addition } from '../host.ts';

export type AdditionOf<Kind> = Extract<Addition, { kind: Kind }>;

/** How additions go into and out of one kind of the user's files. Each throws if the text is malformed. */
export interface Format<Part> {
  has(text: string, part: Part): boolean;
  /** Only ever inserts. Throws if the place is taken. */
  add(text: string, part: Part): string;
  /** Also takes out what the same part was when SoloBot stood elsewhere. `kept` is as `containers` gave it. */
  remove(text: string, part: Part, kept: string[]): string;
  /** The maps and lists on the way to this part that the text already has. */
  containers(text: string, part: Part): string[];
  isBlank(text: string): boolean;
}

/** A path, or a line, that holds one of the launcher's two programs. */
const LAUNCHER = /solobot\.cjs|[/\\]node(js|\.exe)?["',\s]*$/;

/** Whether a host's setting starts SoloBot, as ours still does after the user has changed it. */
export const startsSoloBot = (text: string): boolean => text.includes('solobot.cjs');

/** A text without what depends on where SoloBot and Node.js are installed. */
export const placeless = (text: string): string =>
  text
    .split(/\r?\n/)
    .map((line) => (LAUNCHER.test(line) ? '*' : line))
    .join('\n');

export const taken = (file: string, what: string): never =>
  fail('not-ours', `${what} is not as SoloBot would write it, so nothing was changed.`, {
    file,
    fix: 'Rename or remove it, and run the command again.',
  });

export const malformed = (file: string, line: number | null, format: string): never =>
  fail('bad-settings', `This is not valid ${format}, so nothing was changed.`, {
    file,
    line,
    fix: `Correct the ${format} at or just before this line, and run the command again.`,
  });
