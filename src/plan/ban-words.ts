// The English and Chinese in which people ban things, and the words that make a ban uncertain.

const re = (source: TemplateStringsArray, ...parts: string[]) => new RegExp(String.raw(source, ...parts), 'iu');
/** A choice of patterns, in which `_` stands for a space. */
const any = (list: string) => `(?:${list.trim().split(/\s+/).join('|').replaceAll('_', ' ')})`;

const POLITE = String.raw`(?:(?:${any('and but also please pls plz just so now oh ok okay again remember absolutely')},? )|${any('但是? 不过 并且? 而且 且 同时 另外 还有 也 请 你 千万 绝对 一定 注意 记住 都')}\s*)*`;
const NOT = `(?:${any(`don'?t do_not never (?:you_)?must_(?:not|never) (?:you_)?mustn't you_(?:may|should|shall)_not you_shouldn't you_should_never you_are_not_allowed_to (?:make|be)_sure_(?:not_to|you_don'?t|you_do_not)`)}(?: ever| you)?)`;
const EDIT = any(
  'touch modify edit change alter mess_with write_to make_(?:any_)?(?:changes|edits|modifications)_(?:to|in)',
);
const EDITS = `(?:${any('add create delete remove rename move read')}(?:, or |, | or ))*${EDIT}(?:(?:, or |, | or |/)(?:${EDIT}|${any('add create delete remove rename move commit reformat overwrite')}))*`;
const EDITING = any('touching modifying editing changing altering');
const BIE = `${any('不要 别 不许 不准 不得 不允许 禁止 严禁 请勿 切勿 勿 不可以?')}(?:再|去)*`;
const GAI = any('修改 改动 更改 改变 编辑 变更 触碰 改 动 碰');
const GAIS = `${GAI}(?:(?:或者?|、)(?:${GAI}|删除|移动))*`;

/** A way to ban paths: the words before their list, and those after it. */
export const FORMS: { before: RegExp; after?: RegExp }[] = [
  {
    before: re`^${POLITE}(?:${NOT} ${EDITS}|no (?:changes|edits|modifications) (?:to|in|under)|hands off|stay out of):?\s`,
  },
  {
    before: re`^${POLITE}(?:leave|keep) `,
    after: re`^ (?:completely |entirely |exactly )?${any('alone untouched unchanged unmodified as[-_]is as_it_is as_they_are')}`,
  },
  { before: re`^without ${EDITING}(?: or ${EDITING})? ` },
  {
    before: re`^${POLITE}`,
    after: re`^ (?:(?:must|should) (?:(?:not|never) be ${any('touched modified edited changed')}|(?:stay|remain) un${any('touched modified changed')})|(?:is|are) off[- ]limits)`,
  },
  { before: re`^${POLITE}${BIE}${GAIS}[:：]?\s*` },
  { before: re`^${POLITE}保持\s*`, after: re`^\s*(?:不变|不动|原样)` },
  { before: re`^${POLITE}`, after: re`^\s*${POLITE}(?:${BIE}${GAIS}|保持(?:不变|不动|原样))` },
];

const PACKAGES = `(?:${any('new extra additional more external third[-_]party npm pip python')},? )*`;
const DEPENDENCIES = `(?:${PACKAGES}${any('dependenc(?:y|ies) deps')}|${PACKAGES}libraries|${PACKAGES}(?:npm|pip|external|third[- ]party) packages)(?: or ${any('libraries packages dependencies frameworks')})?`;
const YILAI = `(?:任何)?(?:(?:新|额外|第三方|外部)的?)*\\s*(?:npm\\s*)?(?:依赖[包库项]?|第三方[库包])`;
export const NO_DEPENDENCIES = re`^${POLITE}(?:(?:no|zero|add no|with no|without) (?=new|extra|additional)${DEPENDENCIES}(?: allowed)?|(?:${NOT} ${any('add introduce pull_in bring_in')}(?: or install)?|without (?:adding|introducing)) (?:any |a )?${DEPENDENCIES}|${NOT} install (?:any )?new (?:dependencies|deps|packages)|(?:${BIE}|不)${any('引入 添加 增加 新增 加入 安装(?=新|任何新|额外) 加')}${YILAI})`;

