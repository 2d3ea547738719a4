// Which code spans of a memory or rule file are checks. Unlike a plan, these files are full of other tools' keys, such
// as `only: main` and `run: npm ci`, so a span counts only where it stands, and reads, as a check does.

import { attempt, type Diagnostic, warning } from '../diagnostics/diagnostic.ts';
import { code, oneLine } from '../diagnostics/text.ts';
import { parseFrontMatter } from '../markdown/front-matter.ts';
import { type Block, outline } from '../markdown/outline.ts';
import { type Check, parseCheck, rejectBareCheck } from '../patterns/check-syntax.ts';

/** A span that looks like a check and enforces nothing. */
export interface Lookalike {
  diagnostic: Diagnostic;
  /** It was probably meant as a check, and is not just another tool's key. */
  isSlip: boolean;
}

export interface RuleBlock extends Block {
  checks: Check[];
  lookalikes: Lookalike[];
}

/** A row of a table, or a tag such as `<rules>`, below which Markdown would see no bullets. */
const NO_PROSE = /^[ \t]*(?:\|.*|<\/?(?!pre\b|code\b|examples?\b)[a-z][\w-]*(?: [^<>\n]*)?>[ \t]*)$/gim;

/** The blocks of a whole file, with their true lines. `isOwn`: the file is SoloBot's, and no other tool's. */
export function ruleBlocks(text: string, isOwn: boolean): RuleBlock[] {
  const { body } = parseFrontMatter(text);
  const above = '\n'.repeat(text.split('\n').length - body.split('\n').length);
  return outline(above + body.replace(NO_PROSE, '')).map((block) => ({ ...block, ...readBlock(block, isOwn) }));
}

