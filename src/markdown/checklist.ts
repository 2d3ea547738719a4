import { outline } from './outline.ts';

export type Progress = 'open' | 'active' | 'done';

const BOX = /^(?:\[\s*(?:([xX✓✔√/~-])\s*)?\](?!\()|[【［]\s*(?:([xX✓✔√/])\s*)?[】］])\s*/;

/** Splits the checkbox from a bullet's text. `status` is null where there is none. */
export function readBox(bullet: string): { status: Progress | null; text: string } {
  const box = BOX.exec(bullet);
  if (!box) return { status: null, text: bullet };
  const mark = box[1] ?? box[2] ?? '';
  const status = /[xX✓✔√]/.test(mark) ? 'done' : /[/-]/.test(mark) ? 'active' : 'open';
  return { status, text: bullet.slice(box[0].length).trim() };
}

export const MARKS: Record<Progress, string> = { open: '[ ]', active: '[/]', done: '[x]' };

export interface Task {
  text: string;
  status: Progress;
  /** Headings only group; they carry no status. */
  heading: string | null;
  line: number;
}

export function readChecklist(markdown: string): Task[] {
  let heading: string | null = null;
  return outline(markdown).flatMap((block) => {
    if (block.kind === 'heading') heading = block.text;
    const { status, text } = readBox(block.text);
    return block.kind === 'bullet' && status && text ? { text, status, heading, line: block.line } : [];
  });
}
