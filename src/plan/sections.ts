export type Section = 'summary' | 'criteria' | 'scope' | 'invariants' | 'other';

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
export function sectionOf(heading: string): Section | undefined {
  const names = namesIn(heading);
  return MATCHERS.find(([, matcher]) => names.some((name) => matcher.test(name)))?.[0];
}
