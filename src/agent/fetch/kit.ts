import { relative } from 'node:path';
import * as z from 'zod';
import { fail } from '../../diagnostics/diagnostic.ts';
import { clip, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { MAX_OUTPUT } from '../files/lines.ts';
import { fetcher } from '../network.ts';
import { defineTool, type KitLoader } from '../tools/tool.ts';
import { download, nameOf } from './download.ts';
import { textOf, typeOf } from './page.ts';
import { addressOf, get } from './request.ts';
import { ABOUT, movedText, restText, savedText, UNREADABLE } from './texts.ts';

const SILENCE_MS = 30_000;

export const fetchKit: KitLoader = (scene) => {
  const { workspace } = scene;
  const keep = (name: string, content: Buffer | string) =>
    relative(workspace.system.cwd, download(workspace, name, content));

  async function run(url: URL, save: boolean, signal: AbortSignal): Promise<string> {
    const fetched = await get(fetcher(scene, { timeoutMs: SILENCE_MS }), url, signal);
    if (fetched instanceof URL) return movedText(fetched);
    const { response, bytes } = fetched;
    if (!response.ok) {
      const said = oneLine((await textOf(fetched)) ?? '', 500);
      fail('http', `The server answered ${response.status}${said ? `: ${said}` : '.'}`, {
        fix: 'Check the address, or use another source.',
      });
    }
    const text = save ? undefined : await textOf(fetched);
    if (text === undefined) return savedText(keep(nameOf(fetched), bytes), typeOf(fetched).essence, bytes.length);
    return paragraphs(
      clip(text, MAX_OUTPUT),
      text.includes('\uFFFD') && UNREADABLE,
      text.length > MAX_OUTPUT && restText(keep(`${nameOf(fetched)}.txt`, text)),
    );
  }

  const tool = defineTool({
    name: 'webfetch',
    description: ABOUT,
    input: z.object({ url: z.string(), save: z.boolean().optional() }),
    prepare({ url: typed, save = false }) {
      const url = addressOf(typed);
      return { subject: url.href, asks: [url.href], run: ({ signal }) => run(url, save, signal) };
    },
  });
  return { tools: [tool] };
};
