import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import type { Diagnostic } from '../../diagnostics/diagnostic.ts';
import { attempt } from '../../diagnostics/failure.ts';
import { clip, paragraphs } from '../../diagnostics/text.ts';
import { outline } from '../../markdown/outline.ts';
import { statOf } from '../../workspace/read.ts';
import type { Workspace } from '../../workspace/workspace.ts';
import type { Bridge } from './bridges.ts';
import { filesMatching, readProjectText } from './files.ts';
import { parseRequirements, type Requirement } from './requirements.ts';
import { parseTasks, type SpecTask } from './tasks.ts';

/** Where one change or spec is. */
export interface SpecPlace {
  bridge: Bridge;
  name: string;
}

export interface Spec extends SpecPlace {
  goal: { text: string; file: string } | null;
  tasksFile: string;
  tasks: SpecTask[];
  requirements: Requirement[];
  /** Its documents, which the agent may read when it needs more. */
  documents: string[];
}

/** A spec as a loop works through it. */
export interface SealedSpec extends Spec {
  withOptional: boolean;
}

export function placesOf({ root }: Workspace, bridge: Bridge): SpecPlace[] {
  const folder = join(root, bridge.folder);
  return (statOf(folder)?.isDirectory() ? readdirSync(folder).sort() : [])
    .filter((name) => !name.startsWith('.') && !bridge.skip.includes(name) && statOf(join(folder, name))?.isDirectory())
    .map((name) => ({ bridge, name }));
}

/** A file that cannot be read counts as empty, and joins `diagnostics`. */
export function readSpec(workspace: Workspace, { bridge, name }: SpecPlace, diagnostics: Diagnostic[] = []): Spec {
  const folder = `${bridge.folder}/${name}`;
  const read = (file: string) => attempt(diagnostics, () => readProjectText(workspace, file)) ?? '';
  const find = (patterns: string[]) => attempt(diagnostics, () => filesMatching(workspace, folder, patterns)) ?? [];
  const [goalFiles, requirementFiles] = [find(bridge.goal), find(bridge.requirements)];
  const tasksFile = `${folder}/${bridge.tasks}`;
  return {
    bridge,
    name,
    goal: goalFiles.map((file) => ({ text: goalIn(read(file)), file })).find(({ text }) => text) ?? null,
    tasksFile,
    tasks: parseTasks(read(tasksFile)),
    requirements: requirementFiles.flatMap((file) => parseRequirements(read(file), file)),
    documents: [...new Set([...goalFiles, ...requirementFiles, ...find(bridge.background)])],
  };
}

const ABOUT_THE_GOAL =
  /\b(why|what changes|introduction|overview|summary)\b|为什么|背景|动机|变更内容|简介|介绍|引言|概述|概要|はじめに/i;
const MAX_GOAL = 3000;

/** The sections that say what the work is for or, with none, the first that says anything. */
function goalIn(markdown: string): string {
  const source = markdown.split('\n');
  const headings = outline(markdown).filter(({ kind, depth }) => kind === 'heading' && depth <= 2);
  const sections = [{ text: '', endLine: 0, depth: 1 }, ...headings]
    .map(({ text, endLine, depth }, at) => ({
      named: depth === 2 && ABOUT_THE_GOAL.test(text),
      body: source
        .slice(endLine, (headings[at]?.line ?? source.length + 1) - 1)
        .join('\n')
        .replace(/<!--[\s\S]*?-->/g, '')
        .trim(),
    }))
    .filter(({ body }) => body);
  const named = sections.filter((section) => section.named);
  return clip(paragraphs(...(named.length > 0 ? named : sections.slice(0, 1)).map(({ body }) => body)), MAX_GOAL);
}

export const tallyOf = ({ bridge, name, tasks }: Spec) => ({
  kind: bridge.kind,
  name,
  total: tasks.length,
  done: tasks.filter(({ status }) => status === 'done').length,
});
