// Splits what a user wrote into sentences, and leaves out what they only quote or paste.

export interface Sentence {
  /** As it was written, less a list's marker. */
  words: string;
  /** For matching: quotations are blanked, emphasis is gone, and apostrophes are straight. */
  plain: string;
  /** The heading above it, and the line with a colon that leads in to it. */
  under: string[];
}

const FENCED = /^[ \t]*(`{3,}|~{3,})[^`\n]*$[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm;
const TAGGED = /<!--[\s\S]*?-->|<([a-z][\w-]*)(?: [^<>\n]*)?>[\s\S]*?<\/\1>|"""[\s\S]*?"""/g;
/** A block quote, a table's row, a comment in code, a line of a log or a shell, or indented code. */
const PASTED_LINE =
  /^\s*(?:[>|]|\/\/|\/\*|\$ |\[?\d{4}-\d\d-\d\d|\[?\d\d:\d\d:\d\d|\[[A-Za-z]{2,}\] |\S+:\d+:)|^(?: {4}|\t)(?!\s*(?:[-*+]|\d+[.)]) )/;
/** What follows such a line, up to the next empty one, is likely to be more of the log. */
const LOG_LINE =
  /^(?:\$ |\[?\d{4}-\d\d-\d\d|npm (?:WARN|ERR|warn|error)|Traceback |\w*(?:Error|Exception): |\s+at .*:\d+)/;
const QUOTED =
  /(`+)[^`]+\1|"[^"]*"|“[^“”]*”|「[^「」]*」|『[^『』]*』|(?<![A-Za-z\d])['‘](?:[^'‘’\n]|(?<=\w)['’](?=\w))*['’](?![A-Za-z\d])/g;
/** A name in quotes is no quotation. */
const QUOTED_NAME = /^.[\w@./*\\{},[\]()-]+.$|^.[^\s，。：:]*(?:\/|\.\w+).$|^.[\w.-]+(?: [\w.-]+)?\/[\w ./-]*.$/u;
const MARKER = /^\s*(?:[-*+•]\s+|\d+[.)]\s+|\d+[、）]\s*|(?:\d+\.|-)(?=\p{sc=Han}))(?:\[[ xX]\]\s+)?/u;
const HEADING = /^\s*#{1,6}\s+/;
const END = /(?<=[.!?][*)]{0,4})(?<!\b(?:e\.g|i\.e|etc|vs)\.)\s+|(?<=[。！？][*）]{0,4})(?![*）])/g;

/** One character that stands for each of a quotation's, so that places in both texts agree. */
const BLANK = '\uFFFC';

const tidy = (text: string): string =>
  text
    .replace(/(?<![/*])\*\*(?![/*])/g, '')
    .replace(/(?<!\S)[*_]([A-Za-z' ]+)[*_](?!\S)/g, '$1')
    .replace(/(?<=[A-Za-z])[’‘ʼ](?=[a-z])/gi, "'")
    .replace(/^(?:\p{Extended_Pictographic}|\uFE0F|\s)+/u, '')
    .replace(/[^\S\n]+/g, ' ')
    .trim();

export function sentencesOf(text: string): Sentence[] {
  const own = text
    .replace(/^\uFEFF/, '')
    .replace(/\r\n?/g, '\n')
    .replace(FENCED, '')
    .replace(TAGGED, '');
  const masked = own.replace(QUOTED, (quote) => (QUOTED_NAME.test(quote) ? quote : quote.replace(/[^\n]/g, BLANK)));
  const sentences: Sentence[] = [];
  for (const { from, to, under } of passagesOf(masked)) {
    const passage = masked.slice(from, to);
    const cuts = [0, ...[...passage.matchAll(END)].map(({ index }) => index), passage.length];
    for (const [at, start] of cuts.slice(0, -1).entries()) {
      const plain = tidy(passage.slice(start, cuts[at + 1]));
      if (plain) sentences.push({ words: own.slice(from + start, from + (cuts[at + 1] ?? 0)).trim(), plain, under });
    }
  }
  return sentences;
}

interface Passage {
  from: number;
  to: number;
  under: string[];
}

/** Each line or bullet, together with the lines into which it was wrapped. */
function passagesOf(text: string): Passage[] {
  const passages: Passage[] = [];
  let [heading, lead] = ['', ''];
  let open: Passage | undefined;
  let leadIsUsed = false;
  for (const { 0: line, index } of text.matchAll(/^.*$/gm)) {
    const marker = (MARKER.exec(line) ?? HEADING.exec(line))?.[0] ?? '';
    if (!line.trim() && leadIsUsed) lead = '';
    if (!line.trim()) open = undefined;
    else if (open && !marker && /^\s*[a-z(`]/.test(line) && !PASTED_LINE.test(line.trim()))
      open.to = index + line.length;
    else if (PASTED_LINE.test(line)) open = undefined;
    else {
      if (HEADING.test(line)) [heading, lead] = [tidy(line.slice(marker.length)), ''];
      open = { from: index + marker.length, to: index + line.length, under: [heading, lead].filter(Boolean) };
      passages.push(open);
    }
    leadIsUsed ||= line.trim() !== '';
    if (/[:：]\**\s*$/.test(line)) [lead, leadIsUsed] = [tidy(line.slice(marker.length)), false];
    else if (LOG_LINE.test(line)) lead = 'A log:';
    if (HEADING.test(line) || !leadIsUsed) open = undefined;
  }
  return passages;
}
