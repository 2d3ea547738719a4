// When two pieces of a spec say the same, and what was written after one.
import { wordsOf } from '../plan.ts';

/** Check marks, and the bullet and box at the start of a line. */
const MARKS = /([✅✔☑✓√])|\uFE0F|^[ \t]*(?:(?:[-*+]|\d+[.)])[ \t]+(?:\[.?\])?|\[.?\])/gmu;

/** The words, whatever is ticked, check-marked or formatted. */
export const gistOf = (text: string): string => wordsOf(text.replace(MARKS, ''));

/** What is struck out or commented out is no longer asked for. */
export const standing = (text: string): string => text.replace(/~~[\s\S]*?~~|<!--[\s\S]*?-->/g, '');

/** The rest of the line on which `text` has said all of `original`. Undefined if it starts otherwise. */
export function noteAfter(original: string, text: string): string | undefined {
  const wanted = gistOf(original).replace(/[.。:：]$/, '');
  // A check mark sets off a note, so it leaves a sign that `wordsOf` passes over.
  const marked = text.replace(MARKS, (_, check) => (check ? '+' : ''));
  if (!wordsOf(marked).startsWith(wanted)) return undefined;
  let end = 0;
  for (const unit of wanted.split('')) end = marked.indexOf(unit, end) + 1;
  return marked.slice(end).split('\n', 1)[0]?.trim();
}

/** A note is set off from its sentence. Words that carry the sentence on, such as "if that is easy", change it. */
export const isNote = (rest: string): boolean =>
  !/^[*_\s]*[\p{L}\p{N},，、]/u.test(rest) || /^[*_\s]*(done|completed?|已?完成)/i.test(rest);

const WAIVER =
  /^\P{L}*(?:(?:skip(?:ped)?|deferred|postponed|later|optional|n\/a|not (?:needed|required|applicable|done|implemented)|won['’]?t|wontfix|cancell?ed|obsolete|out of scope|if|unless|except)\b(?![-./_]\w)|已?(?:跳过|推迟|延后|取消)|暂不|暂缓|可选|不需要|不适用)/iu;

/** Only its first word counts: "(12 pass, 1 skipped)" is a report, and "(skipped)" an excuse. */
export const waives = (note: string): boolean => WAIVER.test(note);
