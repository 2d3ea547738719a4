// The pieces of the screen. Text from outside enters only through these, which make it safe for a terminal.
import { type Component, Markdown, truncateToWidth, visibleWidth, wrapTextWithAnsi } from '@earendil-works/pi-tui';
import { count, printable, squeeze } from '../../diagnostics/text.ts';
import { type Paint, plain, type Style } from './style.ts';

const safe = (text: string): string => printable(text).replaceAll('\t', '    ');

export const safeLine = (text: string): string => squeeze(printable(text));

/** For what the user is asked to agree to, where an escape that was dropped could hide the words within it. */
export const spelledOut = (text: string): string =>
  text.replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, (mark) => `\\u${mark.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** The library throws on a row that is wider than the terminal. */
export const fit = (row: string, width: number): string =>
  visibleWidth(row) > width ? truncateToWidth(row, width, '…') : row;

/** Draws once for each width, until it is invalidated. */
export function block(draw: (width: number) => string[]): Component {
  let drawn: { width: number; rows: string[] } | undefined;
  return {
    render(width) {
      if (drawn?.width !== width) drawn = { width, rows: draw(width).map((row) => fit(row, width)) };
      return drawn.rows;
    },
    invalidate() {
      drawn = undefined;
    },
  };
}

export const GAP = block(() => ['']);

const hang = (mark: string, rows: string[]): string[] =>
  rows.map((row, at) => (at === 0 ? mark : ' '.repeat(visibleWidth(mark))) + row.trimEnd());

const roomAfter = (mark: string, width: number): number => Math.max(2, width - visibleWidth(mark));

/** A line's indentation, with its bullet or its label in a table. What wraps stays to the right of it. */
const LEAD = /^ *(?:- |\S+(?: \S+)? {2,})?/;

function wrap(mark: string, text: string, paint: Paint, width: number): string[] {
  const room = roomAfter(mark, width);
  const rows = safe(text)
    .split('\n')
    .flatMap((line) => {
      const [found = ''] = LEAD.exec(line) ?? [];
      const lead = visibleWidth(found) < room / 2 ? found : '';
      return hang(lead, wrapTextWithAnsi(line.slice(lead.length), roomAfter(lead, room)));
    });
  return hang(mark, rows.map(paint));
}

/** Text in full, beside a mark. */
export const wrapped = (mark: string, text: string, paint = plain): Component =>
  block((width) => wrap(mark, text, paint, width));

/** About `limit` lines, each cut to a row. The last are among them, since a command says there how it ended. */
export function excerpt(mark: string, text: string, limit: number, { dim }: Style, paint = dim): Component {
  const rows = safe(text).trimEnd().split('\n');
  const half = Math.floor(limit / 2);
  const painted = (part: string[]) => part.map((row) => paint(row));
  const gap = dim(`… ${count(rows.length - 2 * half, 'more line')}`);
  const shown = hang(
    mark,
    rows.length > limit ? [...painted(rows.slice(0, half)), gap, ...painted(rows.slice(-half))] : painted(rows),
  );
  return block(() => shown);
}

export const hunksOf = (diff: string): string => diff.slice(Math.max(0, diff.search(/^@@/m)));

export const diffPaint = ({ green, red, dim }: Style, [sign]: string): Paint =>
  sign === '+' ? green : sign === '-' ? red : dim;

export type Stream = Component & { append(text: string): void };

/** Text that is still arriving. It is made safe as a whole, since an escape may come in two parts. */
function stream(draw: (text: string, width: number) => string[]): Stream {
  let text = '';
  const { render, invalidate } = block((width) => draw(safe(text).trim(), width));
  return {
    render,
    invalidate,
    append(more) {
      text += more;
      invalidate();
    },
  };
}

export const answerStream = (style: Style): Stream =>
  stream((text, width) => hang('● ', new Markdown(text, 0, 0, style.markdown).render(roomAfter('● ', width))));

export const thoughtStream = ({ dim }: Style): Stream => stream((text, width) => wrap(dim('∴ '), text, dim, width));
