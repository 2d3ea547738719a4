// The message of a `--commit` commit: a subject from the agent's own account, and its decisions.

import { basename } from 'node:path';
import { fit, wrap } from '../diagnostics/table.ts';
import { lines, listUpTo, oneLine, paragraphs, printable, squeeze } from '../diagnostics/text.ts';

const WIDTH = 72;
const MAX_DECISIONS = 20;

/** Git's subjects are imperative, and agents write in the past tense. */
const VERBS =
  `add adjust allow apply bump change clean complete convert correct cover create delete disable document drop enable
  expose extend extract finish fix handle implement improve introduce mend merge migrate move port refactor remove rename repair
  replace resolve restore revert rework simplify switch tighten update upgrade use validate wire wrap`.split(/\s+/);
const pastOf = (verb: string) =>
  `${verb
    .replace(/e$/, '')
    .replace(/(?<=[lf])y$/, 'i')
    .replace(/^(drop|wrap)$/, '$1p')}ed`;
const IMPERATIVE = new Map([
  ...VERBS.map((verb) => [pastOf(verb), verb] as const),
  ...Object.entries({ built: 'build', made: 'make', wrote: 'write', rewrote: 'rewrite', written: 'write' }),
]);
const imperative = (word: string) => IMPERATIVE.get(word.toLowerCase());

