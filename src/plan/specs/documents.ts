// The prose of a proposal or a requirements file: which part is the goal, and which passages are sealed.

import { readdirSync } from 'node:fs';
import { join, sep } from 'node:path';
import { trustedPath } from '../../config/trust.ts';
import { clip, lines, paragraphs } from '../../diagnostics/text.ts';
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
  /\b(why|what changes|intent|introduction|overview|summary|motivation|purpose)\b|[为為]什[么麼]|背景|[动動][机機]|[变變]更[内內]容|[简簡]介|介[绍紹]|引言|概述|概要|はじめに/i;
/** Such as Spec Kit's `**Status**: Draft`, which says nothing of the work and is expected to change. */
const BOOKKEEPING =
  /^(?:[-*] )?\*\*(?:(?:feature )?branch|created|(?:last )?updated|date|status|version|author|\p{sc=Han}{0,2}(?:分支|日期|[时時][间間])|[状狀][态態]|版本|作者)(?:\*\*\s*[:：]|[:：]\*\*).*/gimu;
/** These are part of the goal, and an agent may keep them up to date. */
const KEPT_UP_TO_DATE =
  /\b(impact|capabilities|questions|notes|status|progress)\b|影[响響]|[问問][题題]|[备備][注註]|[进進]度/i;
const MAX_GOAL = 4000;
const MAX_SECTIONS = 20;

const WORDS = /[\p{L}\p{N}]/u;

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

/** The start of a passage, and where the rest is. */
export function excerptOf({ text, file, line }: Passage, limit: number): string {
  if (text.length <= limit) return text;
  const start = clip(text, limit);
  return `${start}\n[Cut short. Read the rest at ${file}:${line + start.split('\n').length - 1}.]`;
}

/** Shares out the room, so that a long passage cannot push out the ones after it. */
export function excerptsOf(passages: Passage[], room: number): string[] {
  const lengths = passages.map(({ text }) => text.length).sort((a, b) => a - b);
  let [left, limit] = [room, room];
  for (const [at, length] of lengths.entries()) {
    limit = Math.floor(left / (lengths.length - at));
    if (length > limit) break;
    left -= length;
  }
  return passages.map((passage) => excerptOf(passage, Math.max(limit, 80)));
}

/** The lines of a document without its requirements, which come with their tasks, and without headings over nothing. */
function besideRequirements(substance: string, requirements: (Passage & { context: string })[]): string[] {
  const source = substance.split('\n');
  const contexts = new Set(requirements.flatMap(({ context }) => context.split('\n').map((each) => each.trim())));
  for (const { line, text } of requirements) source.fill('', line - 1, line - 1 + text.split('\n').length);
  const headings = outline(substance).filter(({ kind }) => kind === 'heading');
  const rest = source.map((text) => (contexts.has(text.trim()) && !/^##?[^#]/.test(text) ? '' : text));
  for (const { line, endLine, depth } of headings.filter((heading) => heading.depth > 2).reverse()) {
    const end = headings.find((next) => next.line > line && next.depth <= depth)?.line ?? rest.length + 1;
    if (!WORDS.test(rest.slice(endLine, end - 1).join(''))) rest.fill('', line - 1, endLine);
  }
  return rest;
}

/** The subject of the title, and every section. `passages` are the ones to seal. */
export function goalIn(
  markdown: string,
  file: string,
  requirements: (Passage & { context: string })[],
): { text: string; passages: Passage[] } {
  const substance = substanceOf(markdown);
  const source = besideRequirements(substance, requirements);
  const headings = outline(substance).filter(({ kind, depth }) => kind === 'heading' && depth <= 2);
  const title = headings[0]?.depth === 1 ? headings[0] : undefined;
  const sections = [undefined, ...headings]
    .map((heading, at) => {
      const [start, end] = [heading?.endLine ?? 0, headings[at]?.line ?? source.length + 1];
      const body = source.slice(start, end - 1);
      const line = start + 1 + body.findIndex((each) => each.trim());
      return {
        name: heading === title ? '' : (heading?.text ?? ''),
        start,
        end,
        text: body.join('\n').trim(),
        file,
        line,
      };
    })
    .filter(({ text }) => WORDS.test(text));
  // "Change: Add sorting" names its subject, and "Requirements Document" has none.
  const subject = /[:：]\s*(.+)/.exec(title?.text ?? '')?.[1];
  // The opening needs no heading. A later section does: without its own, a non-goal reads as a goal.
  const opening = sections.findIndex(({ name }) => name && !ABOUT_THE_GOAL.test(name));
  const texts = excerptsOf(sections.slice(0, MAX_SECTIONS), MAX_GOAL).map((text, at) =>
    lines(opening >= 0 && at >= opening && `${sections[at]?.name}:`, text.replace(/\n{3,}/g, '\n\n')),
  );
  const unshown = sections[MAX_SECTIONS];
  const sealed = sections.filter(({ name }) => ABOUT_THE_GOAL.test(name) || !KEPT_UP_TO_DATE.test(name));
  return {
    text: paragraphs(subject, ...texts, unshown && `[Cut short. Read the rest at ${file}:${unshown.start}.]`),
    passages: passagesOf(markdown, file).filter(({ line }) =>
      sealed.some(({ start, end }) => start < line && line < end),
    ),
  };
}

export const readProjectText = (workspace: Workspace, path: string): string | undefined =>
  readMarkdown(trustedPath(workspace, join(workspace.root, path)));

/** The files in a folder and below it, sorted. Paths are relative to that folder. */
export function filesIn(workspace: Workspace, folder: string): string[] {
  const base = join(workspace.root, folder);
  const entries = statOf(base)?.isDirectory() ? readdirSync(base, { recursive: true, encoding: 'utf8' }) : [];
  const paths = entries.map((entry) => entry.split(sep).join('/')).sort();
  return paths.filter((path) => statOf(join(base, path))?.isFile());
}

/** The files of a folder that match, in the order of the patterns. Paths are relative to the project. */
export function filesMatching(workspace: Workspace, folder: string, patterns: string[]): string[] {
  const paths = filesIn(workspace, folder);
  const matching = patterns.flatMap((pattern) => paths.filter(compileGlobs([`/${pattern}`])));
  return [...new Set(matching)].map((path) => `${folder}/${path}`);
}
