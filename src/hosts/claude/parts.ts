import { partHeading } from './text.ts';
import { HOOK_LIMIT } from './wiring.ts';

const ROOM = HOOK_LIMIT - partHeading(99_999, 99_999).length - 1;

/** Cuts a text into numbered parts that each fit one hook, between lines where it can. Loses no character. */
export function intoParts(text: string): string[] {
  if (text.length <= HOOK_LIMIT) return text ? [text] : [];
  const pieces: string[] = [];
  for (let rest = text; rest; ) {
    const piece = rest.length <= ROOM ? rest : firstPiece(rest);
    pieces.push(piece);
    rest = rest.slice(piece.length);
  }
  return pieces.map((piece, index) => `${partHeading(index + 1, pieces.length)}\n${piece}`);
}

function firstPiece(text: string): string {
  const most = text.slice(0, ROOM);
  const end = ['\n', ' '].map((mark) => most.lastIndexOf(mark) + 1).find((at) => at > ROOM * 0.75);
  return end ? most.slice(0, end) : most.replace(/[\uD800-\uDBFF]$/, '');
}
