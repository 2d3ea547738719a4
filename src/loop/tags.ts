import { abridge, squeeze } from '../diagnostics/text.ts';

/** What the agent said to SoloBot in its final message. */
export interface Tags {
  promise: string[];
  blocked: string[];
  decision: string[];
  broke: string[];
}

const FENCE = /^[ \t]*(?:[-*+] +|\d+[.)] +)?(`{3,}(?!.*`)|~{3,})/;

/** Whichever starts first wins, so a quoted tag is passed over and a tag keeps the quotes inside it. */
const tokens = (names: string[]) =>
  new RegExp(
    [
      String.raw`<(${names.join('|')})>((?:(?!<\1>)[\s\S]){0,20000}?)<\/\1>`,
      String.raw`(?<!\x60)(\x60+)(?!\x60)(?:(?!\n\n)[\s\S]){0,2000}?(?<!\x60)\3(?!\x60)`,
      String.raw`(?<!\d)"[^"\n]{0,2000}"`,
      String.raw`“[^”\n]{0,2000}”|「[^」\n]{0,2000}」|‘[^’\n]{0,2000}’`,
      String.raw`(?<![\p{L}\p{N}])'[^'\n]{0,2000}'(?![\p{L}\p{N}])`,
    ].join('|'),
    'gu',
  );

export const readTags = (message: string): Tags => tagsIn(message, ['promise', 'blocked', 'decision', 'broke']);

/** The tags of these names that are outside code spans, fences and quotes. */
export function tagsIn<Name extends string>(message: string, names: Name[]): Record<Name, string[]> {
  const tags = Object.fromEntries(names.map((name) => [name, [] as string[]])) as Record<Name, string[]>;
  const text = message.replace(/\r\n?/g, '\n');
  for (const match of maskQuotedLines(text).matchAll(tokens(names))) {
    const [, name, masked] = match;
    if (!name || masked === undefined) continue;
    const start = match.index + name.length + 2;
    tags[name as Name].push(text.slice(start, start + masked.length).trim());
  }
  return tags;
}

/** Blanks fenced and `>` lines, keeping every offset. */
function maskQuotedLines(text: string): string {
  let fence = '';
  const masked = text.split('\n').map((line) => {
    const mark = FENCE.exec(line)?.[1];
    const quoted = fence !== '' || mark !== undefined || /^[ \t]*>/.test(line);
    if (!fence) fence = mark ?? '';
    else if (mark?.startsWith(fence) && line.trim() === mark) fence = '';
    return quoted ? ' '.repeat(line.length) : line;
  });
  return masked.join('\n');
}

/** A final message as it is stored. A long one keeps its start and its end, where agents sum up. */
export const keptMessage = (message: string, limit: number): string =>
  abridge(
    message
      .replace(/<promise>[^<]*<\/promise>/g, '')
      .replaceAll('\r\n', '\n')
      .trim(),
    limit,
  );

/** The promise is literal text; only its white space may differ. */
export function makesPromise(tags: Tags, promise: string): boolean {
  return tags.promise.some((said) => squeeze(said) === squeeze(promise));
}
