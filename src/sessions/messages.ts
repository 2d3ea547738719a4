import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { maskTokens } from '../config/secrets.ts';
import { type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { attempt } from '../diagnostics/failure.ts';
import { abridge, count } from '../diagnostics/text.ts';
import { normalizeText, statOf } from '../workspace/read.ts';
import { appendLine } from '../workspace/write.ts';
import { fileIn, type SessionFolder } from './folders.ts';

export interface Message {
  role: 'user' | 'assistant';
  text: string;
  time: string | null;
}

const MAX_MESSAGE = 200_000;

/** SolonCode's name and line format, so that one reader serves both. */
const fileOf = (folder: SessionFolder) => fileIn(folder, `${folder.id}.messages.ndjson`);

const Line = z.object({
  role: z.string(),
  content: z.string().nullish(),
  blocks: z.array(z.object({ text: z.string().optional() })).nullish(),
  createdAt: z.number().nullish().catch(null),
  isThinking: z.boolean().nullish(),
});

export function appendMessage(folder: SessionFolder, role: Message['role'], text: string): void {
  const createdAt = folder.workspace.system.now().getTime();
  const line = JSON.stringify({ role: role.toUpperCase(), content: abridge(text, MAX_MESSAGE), createdAt });
  appendLine(fileOf(folder), line);
}

/** What the user and the agent said, with pasted tokens masked. A damaged line is named, and takes no other with it. */
export function readMessages(folder: SessionFolder, diagnostics: Diagnostic[]): Message[] {
  const file = fileOf(folder);
  const lines = statOf(file)?.isFile() ? normalizeText(readFileSync(file, 'utf8')).split('\n') : [];
  const damaged: number[] = [];
  const messages = lines.flatMap((source, index): Message[] => {
    const line = source.trim() ? attempt([], () => Line.parse(JSON.parse(source))) : null;
    if (line === undefined) damaged.push(index + 1);
    const role = line?.role.toLowerCase();
    const text = line?.content || line?.blocks?.map((block) => block.text ?? '').join('\n');
    if (!text || line?.isThinking || (role !== 'user' && role !== 'assistant')) return [];
    return [{ role, text: maskTokens(text), time: new Date(line?.createdAt ?? Number.NaN).toJSON() }];
  });
  if (damaged.length > 0) {
    const details = { file, line: damaged[0], fix: 'Correct or remove them.' };
    diagnostics.push(warning('damaged-messages', `${count(damaged.length, 'line')} could not be read.`, details));
  }
  return messages;
}
