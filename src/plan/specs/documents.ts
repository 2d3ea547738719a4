// The prose of a proposal or a requirements file: which part is the goal, and which passages are sealed.

import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { trustedPath } from '../../config/trust.ts';
import { clip, paragraphs } from '../../diagnostics/text.ts';
import { parseFrontMatter } from '../../markdown/front-matter.ts';
import { outline } from '../../markdown/outline.ts';
import { compileGlobs } from '../../patterns/globs.ts';
import { readMarkdown, statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';

export interface Passage {
  text: string;
  file: string;
  line: number;
}

const ABOUT_THE_GOAL =
  /\b(why|what changes|introduction|overview|summary|motivation|purpose)\b|[为為]什[么麼]|背景|[动動][机機]|[变變]更[内內]容|[简簡]介|介[绍紹]|引言|概述|概要|はじめに/i;
/** Such as Spec Kit's `**Status**: Draft`, which says nothing of the work and is expected to change. */
const BOOKKEEPING =
  /^(?:[-*] )?\*\*(?:(?:feature )?branch|created|(?:last )?updated|date|status|version|author|\p{sc=Han}{0,2}(?:分支|日期|[时時][间間])|[状狀][态態]|版本|作者)(?:\*\*\s*[:：]|[:：]\*\*).*/gimu;
const MAX_GOAL = 3000;

const blank = (text: string) => text.replace(/[^\n]/g, '');

/** Keeps the line count. */
function substanceOf(markdown: string): string {
  const { body } = parseFrontMatter(markdown);
  const said = body.replace(/<!--[\s\S]*?-->/g, blank).replace(BOOKKEEPING, '');
  return blank(markdown.slice(0, markdown.length - body.length)) + said;
}

/** Every paragraph, bullet and fence. */
export const passagesOf = (markdown: string, file: string): Passage[] =>
  outline(substanceOf(markdown))
    .filter(({ kind, text }) => kind !== 'heading' && text.trim())
    .map(({ text, line }) => ({ text, file, line }));

/** The subject of the title, and the sections that say what the work is for or, with none, the first that says anything. */
export function goalIn(markdown: string, file: string): { text: string; passages: Passage[] } {
  const substance = substanceOf(markdown);
  const source = substance.split('\n');
  const headings = outline(substance).filter(({ kind, depth }) => kind === 'heading' && depth <= 2);
  const sections = [{ text: '', endLine: 0, depth: 1 }, ...headings]
    .map(({ text, endLine: start, depth }, at) => {
      const end = headings[at]?.line ?? source.length + 1;
      const body = source.slice(start, end - 1).join('\n');
      return { named: depth === 2 && ABOUT_THE_GOAL.test(text), start, end, body: body.trim() };
    })
    .filter(({ body }) => /[\p{L}\p{N}]/u.test(body));
  const named = sections.filter((section) => section.named);
  // "Change: Add sorting" names its subject, and "Requirements Document" has none.
  const subject = /[:：]\s*(.+)/.exec(headings.find(({ depth }) => depth === 1)?.text ?? '')?.[1];
  const first = sections.slice(0, 1).filter(({ start }) => !subject || start <= (headings[0]?.endLine ?? 0));
  const chosen = named.length > 0 ? named : first;
  return {
    text: clip(paragraphs(subject, ...chosen.map(({ body }) => body)), MAX_GOAL),
    passages: passagesOf(markdown, file).filter(({ line }) =>
      chosen.some(({ start, end }) => start < line && line < end),
    ),
  };
}

export const readProjectText = (workspace: Workspace, path: string): string | undefined =>
  readMarkdown(trustedPath(workspace, join(workspace.root, path)));

/** The files of a folder that match, in the order of the patterns. Paths are relative to the project. */
export function filesMatching(workspace: Workspace, folder: string, patterns: string[]): string[] {
  const base = join(workspace.root, folder);
  const entries = statOf(base)?.isDirectory() ? readdirSync(base, { recursive: true, encoding: 'utf8' }) : [];
  const paths = entries.map((entry) => entry.split(sep).join('/')).sort();
  const matching = patterns.flatMap((pattern) => paths.filter(compileGlobs([`/${pattern}`])));
  return [...new Set(matching)].filter((path) => statOf(join(base, path))?.isFile()).map((path) => `${folder}/${path}`);
}
