import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { digest } from '../workspace/digest.ts';
import { cachedByFile } from '../workspace/file-cache.ts';
import { readMarkdown } from '../workspace/read.ts';
import type { Import, ImportSyntax } from './imports.ts';
import type { Scope } from './source.ts';

/** What one file holds. With an empty body it is no source. */
export interface Parsed {
  body: string;
  scope?: Scope;
  /** Why it never loads, for a rule that its own tool loads only on request. */
  idle?: string;
  diagnostics?: Diagnostic[];
}

export interface Content extends Parsed {
  id: string;
  imports: Import[];
}

export type Parser = (text: string, file: string) => Parsed;
export type Reader = (file: string) => Content | undefined;

export const reader = (parse: Parser, findImports?: ImportSyntax): Reader =>
  cachedByFile((file) => {
    const parsed = parse(readMarkdown(file) ?? '', file);
    const body = parsed.body.trim();
    return { ...parsed, id: digest(body), body, imports: findImports?.(body) ?? [] };
  });

export const plain: Parser = (body) => ({ body });

const MAX_AGENT_LINES = 200;

export const agentFile: Parser = (body, file) => {
  const length = body.trim().split('\n').length;
  const message = `It has ${length} lines, all sent in every context. Keep it within ${MAX_AGENT_LINES}.`;
  const fix = 'Move what concerns only some files into rules with "paths".';
  return { body, diagnostics: length > MAX_AGENT_LINES ? [warning('long-agents-file', message, { file, fix })] : [] };
};

const FENCE_OR_COMMENT = /^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|$(?![\s\S]))|^ {0,3}<!--[\s\S]*?-->\n?/gm;

/** In Claude Code's files, a comment that starts a line is a note for people. */
export const withoutComments =
  (parse: Parser): Parser =>
  (text, file) => {
    const parsed = parse(text, file);
    return { ...parsed, body: parsed.body.replace(FENCE_OR_COMMENT, (found, fence) => (fence ? found : '')) };
  };
