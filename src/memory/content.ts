import { dirname, join, resolve } from 'node:path';
import { isTrusted, type TrustRequest } from '../config/trust.ts';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { outline } from '../markdown/outline.ts';
import { displayPath, resolveLinks, within } from '../workspace/paths.ts';
import { cachedByFile, digest, readMarkdown } from '../workspace/read.ts';
import type { Workspace } from '../workspace/workspace.ts';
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

/** Words that may name a file to load along with this one. Many, such as `@types/node`, name none. */
export interface Import {
  target: string;
  /** What a relative target starts from. */
  from: 'file' | 'project';
}

export type ImportSyntax = (body: string) => Import[];

/** Claude Code's limit. */
export const MAX_HOPS = 4;

/** The first groups of `pattern` outside code and comments. Most files hold none, and are spared the parser. */
function inProse(body: string, pattern: RegExp): string[] {
  const blocks = body.search(pattern) < 0 ? [] : outline(body);
  return blocks.flatMap(({ bare }) => [...bare.matchAll(pattern)].map(([, target = '']) => target));
}

/** Claude Code's `@docs/style.md`. */
export const atImports: ImportSyntax = (body) =>
  inProse(body, /(?<![\w.@/-])@((?:\\ |[^\s，。；：、！？（）])+)/g).map((word) => ({
    target: word.replace(/#.*|(?<![.,;:!?)*])[.,;:!?)*]+$/, '').replaceAll('\\ ', ' '),
    from: 'file',
  }));

/** Kiro's `#[[file:docs/style.md]]`. */
export const kiroImports: ImportSyntax = (body) =>
  inProse(body, /\[\[file:([^\]\n]+)\]\]/g).map((target) => ({ target: target.trim(), from: 'project' }));

export function resolveImport({ root, system }: Workspace, importer: string, { target, from }: Import): string {
  if (target.startsWith('~/')) return join(system.home, target.slice(2));
  return resolve(from === 'file' ? dirname(importer) : root, target);
}

/** A cloned project could import a private file. This is the request that such an import needs. */
export function untrustedImport(workspace: Workspace, importer: string, file: string): TrustRequest | undefined {
  const target = resolveLinks(file);
  if (within(workspace.root, target) !== undefined) return undefined;
  const effect = `${displayPath(workspace, importer)} imports ${target}, outside the project`;
  const request = { effect, file: importer, line: null };
  return isTrusted(workspace, request) ? undefined : request;
}
