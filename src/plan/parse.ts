// Reads `goal.md` and `invariants.md` into items, each with its checks.
import { attempt, type Diagnostic } from '../diagnostics/diagnostic.ts';
import { readBox } from '../markdown/checklist.ts';
import { type Block, outline } from '../markdown/outline.ts';
import { type Check, parseCheck, rejectBareCheck } from '../patterns/check-syntax.ts';

export type Section = 'summary' | 'criteria' | 'scope' | 'invariants' | 'other';

/** A bullet or paragraph of the plan. */
export interface Item {
  text: string;
  section: Section;
  /** The nearest heading, which gives the item its sense: "Must Not", "Out of Scope". */
  heading: string;
  file: string;
  line: number;
  depth: number;
  bullet: boolean;
  /** Null without a checkbox. */
  ticked: boolean | null;
  checks: Check[];
  /** From the policy folder, and so not the project's to change or to trust. */
  policy?: true;
  /** Added with `amend` for one loop. Only that loop's seal holds it, and no file. */
  amendment?: true;
  /** An amendment whose check was made from the user's words or from a flag. */
  ban?: true;
  /** A restriction in the prompt that no check enforces. The anchor has the prompt, and does not repeat it. */
  inPrompt?: true;
  /** The agent wrote it into the goal. It binds like the user's, but its `run:` is never executed. */
  drafted?: true;
  /** From a memory or rule file, and not from the plan. It holds with or without a loop. */
  rule?: true;
  /** From a memory or rule file in the user's home, and so in no need of trust. */
  user?: true;
  /** The patterns of its path rule. Its checks cover only the files that match. */
  paths?: string[];
}

export interface Parsed {
  items: Item[];
  diagnostics: Diagnostic[];
}

const NAMES: [Section, string][] = [
  ['summary', 'summary|goal|objective|摘要|概要|概述|总结|简介|目标|目标(?:摘要|概要|概述|描述)'],
  [
    'criteria',
    '(?:success |acceptance |completion )?criteri(?:a|on)|definition of done|done when|(?:成功|验收|完成)(?:标准|条件|准则)|(?:成功|驗收|完成)標準',
  ],
  [
    'scope',
    'scope(?: boundar(?:y|ies))?|boundaries|(?:in|out of) scope|non goals|不?包含|非目标|范围(?:边界|界定)?|边界|範圍(?:邊界)?',
  ],
];

/** A heading's names: `1. **成功标准 (Success Criteria)：**` has two. */
function namesIn(heading: string): string[] {
  return heading.split(/[()（）/|]|(?<=\p{sc=Han})\s+(?=[a-z])|(?<=[a-z])\s+(?=\p{sc=Han})/iu).map((part) =>
    part
      .replace(/^[一二三四五六七八九十]+、/, '')
      .replace(/[^\p{L}]+/gu, ' ')
      .trim(),
  );
}

const MATCHERS = NAMES.map(([section, names]) => [section, new RegExp(`^(?:${names})$`, 'i')] as const);

/** The section of `goal.md` that a heading opens, in English or Chinese. */
function sectionOf(heading: string): Section | undefined {
  const names = namesIn(heading);
  return MATCHERS.find(([, matcher]) => names.some((name) => matcher.test(name)))?.[0];
}

/** SoloBot v1's unedited examples: a bullet wholly in brackets, or `条件 1: [...]`. */
const PLACEHOLDER = /^(?:(?:条件|标准|criterion|condition)\s*\d+\s*[:：]\s*)?\[[^\]]*\]$/i;

export function parseInvariants(text: string, file: string): Parsed {
  const parsed: Parsed = { items: [], diagnostics: [] };
  let heading = '';
  for (const block of outline(text)) {
    if (block.kind === 'heading') heading = block.text;
    else addItem(parsed, block, { section: 'invariants', heading, file });
  }
  return parsed;
}

export function parseGoal(text: string, file: string): Parsed & { summary: string } {
  const parsed: Parsed = { items: [], diagnostics: [] };
  const lead: Block[] = [];
  const summary: Block[] = [];
  let open: { section: Section; depth: number } | undefined;
  let [title, heading] = ['', ''];
  for (const block of outline(text)) {
    const named = block.kind === 'heading' || block.kind === 'paragraph' ? sectionOf(block.text) : undefined;
    if (named || block.kind === 'heading') {
      heading = block.text;
      const depth = block.kind === 'heading' ? block.depth : 6;
      if (named) open = { section: named, depth };
      else if (!open && !title && lead.length === 0) title = block.text;
      else if (!open || depth <= open.depth || open.section === 'summary') open = { section: 'other', depth };
    } else if (open?.section === 'summary' || (!open && block.kind !== 'bullet')) (open ? summary : lead).push(block);
    else addItem(parsed, block, { section: open?.section ?? 'other', heading, file });
  }
  const written =
    sourceOf(text, summary) || sourceOf(text, lead) || (/^(current goal|当前目标)/i.test(title) ? '' : title);
  // A check in the Summary counts, or it would look enforced and not be.
  for (const block of [...lead, ...summary]) {
    if (block.spans.length > 0) addItem(parsed, block, { section: 'summary', heading: '', file });
  }
  parsed.items = parsed.items.filter((item) => item.section !== 'summary' || item.checks.length > 0);
  return { ...parsed, summary: PLACEHOLDER.test(written) ? '' : written };
}

/** The lines that the blocks cover, as typed. A lone fence gives its contents. */
function sourceOf(text: string, blocks: Block[]): string {
  const [first, last] = [blocks[0], blocks.at(-1)];
  if (!first || !last) return '';
  const lines = text.split('\n');
  const unfence = first === last && first.kind === 'fence' ? 1 : 0;
  return lines
    .slice(first.line - 1 + unfence, last.endLine - unfence)
    .join('\n')
    .trim();
}

function addItem(parsed: Parsed, block: Block, place: Pick<Item, 'section' | 'heading' | 'file'>): void {
  const { status, text } = readBox(block.text);
  const problems: Diagnostic[] = [];
  const checks = block.spans.flatMap((span) => attempt(problems, () => parseCheck(span)) ?? []);
  if (!text || (PLACEHOLDER.test(text) && checks.length === 0)) return;
  if (place.section !== 'summary') attempt(problems, () => rejectBareCheck(block.bare));
  parsed.diagnostics.push(...problems.map((problem) => ({ ...problem, file: place.file, line: block.line })));
  parsed.items.push({
    ...place,
    // A box under a heading that we do not know is still something to be done.
    section: place.section === 'other' && status ? 'criteria' : place.section,
    text,
    line: block.line,
    depth: block.depth,
    bullet: block.kind === 'bullet' || status !== null,
    ticked: status && status === 'done',
    checks,
  });
}
