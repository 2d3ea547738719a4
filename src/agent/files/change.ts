import { accessSync, constants } from 'node:fs';
import * as z from 'zod';
import { fail } from '../../diagnostics/diagnostic.ts';
import { normalizeText, readRaw, statOf } from '../../workspace/read.ts';
import { writeFile } from '../../workspace/write.ts';
import { type Call, defineTool, type Tool } from '../tools/tool.ts';
import { diffOf } from './diff.ts';
import { requireRegular } from './lines.ts';
import type { Places, Spot } from './places.ts';
import { inStyleOf, replaceIn } from './replace.ts';
import { runsLater } from './sensitive.ts';
import { ABOUT } from './texts.ts';

function currentText(spot: Spot): string | undefined {
  const stats = statOf(spot.real);
  if (!stats) return undefined;
  requireRegular(stats, spot);
  // Replacing a file needs only the right to write its folder.
  accessSync(spot.real, constants.W_OK);
  return readRaw(spot.real);
}

export function changeTools({ locate, show }: Places, root: string): Tool[] {
  function change(path: string, rewrite: (raw: string | undefined, file: string) => string): Call {
    const spot = locate(path, 'write');
    const { real, shown, touches } = spot;
    // The user, or their rule, judges the file that will change, and not a link to it.
    const subject = show(real);
    return {
      subject,
      touches,
      edits: [{ path: real, content: normalizeText(rewrite(currentText(spot), shown)) }],
      asks: runsLater(root, spot) ? [subject] : undefined,
      async run() {
        // The user may have saved the file while we waited for their answer.
        const before = currentText(spot);
        const after = rewrite(before, shown);
        if (after === before) return `${shown} already has this content.`;
        writeFile(real, after);
        const diff = diffOf(shown, normalizeText(before ?? ''), normalizeText(after));
        return { text: `${before === undefined ? 'Created' : 'Changed'} ${shown}.`, diff };
      },
    };
  }
  return [
    defineTool({
      name: 'write',
      description: ABOUT.write,
      input: z.object({ path: z.string(), content: z.string() }),
      prepare: ({ path, content }) => change(path, (raw = '') => inStyleOf(raw, content)),
    }),
    defineTool({
      name: 'edit',
      description: ABOUT.edit,
      input: z.object({
        path: z.string(),
        old_string: z.string().min(1, 'It is empty. To fill a new or empty file, use write.'),
        new_string: z.string(),
        replace_all: z.boolean().optional(),
      }),
      prepare: ({ path, old_string: before, new_string: after, replace_all: all = false }) =>
        change(path, (raw, file) =>
          raw === undefined
            ? fail('no-file', 'There is no such file.', { file, fix: 'Find it with glob, or create it with write.' })
            : replaceIn(raw, { before, after, all }, file),
        ),
    }),
  ];
}
