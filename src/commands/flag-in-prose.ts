// Whether the words beside a flag show that the sentence may be about it. A wrong yes costs one retyped line.

import type { Flag } from './command.ts';
import { DASH, DASHES, isCap } from './flags.ts';

/** Matches text whose last line ends in one of these, each a pattern with no space in it. */
const endingIn = (english: string, chinese: string): RegExp =>
  new RegExp(
    String.raw`(?:(?<![\w./'’-])(?:${english.trim().split(/\s+/).join('|')})|${chinese.split(' ').join('|')})[^\S\n]*$`,
    'iu',
  );

/** No sentence ends in these. */
const UNFINISHED = endingIn(
  `an the its their and or nor with without of for to from via like as about when if called named
  accept(s|ing)? allow(s|ing)? add(s|ing)? using supporting remov(e|es|ing) drop(s|ping)? implement(s|ing)?
  ignor(e|es|ing) reject(s|ing)? forbid(s|ding)? disallow honou?rs? respects? recogni[sz]es? handle takes?
  enable disable deprecate rename explain`,
  '一个 这个 那个 加个 接受 允许 禁止 禁用 启用 添加 增加 新增 加上 加入 带上 不带 去掉 移除 忽略 别用 不要用 改用 和 或',
);
/** After these a verb is the name of a function, as in "Fix add". */
const NAMES_A_FUNCTION =
  /(?:\p{sc=Han}|\b(?:fix|test|debug|refactor|implement|the)) *(?:add|remove|drop|rename|handle|take) *$/iu;
/** A capital is a name, as in "plan A". */
const ARTICLE = /(?:^A|(?<!\S)a)[^\S\n]+$/;

/** These may end a sentence too, as in "Add Unicode support". */
const MAYBE_UNFINISHED = endingIn(
  'supports? uses? flag option switch argument document commit push',
  '支持 使用 参数 选项 删除 的',
);
const COMMAND =
  /(?<![\w./-])(?:git +(?:commit|push|merge|rebase|am)(?: +\S+){0,2}|(?:git|\/?solobot)(?:[ :][a-z-]+)?|(?:npm|pnpm|yarn|npx|cargo|pip|gh|hg|docker|helm) +[a-z-]+) *$/;
const OTHER_FLAGS = new RegExp(String.raw`(?: +(?:${DASHES}|${DASH})[A-Za-z]\S*)+(?= *$)`, 'u');
/** As in "a new --promise option". */
const NAMES_A_FLAG = /^(?:(?:option|flag|switch|argument|parameter)s?\b|选项|参数)/;

/** For the first flag after the text. One that starts a line is always a flag. */
export function endsInProse(before: string, flag: Flag, value: string): boolean {
  const line = before.slice(before.lastIndexOf('\n') + 1).slice(-200);
  if (!line.trim()) return false;
  const isUnfinished = (words: string) =>
    (UNFINISHED.test(words) && !NAMES_A_FUNCTION.test(words)) || ARTICLE.test(words);
  // A cap gives nothing away, so it takes more to doubt one.
  if (isCap(flag)) return isUnfinished(line);
  const words = line.replace(OTHER_FLAGS, '');
  return isUnfinished(words) || MAYBE_UNFINISHED.test(words) || COMMAND.test(words) || NAMES_A_FLAG.test(value);
}

/** For the last flag before the text, as in "--trust is ignored". */
export const startsInProse = (after: string): boolean =>
  /^[^\S\n]*(?:(?:is|was|does|should|must|has)(?:n['’]t)?\b|(?:flag|option|fails|crashes|seems)\b|选项|参数|无效|不生效|没有)/.test(
    after,
  );
