import { dirname, join, resolve } from 'node:path';
import { isTrusted, type TrustRequest } from '../config/trust.ts';
import { outline } from '../markdown/outline.ts';
import { displayPath, resolveLinks, within } from '../workspace/paths.ts';
import type { Workspace } from '../workspace/workspace.ts';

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
