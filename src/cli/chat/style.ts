import type { EditorTheme, MarkdownTheme } from '@earendil-works/pi-tui';
import type { System } from '../../workspace/workspace.ts';

export type Paint = (text: string) => string;
export type Style = ReturnType<typeof styleFor>;

export const plain: Paint = (text) => text;

/** Only the terminal's own colours, which suit a light background as well as a dark one. */
export function styleFor({ env }: System) {
  const sgr =
    (on: number, off: number): Paint =>
    (text) =>
      `\x1b[${on}m${text}\x1b[${off}m`;
  const colour = (code: number) => (env.NO_COLOR ? plain : sgr(code, 39));
  const [bold, dim, italic, underline] = [sgr(1, 22), sgr(2, 22), sgr(3, 23), sgr(4, 24)];
  const [red, green, yellow, accent] = [colour(31), colour(32), colour(33), colour(36)];
  const markdown: MarkdownTheme = {
    ...{ bold, italic, underline, strikethrough: sgr(9, 29), quote: italic, codeBlock: plain },
    ...{ heading: accent, link: accent, code: accent, listBullet: accent },
    ...{ linkUrl: dim, codeBlockBorder: dim, quoteBorder: dim, hr: dim },
  };
  const editor: EditorTheme = {
    borderColor: dim,
    selectList: { selectedPrefix: accent, selectedText: accent, description: dim, scrollInfo: dim, noMatch: dim },
  };
  return { bold, dim, red, green, yellow, accent, markdown, editor };
}