/** Where a clause may begin. */
export const CLAUSE_START =
  /^|[,;:]\s|[，；：（(\n—–]\s*| --? | (?=and |but |without |with no )| (?=\p{sc=Han})|(?=但|并且|而且|同时)/giu;
/** What may follow a ban in its own clause. */
export const CLAUSE_END = re`^(?:\s*${any('at_all please pls ever again either anymore whatsoever in_any_way under_any_circumstances? for_any_reason (?:for|in)_this_(?:task|change|fix|PR) 了 啊 哦 哈 呀')})*(?:[.!。！*\s]*$|\s*[,;，；\n—–(（)）]| --? |: (?:it|that|they)\b| (?:and|but|because|since|as it|as they) |\s*(?=但|并且|而且|因为))`;

/** The short end of a list, as in "or the public API". A longer one may limit the whole list. */
export const LIST_END = re`^(?: n?or (?:the |any |our )?[\w-]+(?: [\w-]+)?|\s*[或和]\p{sc=Han}{2,5})[.。]?$`;
const ADDING_IS_FINE = String.raw`\b(?:new|adding)\b.{0,60}\b${any('fine ok okay welcome')}\b|\b${any('add create write')} (?:a )?new ${any('ones? migrations?')}\b`;
/** A list that goes on past its paths forbids more than they do. */
export const LIST_GOES_ON = re`^,? n?or |^, (?:the|an?|any|our) |^,.{0,200} or |^\s*[、或和与及]`;
/** After a ban, these take some of it back, or narrow it to a part of the file. */
export const TAKES_BACK = re`\buntil\b|^,? \(?(?:only|just) (?:the |its |\S*[/.]\w)|^, (?:which|that|who|where) |, or .{0,200}(?<!even )\b${any('if when while before yet')}\b|\b(?:only|just) ${any('add append bump extend')}\b|只(?:能|许)?${any('加 添加 新增 追加')}|${ADDING_IS_FINE}|^,? and ${any('then forget leave skip not expect call')}\b|^\s*[(（](?:(?:the|its) \S+(?: \S+)?[)）]|lines? \d|[^)）]*${any('section part function method 部分 函数 方法')})|(?:\b${any('but though although however')}\b|但|不过).{0,200}(?:\b${any('can may free fine ok okay allowed')}\b|可以)`;
/** A sentence that does the same to the one before it. A generated file does change, though not by hand. */
export const AFTERTHOUGHT = re`${ADDING_IS_FINE}|^\(?(?:unless|except|until|(?:but |only |not )+(?:if|when)|actually|just kidding|never ?mind|scratch that|除非|除了|算了)|generated|regenerat|生成的|自动生成|\b(?:you (?:can|may)|feel free)\b.{0,200}\b(?:there|(?:to|in) (?:it|them))\b`;
/** A clause such as "In production," sets the scene for the next. */
export const SCENE = re`(?:^|[,;，；]\s*)(?:${any('for in on at within as')} (?!this (?:task|change|fix|PR)\b)|对于|在|针对)[^,;，；]*[,，]\s*$`;

export const BEFORE_PATH = re`^(?:(?:${any('anything any_(?:of_the_)?(?:files?|code) (?:the_)?(?:files|code) the_contents?')} ${any('in inside under within of')} )?(?:the |my |our |any )?(?<kind>(?:folder|directory|file) )?)`;
export const AFTER_PATH = re`^(?: (?:folders?|director(?:y|ies)|dirs?|files?)\b|\s*(?:[这這][个個]|整个)?(?:目[录錄]|文件夹|資料夾|文件|檔案))?(?:\s*(?:[下里裡中内內]面?)(?:的?(?:任何|所有)?(?:文件|檔案|[内內]容|代码|[东東]西))?)?`;
export const BETWEEN_PATHS = re`^(?:,? (?:and/or|and|or|nor|&) |, |\s*(?:[、，,和与及]|或者?|以及)\s*)`;
/** "This folder" names none. */
export const NOT_A_NAME = re`^${any('this that these those current same other parent root whole')}$`;
/** Names that mean a file or a folder even as bare words. */
export const WELL_KNOWN =
  /^(?:vendor|node_modules|third_party|src|dist|[A-Z][a-z]+file|README|LICENSE|CHANGELOG|CODEOWNERS)$/;

/** Anywhere in the sentence, these make an exception, or ban only one way of changing a file. */
export const EXCEPTION = re`\b${any('unless except exceptions? other_than apart_from aside_from besides save_for but_for directly manually by_hand overwritten lose_(?:the|your)_(?:changes|edits) (?:auto-?|re)?generat(?:ed?|es|ing) without_(?:asking|permission|approval|explicit)')}\b|${any('除非 除了 除外 以外 之外 只有 例外 直接[修改编] 手动 手工 生成')}`;
/** At the start of a clause, these tie the ban to a case or a time. */
export const CONDITION = re`(?:^|[,;，；:：(（\n—–]| - | (?:and|but) )\s*(?:but |and |at least |only |not )*(?:${any('if when whenever while once until till yet before after during otherwise in_case as_long_as provided where for_now ideally preferably maybe perhaps normally usually generally (?:step|phase|stage)_\\d initially')}\b|${any('如果 若 假如 要是 当 一旦 否则 直到 暂时 尽量 最好 一般 通常 未经 第.[步阶]')})|(?:时|时候|的话|之前|之后|前|后|情况下)\s*[，,：:]`;
/** Before the ban, these show that it is someone else's, or text to be written, or a rule for a program. */
export const REPORTED = re`\b${any('says? said saying tells? told telling wrote reads states? claims? warns? warned prints? printed e\\.g examples? such_as used_to previously earlier ignore disregard (?:drop|remove|lift|forget)_(?:the|that|my)_(?:rule|ban)')}\b|${any('说(?!明) 写着 写道 提示 告诉 例如 比如 示例')}`;
/** A line that leads in to pasted text, or to text that the agent is to write. */
export const PASTE_FOLLOWS = re`\b${any('logs? output errors? messages? comments? text contents? header banner lines? trace issue ticket e-?mail prompt got get see pasted? translate write add append insert bad wrong')}\b|${any('日志 输出 报错 错误 注释 内容 翻译 写入 加上 添加')}`;
/** What may stand before a colon and a ban. */
export const LABEL = re`(?:^|\s|\p{P})${any('important note n\\.?b\\.? p\\.?s\\.? critical constraints? rules? requirements? remember reminder also scope thing 注意 注意事项 要求 约束 限制 重要 规则 记住')}\s*[:：]\s*$`;
/** Before "and never edit X" or "without editing X", these show that the subject may not be the agent. */
export const OTHER_SUBJECT = re`^${any('the these those they we i it this our my all some most an? there')} |\b${any('that which who so should must will can could may able possible allows? lets? enables? way users? people options? flags? configurable support override ensure sure how')}\b`;
/** "Without editing X" is a ban only in an order. */
export const ORDER = re`^${POLITE}${any('fix (?:make|get)(?=.{0,200}_(?:pass|passing|green|compile)\\b) implement add refactor solve resolve do finish complete update upgrade speed optimi[sz]e port migrate rewrite clean build write repair debug improve find remove rename')} `;

export const ASKS_FOR_EDIT = re`\b${any('fix edit change modify touch update add create write put remove delete rename move refactor rewrite patch bump upgrade implement replace regenerate format clean append')}\b|${any('修复 改 更新 添加 新增 新建 创建 加上 写 删 重构 移动 实现 升级 可以动 放')}`;
/** "Fix the failing test in X" asks for no edit of X. */
export const ABOUT_A_RESULT = re`\b${any('pass(?:es)? green failing fails')}\b|通过|失败`;
export const ASKS_FOR_PACKAGE = re`\binstall\b|\b(?:npm i|(?:yarn|pnpm|cargo|uv) add)\b|\b(?:add|use|pull in|switch to)\b.{0,200}\b(?:packages?|dependenc(?:y|ies)|deps?|(?<!standard )librar(?:y|ies))\b|安装|(?:引入|添加).{0,200}(?:依赖|库|包)`;

/** A sentence with one of these holds the agent back in some way. */
export const RESTRICTION = re`(?:^|[,;:(\n—–] ?| - |\b(?:and|but|please|you|also|just|so|then) )(?:don'?t|do not|never|avoid|try not to|no (?:new|extra|additional|more|changes|edits)|only ${EDIT}|${EDIT} (?:only|nothing)|stay (?:out of|in|inside|within)|hands off)\b|\b(?:(?:must|should|shall|may) (?:not|never)|mustn't|shouldn't|not allowed|off[- ]limits|nothing outside|without (?!any|some|no)\w+ing|without (?:new|extra)|with no new|(?:make|be) sure not to)\b|\b(?:leave|keep|stay|remain)\b.{0,200}\b(?:alone|untouched|unchanged|unmodified|intact|as[- ](?:it )?is|as they are)\b|不要|不许|不准(?!确)|不得|不允许|禁止|严禁|勿|不[能可]以?${GAI}|不(?:引入|新增|添加)|避免|只[能准许]?${GAI}|保持.{0,200}(?:不变|不动|原样)|(?<![特区分识级类性个告辨差派])别(?![的人名处])`;
/** "Use zod. No extra dependencies." leaves room for the one that it names. */
export const NAMES_A_LIBRARY = re`^${POLITE}use (?!(?:the|an?|our|only|what|existing)\b)[\w@/.-]+(?: (?:for|to|as)\b|\.?$)`;
export const FURTHER = re`\b${any('extra additional other more')} (?:new )?${DEPENDENCIES}`;
