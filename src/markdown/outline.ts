import MarkdownIt from 'markdown-it';

export interface Block {
  kind: 'heading' | 'bullet' | 'paragraph' | 'fence';
  /** The source, without the heading's or bullet's mark and without comments. */
  text: string;
  /** The first line, from 1, and the last. */
  line: number;
  endLine: number;
  /** A heading's level, or how many lists a bullet is nested in beyond its own. */
  depth: number;
  /** The contents of its code spans. */
  spans: string[];
  /** Its text outside the code spans. */
  bare: string;
}

// People indent freely; only fences mean code.
const parser = new MarkdownIt('commonmark').disable(['code', 'reference']);

/** Bullets and headings that people type and Markdown does not accept. Each replacement keeps the line count. */
const INFORMAL_MARKS: [RegExp, string][] = [
  [/^([ \t]*)(?:[•·－＊]|\d+[、．）])[ \t\u3000]*/gm, '$1- '],
  [/^([ \t]*)-(?:\u3000|\u00a0|(?=[[\p{L}]))/gmu, '$1- '],
  [/^([ \t]*)([*+]|\d+\.)(?:\u3000|\u00a0|(?=\[.?\]|\p{sc=Han}[^*\n]*$))/gmu, '$1$2 '],
  [/^(#{1,6})(?:\u3000|(?=\p{L}))/gmu, '$1 '],
];

/** The headings, bullets, paragraphs and fences of a document, flat and in order. */
export function outline(source: string): Block[] {
  const tidy = INFORMAL_MARKS.reduce((text, [typed, mark]) => text.replace(typed, mark), source);
  const blocks: Block[] = [];
  const tokens = parser.parse(tidy, {});
  let lists = 0;
  tokens.forEach((token, index) => {
    if (token.type.endsWith('_list_open')) lists += 1;
    if (token.type.endsWith('_list_close')) lists -= 1;
    const [first = 0, end = 0] = token.map ?? [];
    const place = { line: first + 1, endLine: end };
    if (token.type === 'fence')
      blocks.push({ kind: 'fence', text: token.content, depth: 0, spans: [], bare: '', ...place });
    // A line that starts with a tag is an HTML block to Markdown, and text to whoever typed it.
    if (token.type === 'html_block') {
      const rest = token.content.replace(/<!--[\s\S]*?(?:-->|$)/g, '');
      if (rest.trim()) blocks.push({ kind: lists > 0 ? 'bullet' : 'paragraph', ...inline(rest), depth: 0, ...place });
    }
    if (token.type !== 'inline') return;
    const opener = tokens[index - 1];
    const heading = opener?.type === 'heading_open';
    const bullet = tokens[index - 2]?.type === 'list_item_open';
    blocks.push({
      kind: heading ? 'heading' : bullet ? 'bullet' : 'paragraph',
      depth: heading ? Number(opener.tag.slice(1)) : bullet ? lists - 1 : lists,
      ...inline(token.content),
      ...place,
    });
  });
  return blocks;
}

function inline(source: string): Pick<Block, 'text' | 'spans' | 'bare'> {
  const children = parser.parseInline(source, {})[0]?.children ?? [];
  const contents = (type: string) => children.filter((child) => child.type === type).map((child) => child.content);
  const comments = contents('html_inline').filter((html) => html.startsWith('<!--'));
  return {
    text: comments.reduce((text, comment) => text.replace(comment, ''), source).trim(),
    spans: contents('code_inline'),
    // Emphasis would eat the stars of a glob, so this is cut from the source and not joined from the tokens.
    bare: source.replace(/(?<!`)(`+)(?!`)[\s\S]*?(?<!`)\1(?!`)|<!--[\s\S]*?-->/g, ' '),
  };
}

/** A fence that nothing in `text` can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`+/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text}\n${fence}`;
}
