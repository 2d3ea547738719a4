import { type Block, outline } from '../../markdown/outline.ts';
import type { SpecTask } from './tasks.ts';

/** A requirement with its scenarios, or one numbered acceptance criterion of one. */
export interface Requirement {
  /** `2`, `2.3`, `US1`, `FR-004`, or an OpenSpec requirement's name. */
  id: string;
  /** The text above it that gives it its meaning: its requirement's title and story, or `REMOVED Requirements`. */
  context: string;
  text: string;
  file: string;
  line: number;
}

const TITLE =
  /^(?:(user story|(?:用户|用戶|使用者)故事)|requirement|requisito|requerimiento|exigence|anforderung|требование|요구 ?사항|需求|要求|要件)\s*(?:(\d+(?:\.\d+)*)|:\s*(.+))/i;
/** `### 2. Download`, which is a requirement only if numbered criteria follow. */
const NUMBERED_TITLE = /^(\d+)[.、:]?\s*[^\d\s.]/;
const LABELLED = /^(?:[-*+]\s+(?:\[.\]\s*)?)?\**(\d+(?:\.\d+)+|[A-Z]{2,4}-\d+(?:\.\d+)*[a-z]?)\b/;
const LABELLED_TITLE = /^[A-Z]{2,4}-\d+(?:\.\d+)*\b/;

/** A requirement's statement, scenarios and criteria, as separate pieces. */
export const partsOf = (text: string): string[] =>
  text.split(/\n(?=#|\d+[.)、．）]|(?:[-*+] +)?\**(?:\d+\.\d|[A-Z]{2,4}-\d))/);

const plain = (text: string) => text.replaceAll('*', '').normalize('NFKC').trim();

export function parseRequirements(markdown: string, file: string): Requirement[] {
  const source = markdown.split('\n');
  const between = (first: number, end: number) =>
    source
      .slice(first - 1, end - 1)
      .join('\n')
      .trim();
  const blocks = outline(markdown);
  const headings = blocks.filter(({ kind }) => kind === 'heading');
  const headingAbove = (line: number, depth = 7) =>
    headings.findLast((each) => each.line < line && each.depth < depth)?.text ?? '';

  const titled = headings.flatMap((heading): Requirement[] => {
    const { line, depth } = heading;
    const title = plain(heading.text);
    const bare = depth > 2 ? NUMBERED_TITLE.exec(title)?.[1] : undefined;
    const [, story, number = bare, name = LABELLED_TITLE.exec(title)?.[0]] = TITLE.exec(title) ?? [];
    if (!number && !name) return [];
    const end = headings.find((next) => next.line > line && next.depth <= depth)?.line ?? source.length + 1;
    const whole = {
      id: name ?? `${story ? 'US' : ''}${number}`,
      context: headingAbove(line, depth),
      text: between(line, end),
      file,
      line,
    };
    const isCriterion = (block: Block) =>
      block.kind === 'bullet' && block.depth === 0 && block.line > line && block.line < end;
    const items = blocks.filter(isCriterion).flatMap((block) => {
      const index = /^\s*(\d+)[.)、．）]/.exec(source[block.line - 1]?.normalize('NFKC') ?? '')?.[1];
      return index ? { index, line: block.line } : [];
    });
    // Kiro's tasks refer to single criteria, as "2.3".
    if (story || !number || !items[0]) return bare ? [] : [whole];
    const context = between(line, items[0].line);
    return items.map((item, at) => ({
      id: `${number}.${item.index}`,
      context,
      text: between(item.line, items[at + 1]?.line ?? end),
      file,
      line: item.line,
    }));
  });

  const labelled = source.flatMap((text, index): Requirement[] => {
    const id = LABELLED.exec(text.trim())?.[1];
    if (!id || titled.some((known) => known.id === id)) return [];
    const rest = source.slice(index + 1);
    const length = rest.findIndex(
      (next) => !next.trim() || /^\s*#/.test(next) || LABELLED.test(next.trim()) || /^[-*+] /.test(next),
    );
    return [
      {
        id,
        context: headingAbove(index + 1),
        text: between(index + 1, index + 2 + (length < 0 ? rest.length : length)),
        file,
        line: index + 1,
      },
    ];
  });
  return [...titled, ...labelled].sort((a, b) => a.line - b.line);
}

/** `_Requirements: 1.2, 2.1-2.3_`, whose label may be in any language, or `**Validates: Requirements 3.1**`. */
const REFERENCES = /(?:requirements?|需求|要求|要件|^[-*+]?\s*[_*][^:_*]+:)[\s:*_]*(\d[\d.,、\s~–-]*)/gi;

/** The requirements that a task names: by number, by label or by title. */
export function namedBy({ text, details }: SpecTask, requirements: Requirement[]): Requirement[] {
  const said = [text, ...details].map((line) => line.normalize('NFKC'));
  const lists = said.flatMap((line) => [...line.matchAll(REFERENCES)].map(([, list = '']) => list));
  const ranges = lists.flatMap((list) => [...list.matchAll(/(\d+(?:\.\d+)*)(?:\s*[~–-]\s*(\d+(?:\.\d+)*))?/g)]);
  const order = new Intl.Collator('en', { numeric: true }).compare;
  const isListed = (id: string) =>
    ranges.some(([, from = '', to = from]) => order(from, id) <= 0 && (order(id, to) <= 0 || id.startsWith(`${to}.`)));
  const words = plain(said.join('\n')).toLowerCase();
  const isMentioned = (id: string) =>
    words
      .split(id.toLowerCase())
      .some((after, at, pieces) => at > 0 && !/^([a-z\d]|\.\d)/.test(after) && !/[a-z\d]$/.test(pieces[at - 1] ?? ''));
  return requirements.filter(({ id }) => (/^[\d.]+$/.test(id) ? isListed(id) : isMentioned(id)));
}
