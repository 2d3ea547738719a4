import { visit } from 'jsonc-parser';
import { CST, Lexer } from 'yaml';
import { isYaml } from './settings-file.ts';
import type { Node } from './tree.ts';

export interface Comment {
  start: number;
  end: number;
  /** With the marks around it. */
  source: string;
}

export function commentsIn(text: string, yaml: boolean): Comment[] {
  const comments: Comment[] = [];
  const add = (start: number, length: number) =>
    void comments.push({ start, end: start + length, source: text.slice(start, start + length) });
  if (!yaml) visit(text, { onComment: add });
  let at = 0;
  for (const token of yaml ? new Lexer().lex(text) : []) {
    if (token.startsWith('#')) add(at, token.length);
    // These three are the lexer's own signals, and not in the text.
    if (![CST.DOCUMENT, CST.FLOW_END, CST.SCALAR].includes(token)) at += token.length;
  }
  return comments;
}

/** Each line of each comment in a settings file, without the marks around it. */
export function commentLines(file: string, text: string, scalars: Node[]): { start: number; source: string }[] {
  if (isYaml(file)) {
    const isFree = (at: number) => !scalars.some((node) => node.valueStart < at && at < node.end);
    const found = [...text.matchAll(/(?<=^|\s)#(?=(.+))/gm)].filter(({ index }) => isFree(index));
    const lines = found.map(({ index, 1: source = '' }) => ({ start: index + 1, source }));
    return lines.filter(({ start }, at) => !lines[at - 1] || text.slice(lines[at - 1]?.start, start).includes('\n'));
  }
  const lines: ReturnType<typeof commentLines> = [];
  visit(text, {
    onComment(offset, length) {
      const body = text.slice(offset + 2, offset + length - (text[offset + 1] === '*' ? 2 : 0));
      for (const { 0: source, index } of body.matchAll(/.+/g)) lines.push({ start: offset + 2 + index, source });
    },
  });
  return lines;
}
