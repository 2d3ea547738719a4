import { applyEdits, modify, parse } from 'jsonc-parser';
import { readText } from '../workspace/read.ts';
import { editText } from '../workspace/write.ts';
import { fileIn, type SessionFolder } from './folders.ts';

/** Newer SolonCode keeps the label here, and lets it win over `label.txt`. */
const META = '_meta.json';

export function readLabel(folder: SessionFolder): string | undefined {
  const label: unknown = parse(readText(fileIn(folder, META)) ?? '')?.label;
  if (typeof label === 'string' && label.trim()) return label.trim();
  return readText(fileIn(folder, 'label.txt'))?.trim().split('\n')[0]?.trim() || undefined;
}

export function writeLabel(folder: SessionFolder, label: string): void {
  if (!readText(fileIn(folder, META))?.trim()) editText(fileIn(folder, 'label.txt'), () => `${label}\n`);
  else editText(fileIn(folder, META), (text) => applyEdits(text, modify(text, ['label'], label, {})));
}
