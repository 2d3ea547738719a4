import { readdirSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import * as z from 'zod';
import { fail, hasCode, UNREADABLE } from '../../diagnostics/diagnostic.ts';
import { clip, paragraphs } from '../../diagnostics/text.ts';
import { compileGlobs, splitPatterns } from '../../patterns/globs.ts';
import { compileRegex } from '../../patterns/regex.ts';
import { within } from '../../workspace/paths.ts';
import { defineTool, type Tool } from '../tools/tool.ts';
import { existing, linesIn, MAX_OUTPUT, requireRegular } from './lines.ts';
import type { Places, Spot } from './places.ts';
import { ABOUT, MORE_ENTRIES, MORE_MATCHES, NO_MATCH, OUT_OF_TIME } from './texts.ts';
import { byName, filesBelow } from './walk.ts';

const MAX_ROWS = 500;
const MAX_LINE = 300;
const TIME_LIMIT_MS = 60_000;

type File = Pick<Spot, 'real' | 'shown'>;
type Rows = Iterable<string> | AsyncIterable<string>;

/** As many rows as fit, and as come in time. `more` says how to get the rest. */
async function gather(rows: (signal: AbortSignal) => Rows, stop: AbortSignal, more: string): Promise<string> {
  const late = AbortSignal.timeout(TIME_LIMIT_MS);
  const kept: string[] = [];
  let size = 0;
  try {
    for await (const row of rows(AbortSignal.any([stop, late]))) {
      size += row.length + 1;
      if (kept.length === MAX_ROWS || size > MAX_OUTPUT) return paragraphs(kept.join('\n'), more);
      kept.push(row);
    }
  } catch (thrown) {
    if (!late.aborted) throw thrown;
  }
  return paragraphs(kept.join('\n'), late.aborted && OUT_OF_TIME);
}

async function* filesIn(places: Places, spot: Spot, globs: string, signal: AbortSignal): AsyncGenerator<File> {
  const matches = compileGlobs(splitPatterns(globs));
  for await (const real of filesBelow(places, spot.real, signal)) {
    const inner = within(spot.real, real) ?? '';
    if (matches(inner)) yield { real, shown: places.show(join(spot.named, inner)) };
  }
}

async function* hitsIn(file: File, matches: (line: string) => boolean, signal: AbortSignal): AsyncGenerator<string> {
  let number = 0;
  for await (const batch of linesIn(file, signal)) {
    for (const line of batch) {
      number++;
      if (matches(line)) yield `${file.shown}:${number}:${clip(line, MAX_LINE)}`;
    }
  }
}

function folderAt({ locate }: Places, path: string): Spot {
  const spot = locate(path, 'read');
  if (!existing(spot).isDirectory())
    fail('not-a-folder', 'This is not a folder.', { file: spot.shown, fix: 'Use read.' });
  return spot;
}

const lsTool = (places: Places) =>
  defineTool({
    name: 'ls',
    description: ABOUT.ls,
    input: z.object({ path: z.string().optional() }),
    prepare({ path = '.' }) {
      const { real, shown } = folderAt(places, path);
      const names = () =>
        readdirSync(real, { withFileTypes: true })
          .sort(byName)
          .map((entry) => (entry.isDirectory() ? `${entry.name}/` : entry.name));
      return {
        subject: shown,
        run: async ({ signal }) => (await gather(names, signal, MORE_ENTRIES)) || '(empty folder)',
      };
    },
  });

/** Models also put the folder in the pattern: `@docs/*.md`, `/abs/src/**`. */
function splitFolder(pattern: string, path: string): [folder: string, globs: string] {
  const folder = /^[^*?[{]*\//.exec(pattern)?.[0];
  const leadsAway = isAbsolute(pattern) || (path === '.' && /^(@|~\/|\.\.\/)/.test(pattern));
  return folder && leadsAway ? [folder, `./${pattern.slice(folder.length)}`] : [path, pattern];
}

const globTool = (places: Places) =>
  defineTool({
    name: 'glob',
    description: ABOUT.glob,
    input: z.object({ pattern: z.string().min(1), path: z.string().optional() }),
    prepare({ pattern, path }) {
      const [folder, globs] = splitFolder(pattern, path || '.');
      const spot = folderAt(places, folder);
      async function* names(signal: AbortSignal) {
        for await (const { shown } of filesIn(places, spot, globs, signal)) yield shown;
      }
      return {
        subject: path ? `${pattern} in ${path}` : pattern,
        run: async ({ signal }) => (await gather(names, signal, MORE_MATCHES)) || NO_MATCH,
      };
    },
  });

const grepTool = (places: Places) =>
  defineTool({
    name: 'grep',
    description: ABOUT.grep,
    input: z.object({
      pattern: z.string().min(1),
      path: z.string().optional(),
      include: z.string().optional(),
      ignore_case: z.boolean().optional(),
    }),
    prepare({ pattern, path, include, ignore_case }) {
      const spot = places.locate(path ?? '.', 'read');
      const stats = existing(spot);
      if (!stats.isDirectory()) requireRegular(stats, spot);
      const matches = compileRegex(pattern, ignore_case ? 'i' : '');
      async function* hits(signal: AbortSignal) {
        if (stats.isFile()) return yield* hitsIn(spot, matches, signal);
        for await (const file of filesIn(places, spot, include || '**', signal)) {
          try {
            yield* hitsIn(file, matches, signal);
          } catch (thrown) {
            // A binary or unreadable file does not end the search.
            signal.throwIfAborted();
            if (!hasCode(thrown, [...UNREADABLE, 'binary'])) throw thrown;
          }
        }
      }
      return {
        subject: path ? `${pattern} in ${path}` : pattern,
        touches: stats.isFile() ? spot.touches : [],
        run: async ({ signal }) => (await gather(hits, signal, MORE_MATCHES)) || NO_MATCH,
      };
    },
  });

export const searchTools = (places: Places): Tool[] => [lsTool(places), globTool(places), grepTool(places)];
