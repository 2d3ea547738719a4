import { untrustedWarning } from '../../config/trust.ts';
import { attempt, fail } from '../../diagnostics/diagnostic.ts';
import { oneLine, printable } from '../../diagnostics/text.ts';
import { parseFrontMatter } from '../../markdown/front-matter.ts';
import { type AgentFile, findAgentFiles, type Kind } from '../../memory/agent-files.ts';
import { readText } from '../../workspace/read.ts';
import type { Scene } from '../scene.ts';

/** A command, a skill or a subagent, as its Markdown file has it. */
export interface Document extends AgentFile {
  /** From the front matter, else the first line. */
  description: string;
  model?: string;
  data: Record<string, unknown>;
  body: string;
}

const MAX_DESCRIPTION = 1024;

const textOf = (value: unknown): string => [value ?? ''].flat().join(' ').trim();

/** Throws if the file cannot be used. */
export function readDocument(found: AgentFile): Document {
  const { file } = found;
  const { data, body: rest, unclosed } = parseFrontMatter(readText(file) ?? '', file);
  const body = rest.trim();
  if (unclosed) fail('front-matter', 'Nothing closes the front matter.', { file, fix: 'End it with a line of ---.' });
  if (!body) fail('empty', 'The file has no instructions.', { file, fix: 'Write them below the front matter.' });
  const description = textOf(data.description) || body.replace(/^#+|\n.*/gs, '');
  const model = textOf(data.model);
  return {
    ...{ ...found, data, body },
    description: oneLine(printable(description), MAX_DESCRIPTION),
    model: model && model !== 'inherit' ? model : undefined,
  };
}

/** The first usable file of each name. What is wrong with the others is reported. */
export function readDocuments(scene: Scene, kind: Kind, isWanted = (_: AgentFile) => true): Document[] {
  const { files, diagnostics, untrusted } = findAgentFiles(scene.workspace, kind, scene.resources.mountPools);
  const documents: Document[] = [];
  for (const found of files.filter(isWanted)) {
    const document = !named(documents, found.name) && attempt(diagnostics, () => readDocument(found));
    if (document) documents.push(document);
  }
  for (const diagnostic of [...diagnostics, ...untrusted.map(untrustedWarning)]) {
    scene.report({ ...diagnostic, severity: 'warning' });
  }
  return documents;
}

export const folded = (name: string): string => name.normalize('NFKC').trim().toLowerCase();

/** The item of that name, in any case and width. */
export const named = <Item extends { name: string }>(items: Item[], name: string): Item | undefined =>
  items.find((item) => folded(item.name) === folded(name));

const FLAGS = new Map(Object.entries({ true: true, yes: true, on: true, false: false, no: false, off: false }));

/** A switch in the front matter; undefined if it is absent or says neither. */
export const flagOf = (value: unknown): boolean | undefined => FLAGS.get(folded(textOf(value)));
