import { parse as parseJsonc } from 'jsonc-parser';
import { attempt } from '../../diagnostics/diagnostic.ts';
import { oneLine } from '../../diagnostics/text.ts';
import { readText } from '../../workspace/read.ts';

/** A host's own settings. If they cannot be read, that is for the host to say. */
export const hostSettings = <Shape>(file: string, parse: (text: string) => unknown = parseJsonc): Partial<Shape> =>
  attempt([], () => parse(readText(file) ?? '') as Partial<Shape> | undefined) ?? {};

const SUBJECTS = ['command', 'file_path', 'filePath', 'pattern', 'url', 'description'];

/** `Bash npm test` */
export function callText(tool = 'a tool', input: Record<string, unknown> = {}): string {
  const subject = SUBJECTS.map((key) => input[key]).find((value) => typeof value === 'string');
  return oneLine(`${tool} ${subject ?? ''}`, 160);
}

export const callLine = (tool?: string, input?: Record<string, unknown>): string => `> ${callText(tool, input)}\n`;