const POSSIBLE_SPAN =
  /`\s*((?:[a-z][a-z-]*\s*[:：]|no[\s_-]?n|never|(?:protect|only|forbid|re[qu][a-z]+)[\s=])[^`]*)(?=`)/gi;
const POSSIBLY_BARE = /^[ \t]*[-*+] +(.*(?:(?:protect|only|forbid|require|run)[:：]|no-new-dep).*)/gm;

/** False if `ruleBlocks` would find no check and, in SoloBot's own file, no slip. It parses no Markdown. */
export function mayHoldChecks(body: string, isOwn: boolean): boolean {
  const problems: Diagnostic[] = [];
  for (const [, span = ''] of body.matchAll(POSSIBLE_SPAN)) {
    if (!isSetting(span) && attempt(problems, () => readSpan(span))) return true;
  }
  if (!isOwn) return false;
  for (const [, line = ''] of body.matchAll(POSSIBLY_BARE)) attempt(problems, () => rejectBareCheck(line));
  return problems.length > 0;
}

/** `test:` is judged from a loop's proof commands, which a conversation does not have. */
const readSpan = (span: string): Check | undefined => (/^\s*test\s*[:：]/i.test(span) ? undefined : parseCheck(span));

function looksLikeCheck(span: string): boolean {
  const problems: Diagnostic[] = [];
  return attempt(problems, () => readSpan(span)) !== undefined || problems.length > 0;
}

const valueIn = (span: string): string => span.replace(/^[^:：]*[:：]?/, '').trim();

const LITERAL = /^["']?(?:true|false|yes|no|on|off|null|nil|none|always|never|main|master|tags|branches|[\d.]+)["']?$/i;
/** A list, a map, a block of YAML, a symbol, a type, a template or an ellipsis. */
const STRUCTURE = /^(?:\[\s*(?:["'{:.]|[\w-]*\s*(?:,|\]$))|\{\s|\{[^}]*:|[|>][+-]?$|:\w|\w*<[\w -]+>|\.{3}$|…)|\$\{\{/;
/** What Node, Ruby and their test runners load. */
const MODULE = /^require\s*[:：]\s*(?:["'][^\s"']*["']|@\S+|\S+\/register)$/i;

/** Whether the span is plainly a line of some other tool's settings. */
function isSetting(span: string): boolean {
  const value = valueIn(span);
  const isBareKey = /[:：]\s*$/.test(span);
  const isScriptName = /^run:\S+$/i.test(span.trim());
  return isBareKey || isScriptName || LITERAL.test(value) || STRUCTURE.test(value) || MODULE.test(span.trim());
}

const NAMES_FILES = /[/*]|\.[a-z]|^(?:[A-Z][a-z]+file|[A-Z]{4,})$/;
/** `only: release/*` names branches, and would refuse every edit. */
const NAMES_FILES_AND_NO_BRANCH = /\*\*|\/\s*(?:,|$)|\.[a-z{]/;

/** Whether no other tool has a key that reads like this. */
function isUnmistakable({ kind, source }: Check): boolean {
  const value = valueIn(source);
  if (kind === 'protect') return NAMES_FILES.test(value);
  return kind === 'require' ? /\swhen\s/.test(value) : kind === 'forbid' || kind === 'never-run';
}

/** Whether the value is what its kind takes, in a file where the key may be another tool's. */
const hasFittingValue = ({ kind, source }: Check): boolean =>
  kind !== 'only' || NAMES_FILES_AND_NO_BRANCH.test(valueIn(source));

const SPAN = /(?<!`)(`+)(?!`)([\s\S]*?)(?<!`)\1(?!`)/g;
const FULL_STOP = /(?<!\b(?:e\.g|i\.e|eg|ex|cf|vs)|\.)[.!。！][*_)）"”]*\s*[(（]?$/i;
/** Words after which a span is part of the sentence: its object, or an example. */
const LEADS_TO_A_MENTION =
  /(?:\b(?:as|like|e\.g\.|i\.e\.|example|instance|uses?|using|with|sets?|adds?|writes?|says?|has|is|are|see|the|an?|of|or|not|avoid|prefer|good|bad)|例如|比如|如|使用|设置|加上|写成)[\s,:，：(（*_]*$/i;

/** A key that is none of SoloBot's, such as `except: legacy/**`, may change the sense of the span after it. */
const OTHER_KEY = /`[\w-]+: [^`]*`\s*$/;
const LOOK_BACK = 120;

/** Where each span stands. Spans that end the bullet together all stand where the first of them does. */
function placesOf(text: string) {
  const places = new Map<string, { before: string; isLast: boolean }>();
  const last: string[] = [];
  let end = text.length;
  for (const { 0: whole, 2: inside = '', index } of [...text.matchAll(SPAN)].reverse()) {
    const span = inside.replaceAll('\n', ' ').trim();
    const gap = text.slice(index + whole.length, end);
    if (gap.length < 20 && /^[\s.,;。，；、)）*_]*(?:and\s+)?$/.test(gap) && looksLikeCheck(span)) {
      last.push(span);
      end = index;
    } else places.set(span, { before: text.slice(Math.max(0, index - LOOK_BACK), index), isLast: false });
  }
  for (const span of last) places.set(span, { before: text.slice(Math.max(0, end - LOOK_BACK), end), isLast: true });
  return places;
}

function readBlock(block: Block, isOwn: boolean): Pick<RuleBlock, 'checks' | 'lookalikes'> {
  const checks: Check[] = [];
  const lookalikes: Lookalike[] = [];
  const isBullet = block.kind === 'bullet';
  const note = (isSlip: boolean, diagnostic: Diagnostic) =>
    lookalikes.push({ isSlip, diagnostic: { ...diagnostic, severity: isSlip ? 'warning' : 'info', line: block.line } });
  const places = placesOf(block.spans.length > 0 ? block.text : '');
  for (const span of block.spans.map((each) => each.trim())) {
    const problems: Diagnostic[] = [];
    const check = attempt(problems, () => readSpan(span));
    if (!check && problems.length === 0) continue;
    const { before = '', isLast = false } = places.get(span) ?? {};
    const isMention = LEADS_TO_A_MENTION.test(before);
    const followsSentence = isLast && FULL_STOP.test(before);
    if (isSetting(span) || (!isOwn && OTHER_KEY.test(before)))
      note(false, notACheck(span, "it reads as another tool's setting", 'If it is only prose, leave it.'));
    else if (!check) {
      const isSlip = isOwn ? !isMention && (isLast || NAMES_FILES.test(valueIn(span))) : followsSentence;
      for (const problem of problems) note(isSlip, problem);
    } else if (isMention) {
      note(isLast && isUnmistakable(check), notACheck(span, 'it is part of a sentence', AT_THE_END));
    } else if (!isOwn && !hasFittingValue(check)) {
      note(followsSentence, notACheck(span, 'it may name something other than files', AS_FILES));
    } else if (!isOwn && !span.startsWith(check.kind))
      note(followsSentence, notACheck(span, 'it has capitals', LOWER_CASE));
    else if (isOwn ? !isLast && !isUnmistakable(check) : !followsSentence && !(isLast && isUnmistakable(check))) {
      note(isUnmistakable(check), notACheck(span, 'it does not follow the last full stop of a bullet', AT_THE_END));
    } else if (!isBullet) note(true, notACheck(span, 'it is not on a bullet', 'Start the line with "- ".'));
    else checks.push(check);
  }
  const bare: Diagnostic[] = [];
  if (isBullet) attempt(bare, () => rejectBareCheck(block.bare));
  for (const problem of bare) note(isOwn || block.bare.includes('**'), problem);
  return { checks, lookalikes };
}

const AT_THE_END = 'If it is meant as a check, put it at the end of a bullet, after a full stop.';
const AS_FILES = 'If it is meant as a check, write a folder as src/** and a file as ./NAME.';
const LOWER_CASE = 'If it is meant as a check, write its name in lower case.';

const notACheck = (span: string, why: string, fix?: string): Diagnostic =>
  warning('not-a-check', `${code(oneLine(span, 200))} is not enforced: ${why}.`, { fix });
