import * as z from 'zod';
import { fail } from '../../diagnostics/diagnostic.ts';
import { clip, lines, paragraphs } from '../../diagnostics/text.ts';
import { defineTool } from '../tools/tool.ts';
import { existing, linesIn, MAX_OUTPUT, requireRegular } from './lines.ts';
import type { Places, Spot } from './places.ts';
import { ABOUT, LONG_LINES, moreLinesText, NOT_UTF8 } from './texts.ts';

const MAX_LINES = 2000;
const MAX_LINE = 10_000;

export const readTool = ({ locate }: Places) =>
  defineTool({
    name: 'read',
    description: ABOUT.read,
    input: z.object({ path: z.string(), offset: z.int().min(0).optional(), limit: z.int().min(1).optional() }),
    prepare({ path, offset, limit = MAX_LINES }) {
      const spot = locate(path, 'read');
      requireRegular(existing(spot), spot);
      return {
        subject: spot.shown,
        touches: spot.touches,
        run: ({ signal }) => read(spot, offset || 1, limit, signal),
      };
    },
  });

async function read(spot: Spot, first: number, limit: number, signal: AbortSignal): Promise<string> {
  const shown: string[] = [];
  let [number, size, cut] = [0, 0, false];
  const page = (more?: string) => {
    const text = shown.join('\n');
    return paragraphs(text, lines(text.includes('\uFFFD') && NOT_UTF8, cut && LONG_LINES, more));
  };
  for await (const batch of linesIn(spot, signal)) {
    for (const line of batch) {
      if (++number < first) continue;
      const row = `${number}\t${clip(line, MAX_LINE)}`;
      size += row.length + 1;
      if (shown.length === limit || size > MAX_OUTPUT) return page(moreLinesText(number));
      cut ||= line.length > MAX_LINE;
      shown.push(row);
    }
  }
  if (number === 0) return '(empty file)';
  if (number < first)
    fail('usage', `The file ends at line ${number}.`, { file: spot.shown, fix: 'Use a lower offset.' });
  return page();
}
