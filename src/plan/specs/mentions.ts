// What a prompt wants of each file that it names: all of its tasks, some of them, or something else.

/** `later` is all of a list that the agent is to write first. `other` is to edit the file, to consult it or to leave it. */
export type Wanted = 'all' | 'later' | 'part' | 'other';

/** Where a prompt names a file. */
export interface Mention {
  file: string;
  start: number;
  end: number;
}

const anyOf = (english: string, chinese: string, flags = 'i'): RegExp =>
  new RegExp(
    String.raw`(?<![\w'’-])(?:${english.trim().split(/\s+/).join('|').replaceAll('_', ' ')})(?![\w-])|${chinese.split(' ').join('|')}`,
    flags,
  );

const WORK = `do(?!_not) implement complete finish execute follow build resolve address tackle continue carry_out work_(?:through|on|off) go_through`;
const WORK_ZH = '完成 实现 执行 做完 做掉 搞定 落实 处理 照着 按照 逐项 逐个 逐条';
const ASKS_FOR_WORK = anyOf(`${WORK} make_sure (?:listed|described|specified|outlined)_in according_to`, WORK_ZH, 'gi');
/** Words that only look like a request or a ban: "a plan to implement X", "don't forget". */
const ASIDES =
  /(?<=\b(?:plan|list|checklist|steps|left|how|what) )to \w+|\b(?:don['’]?t|do not|never) (?:forget|miss|skip|stop)\b|分别|别忘|不要忘/gi;
const ASKS_FOR_OTHER = anyOf(
  `typos? spelling grammar wording formatting links? update edit rewrite reword reformat format reorder sort tidy
   clean_up translate proofread summari[sz]e explain review critique count estimate prioriti[sz]e rename move delete remove
   split convert create draft generate (?:write|make(?!_sure)|keep)(?!.*\\b(?:listed|from|pass)\\b) document record note log track mention
   mark tick untick check_off ignore forget leave skip see cf consult refer_to parse parses parser
   (?:add|append|put)_(?:an?|one|another|this|that|it|new)`,
  '错别字 拼写 更新 修改 编辑 翻译 润色 整理 排版 总结 解释 评审 审查 统计 删除 重命名 创建 新建 生成 起草 写[到进入在个一份] 记[录到在] 加[到进入] 添加 勾[选上掉] 忽略 参[考见] 详见',
  'gi',
);
/** "Add it to TODO.md", "save the list as PLAN.md". */
const DESTINATION =
  /\b(?:(?<!according )to|into|as)(?: (?:the|my|our)(?: \w+ (?:in|of))?)?[\s`'"@]*$|[到进入][\s`'"@“「]*$/i;
const NEGATED =
  /(?:\b(?:don['’]?t|not|never|without|no need to)(?: +(?!and|then)\w+){0,2}|(?:不要|不用|不必|不准|不许|请勿|别|无需)[^,，]{0,4})[\s`'"@]*$/i;
const BANNED =
  /(?:\b(?:don['’]?t|not|never|without) (?:touch|modif|edit|chang)\w*(?: or \w+)?|(?:不要|不准|不许|请勿|别)(?:动|碰|修?改|改动|编辑))\W*$/i;
/** What follows the name: "… for context", "… has a typo", "…里的错别字". */
const OTHER_AFTER =
  /^\W*(?:alone|untouched|as is|is (?:out of date|outdated|stale|only|just)|for (?:context|reference|background)|(?:has|for) (?:a |some )?(?:typo|spelling))|^\W*(?:and|then) (?:summari[sz]e|explain|tell|translate|list|review)\b|^[^,，]{0,10}(?:错别字|拼写|翻译|润色|仅供|别动|不要动|不用管|[里中](?:添?加|新增|写|记录|补充))/i;
/** "… and then do it", "…然后逐项完成". */
const THEN_WORK = new RegExp(
  String.raw`(?:\b(?:and|then|now)|[,.;]) +(?:${WORK.replaceAll(' ', '|').replaceAll('_', ' ')}) +(?:it|them|(?:the|that) (?:plan|list|tasks)|all|each|every\w*)\b|carry (?:it|them) out|(?:然后|并且?|再|接着)[^,，。]{0,6}(?:${WORK_ZH.replaceAll(' ', '|')})`,
  'i',
);

const UNIT =
  '(?:task|item|step|stor(?:y|ie)|phase|section|part|milestone|feature|box(?:e)?|checkbox(?:e)?|point|todo|thing)s?';
const ONE_PART = new RegExp(
  [
    String.raw`\b${UNIT} +(?:#?\d|(?:one|two|three|four|five|[b-z])\b|["“'\x60])`,
    String.raw`\b(?:first|second|third|fourth|fifth|last|next|top|one|single|\d+(?:st|nd|rd|th)) +(?:\w+ +){0,2}${UNIT}\b`,
    String.raw`\bthe +(?!(?:whole|entire|full)\b)(?:\S+ +){1,3}(?:task|item|step|story|phase|section|part|milestone|box)\b(?! list)`,
    String.raw`\b(?:one|some|any|two|three|half) of\b|\bunder +["“'\x60#]|#\d|\b(?:us|t|f|story)-?\d+\b`,
    String.raw`第 *[\d一二三四五六七八九十]+ *[个项条步章节阶部]|(?:任务|阶段|步骤) *[\d一二三四五六七八九十]|[前后] *[\d一两二三四五六七八九十]+ *[个项条步]|下一[个项条步]|部分`,
  ].join('|'),
  'i',
);
/** These narrow the work from another sentence too. */
const NARROWED = new RegExp(
  String.raw`(?<!(?:any|no)thing )\b(?:except|apart from|other than|all but)\b(?! *\S*(?:/|\.\w))|\b(?:only|just|skip|stop after|not)\b[^.\n]{0,25}?\b(?:${UNIT} +#?\d|(?:first|last|next) +(?:\w+ +)?${UNIT}\b)|除了|只(?:做|要|需|完成|实现)|跳过`,
  'i',
);
/** A Ralph prompt asks for one task in each iteration, and means them all. */
const TO_THE_END =
  /\b(?:one (?:\w+ )?(?:at a time|by one|per)|(?:each|every|per) iteration|repeat|start(?:ing)? (?:with|from|at)|(?:until|when|once|if)\b[^.\n]{0,60}\b(?:all|every\w*|(?:is|are) (?:complete|done)))\b|直到|逐[个项条]|每[次轮]/i;
const EVERYTHING =
  /\b(?:all|every\w*|each|rest|remaining|checklist|boxes|todos?|tasks|items)\b|所有|全部|剩[下余]|任务|待办/i;
/** Their boxes are a roadmap or a form, unless the prompt asks for them. */
const STANDING_DOCUMENT =
  /(?:^|\/)(?:readme|contributing|changelog|security|agents|claude|gemini|solobot|skill)\b[^/]*$|template/i;

const SENTENCE_END = /[.!?;](?=\s|$)|[。！？；\n]/;
/** Between two names that share a verb. */
const JOINS = /^(?:[\s\x60'"@,、，]|\band\b|\bor\b|\bthen\b|[和与及或])+$/i;

const lastIndexOf = (pattern: RegExp, text: string) => [...text.matchAll(pattern)].at(-1)?.index ?? -1;

/** The last word on a file counts, but "update PLAN.md as you go" does not take back "do PLAN.md". */
export function wantedOf(prompt: string, mentions: Mention[]): Map<string, Wanted> {
  // Names hold full stops and words of their own.
  const text = mentions.reduce(
    (rest, { start, end }) => rest.slice(0, start) + '_'.repeat(end - start) + rest.slice(end),
    prompt,
  );
  const wanted = new Map<string, Wanted>();
  let before = '';
  mentions.forEach(({ file, start, end }, at) => {
    const [lead, trail] = [text.slice(mentions[at - 1]?.end ?? 0, start), text.slice(end, mentions[at + 1]?.start)];
    if (at === 0 || !JOINS.test(lead)) before = lead.split(SENTENCE_END).at(-1)?.replace(ASIDES, '') ?? '';
    const paragraph = `${text.slice(0, start).split('\n\n').at(-1)} ${text.slice(end).split('\n\n')[0]}`;
    const said = wantedAt(file, before, trail.split('\n\n')[0] ?? '', paragraph);
    // A file that may not change cannot be ticked.
    if (said === 'banned') wanted.set(file, (wanted.get(file) ?? 'other') === 'other' ? 'other' : 'part');
    else if (said !== 'other' || !wanted.has(file)) wanted.set(file, said);
  });
  return wanted;
}

function wantedAt(file: string, before: string, trail: string, paragraph: string): Wanted | 'banned' {
  const after = trail.split(SENTENCE_END)[0] ?? '';
  if (BANNED.test(before)) return 'banned';
  const [work, other] = [lastIndexOf(ASKS_FOR_WORK, before), lastIndexOf(ASKS_FOR_OTHER, before)];
  const isOther =
    other > work ||
    DESTINATION.test(before) ||
    OTHER_AFTER.test(after) ||
    NEGATED.test(work < 0 ? before : before.slice(0, work));
  const thenWork = THEN_WORK.exec(trail);
  const goesOn = thenWork !== null && !NEGATED.test(trail.slice(0, thenWork.index + thenWork[0].length));
  if (isOther && !goesOn) return 'other';
  if (STANDING_DOCUMENT.test(file) && !(EVERYTHING.test(before + after) && (work >= 0 || goesOn))) return 'other';
  const isPart = /^(?:#\S|:\d)/.test(after) || (ONE_PART.test(`${before} ${after}`) && !TO_THE_END.test(paragraph));
  if (isPart || NARROWED.test(paragraph)) return 'part';
  return isOther ? 'later' : 'all';
}