/** What comes before the news. */
const OPENING =
  /^(?:(?:(?:all )?done|ok(?:ay)?|great|perfect|excellent|good|sure|alright|summary|changes|what I did|in this iteration|this iteration|(?:iteration|task) [\d.]+(?: (?:is )?(?:done|complete))?)\s*(?:[,:!—–]|- )|(?:I|we)(?:['’]ve| have)? (?=\w)|(?:now|also|just|successfully) |(?:好的?|完成了?|已完成|搞定了?|总结|本轮)[，：！,:!]|我们?(?=已|把|将|在|为|给|[修添新实完删更重])|已经?|成功地?)\s*/i;

/** Sentences that say nothing of the change. */
const FILLER = [
  /^(?:I|we)['’](?:ll|m|re)\b|^(?:will|am|let me|let's|next|here(?:['’]s| is| are)|working on|still working|continuing|nothing|no changes?|thanks?|sorry|please)\b/i,
  /^(?:(?:all|the|this|that|every|of|\d+|it|is|are|was|has|have|been|and|now|still|as|requested|everything|tasks?|work|changes?|tests?|checks?|suite|build|implementation|done|completed?|finished|ready|pass(?:e[sd]|ing)?|green|works|looks|good|set|made|some|progress|ran|successfully|fixed)\b[\s,]*)+$/i,
  /^(?:所有|全部|的|任务|工作|测试|修改|都|均|已经?|现在|完成|通过|搞定|好|了|[\d\s，])+$|^(?:下一步|接下来|以下是|正在|继续|让我|我会|我将)/,
  /[?？]$|^(?:the following|as follows)|(?:the following(?: \w+)?|as follows|如下|以下\S{0,4})$/i,
];

/** The lines of prose in a message, without its tags and Markdown. */
function proseOf(message: string): string[] {
  return printable(message)
    .replace(/^[ \t]*(`{3,}|~{3,})[\s\S]*?(?:^[ \t]*\1|(?![\s\S]))/gm, '')
    .replace(/<(promise|decision|blocked|broke|thinking)>[\s\S]*?(?:<\/\1>|$)/g, '\n')
    .replace(/(?<=[a-z,]) *\n(?=[a-z])/g, ' ')
    .split('\n')
    .filter((line) => !/^\s*(?:#+ |[>|]|\[…\]|[\w-]+-by:|\*\*[^*]{1,20}\*\*:?\s*$)/i.test(line))
    .map((line) =>
      squeeze(
        line
          .replace(/\p{Emoji_Presentation}|[\u2713\u2714]|\ufe0f|\p{Cf}/gu, '')
          .replace(/^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ x]\] )?/, '')
          .replace(/!?\[([^\]]*)\]\([^)]*\)/g, '$1')
          .replace(/`+([^`]*)`+|<\/?[a-z]+>|\*\*|~~/g, '$1')
          .replace(/(?<!\S)([*_])([^\s*_][^*_]*)\1(?![\w/])/g, '$2'),
      ),
    );
}

/** Undefined if the sentence says nothing of the change. */
function newsIn(sentence: string): string | undefined {
  let text = sentence.replace(/[\s.!:。！：]+$/, '');
  while (OPENING.test(text)) text = text.replace(OPENING, '');
  const isShort = !/\p{L}.*\s\S/u.test(text) && (text.match(/\p{sc=Han}/gu)?.length ?? 0) < 4;
  if (isShort || FILLER.some((filler) => filler.test(text))) return undefined;
  const first = /^[a-z]+(?= )/i.exec(text)?.[0] ?? '';
  const verb = imperative(first);
  if (!verb) return text.replace(/^(修复|添加|新增|实现|完成|删除|更新|重构|修改|增加|移除)了/, '$1');
  const rest = text
    .slice(first.length)
    .replace(/(?<= and )\w+(?= (?:an?|the|its|their|tests?) )/g, (word) => imperative(word) ?? word);
  return `${verb.charAt(0).toUpperCase()}${verb.slice(1)}${rest}`;
}

/** Git, a forge or a CI service would act on these. */
function inert(text: string): string {
  const closes =
    /\b((?:clos|fix|resolv|implement)(?:e|es|ed|s|ing)?):? +(?:issues? +)?(?=[\w./-]*#\d|GH-\d|https?:)(#?)/gi;
  return squeeze(printable(text).replace(/\p{Cf}/gu, ''))
    .replace(closes, (_, verb, isOwn) => `${verb} ${isOwn ? 'issue ' : 'the issue '}`)
    .replace(/\[((?:skip|no)[ -]\w+|\w+[ -]skip)\]/gi, '($1)')
    .replace(/\*{3}NO_CI\*{3}/g, 'NO_CI')
    .replace(/\b([\w-]+-by|skip-checks|change-id|BREAKING[ -]CHANGE) ?:/gi, '$1')
    .replace(/^(?:(?:fixup|squash|amend)! *|#+ *)+/i, '');
}

/** Ends at a clause if that keeps enough, else at a word. */
function shortened(text: string): string {
  if (fit(text, WIDTH) === text) return text;
  const [start = ''] = wrap(text, WIDTH - 1);
  const clause = /^(.*)(?:[,;] | [—–-] | \(| (?:and|so|which|because|by) |[，；（])/.exec(start)?.[1];
  return clause && fit(clause, 30) !== clause ? clause.replace(/[,;]$/, '') : `${start}…`;
}

/** The first sentence of an agent's message that tells of its change, as a subject. Undefined if none does. */
export function subjectOf(message: string): string | undefined {
  const sentences = proseOf(message).flatMap((line) =>
    line.split(/(?<=[.!?])(?<!\b(?:e\.g|i\.e|vs)\.) +|(?<=[。！？])/),
  );
  const news = sentences.map(newsIn).find(Boolean);
  return (news && shortened(inert(news))) || undefined;
}

export interface CommitFacts {
  /** The spec's tasks that were finished, and the agent's messages, since the last commit. Latest message first. */
  tasks: string[];
  messages: string[];
  decisions: string[];
  files: { path: string; isNew: boolean }[];
  prompt: string;
  iteration: number;
}

function taskSubject(task: string): string | undefined {
  const text = proseOf(task.replace(/^(?:[A-Z]*-?\d[\d.]*[:)]? +)?(?:\[\w+\] +)*/, '')).join(' ');
  return shortened(inert(text).replace(/[.。]$/, '')) || undefined;
}

function filesSubject(files: CommitFacts['files']): string {
  const verb = files.every(({ isNew }) => isNew) ? 'Add' : 'Update';
  const names = files.map(({ path }) => (files.length > 1 ? basename(path) : path));
  return fit(inert(`${verb} ${listUpTo(names, 3)}`), WIDTH);
}

export function commitMessage({ tasks, messages, decisions, files, prompt, iteration }: CommitFacts): string {
  const [task] = tasks.map(taskSubject);
  const subject = (tasks.length === 1 && task) || messages.map(subjectOf).find(Boolean) || task || filesSubject(files);
  // No line of anyone's text starts a line here, where git would read a comment or a trailer.
  const item = (text: string) => `- ${wrap(oneLine(inert(text), 1000), WIDTH - 2).join('\n  ')}`;
  const list = (title: string, items: string[]) => items.length > 0 && lines(title, ...items.map(item));
  const unlisted = decisions.length - MAX_DECISIONS;
  return `${paragraphs(
    subject,
    tasks.length > 1 && list('Tasks finished:', tasks),
    list("The agent's decisions:", [
      ...decisions.slice(0, MAX_DECISIONS),
      ...(unlisted > 0 ? [`and ${unlisted} more`] : []),
    ]),
    list(`From iteration ${iteration} of a SoloBot loop with this goal:`, [oneLine(prompt, 200)]),
  )}\n`;
}
