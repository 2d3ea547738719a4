// An agent's diary grows in every iteration, whether or not the work does. So its growth is no progress.

import { basename } from 'node:path';
import type { Change, Store } from '../checkpoints/store.ts';
import type { Seal } from '../plan/seal.ts';

const TEXT_FILE = /\.(md|markdown|txt|rst|adoc|org|log|jsonl|ndjson)$|(^|\/)[A-Z_-]+$/;
const DIARY_WORD =
  /(?<![a-z])(progress|note|(?:work|dev|change|run)?log|journal|diary|scratch(?:pad)?|status|activity|history|learning|lesson|memory|hand(?:off|over)|todo)s?(?![a-z])|进度|日志|笔记|记录/i;
const DIARY_FOLDER = /(?:^|\/)\.?(note|log|journal|diary|progress)s?\/[^/]+$/i;
/** How an entry begins, in a file of any name: "## Iteration 3", "[2027-01-01 02:00] attempt 3", "- Tried…". */
const ENTRY =
  /^[\W\d_TZ]*(iteration|attempt)\W{0,2}\d|^[\W\d_TZ]*(I )?(looked (at|into)|tried|investigated|still (working|failing|looking))\b|^[\W\d_]*第\s*\d+\s*(轮|次迭代)/i;

const WRITES =
  /\b(write|draft|document|compile|summari[sz]e|translate|collect|generate|create|produce|fill)\b|写|整理|总结|翻译|收集|生成/i;
const DOCUMENT = /\b(doc(s|ument\w*)?|guide|report|summar\w+|minutes|book)\b|文档|笔记|纪要|报告|总结|整理/i;
/** These open most tasks on code too, so they ask only for a file that is seldom a diary. */
const EXTENDS = /\b(add|update|extend|expand|backfill|complete|finish|build)\b|添加|补[充全]|更新|完善/i;
const ON_CODE =
  /^\W*(fix|debug|implement|refactor|migrate|port|optimi[sz]e|speed up|(make|get)\b.*\b(pass\w*|green))\b|^\P{L}*(修复|实现|重构|迁移|优化)/iu;
const ON_PROSE =
  /\b(readme|manual|chapters?|articles?|typos?|wording|spelling|translations?|text|prose|prompts?)\b|手册|文章|文案|译/i;
const PROSE = /\p{L} (?:\S+ )+?\p{L}|\p{sc=Han}{4}/u;
/** Where prose is part of the product, or a text file is read by a program. */
const PRODUCT = /^[^.].*\/|^(readme|contributing|license|cmakelists|requirements|constraints)|\.(jsonl|ndjson)$/i;
const ABOUT_THE_WORK = /\b(your|you|iteration|progress (to|in))\b|^\W*(read|see|study|follow)\b|^@|进度|每轮/i;

/** A task's first sentence. */
const openingOf = (task: string): string =>
  task
    .replace(/^#+ \S+\s*\n/, '')
    .trim()
    .toLowerCase()
    .split(/[.!?]\s|[\n。！？]/)[0] ?? '';

const isOnCode = (opening: string) => ON_CODE.test(opening) && !DOCUMENT.test(opening) && !ON_PROSE.test(opening);

/** Whether the task opens by asking for this file. Most prompts that ask for a diary name it too, but later. */
function isAskedFor(task: string, path: string, word = basename(path)): boolean {
  return openingOf(task)
    .split(/[,;，；并]| and | then /)
    .some((clause, index) => {
      if (ABOUT_THE_WORK.test(clause)) return false;
      if (index === 0 && clause.includes(basename(path).toLowerCase())) return true;
      const isDocument = /note|lesson|history|笔记|记录/i.test(word) && DOCUMENT.test(clause);
      const asks = WRITES.test(clause) || (/note|lesson|history|changelog|笔记/i.test(word) && EXTENDS.test(clause));
      return asks && (isDocument || clause.includes(word.toLowerCase()));
    });
}

/** Each diary among the changes since the baseline, with the lines of it that were removed or rewritten. */
export async function diariesAmong(
  changes: Change[],
  changedLines: () => ReturnType<Store['changedLines']>,
  seal: Seal,
) {
  const diaries = new Map<string, string[]>();
  const texts = changes.filter(({ path, blob, oldPath }) => blob && !oldPath && TEXT_FILE.test(path));
  if (texts.length === 0) return diaries;
  const changed = await changedLines();
  for (const { path } of texts) {
    const lines = (sign: string) =>
      changed.filter((line) => line.path === path && line.sign === sign).map(({ text }) => text);
    const named = DIARY_WORD.exec(basename(path)) ?? DIARY_FOLDER.exec(path);
    const tasks = [seal.prompt, seal.plan.summary];
    const added = lines('+').filter(Boolean);
    // Beside a task on code, loose prose is notes, whatever its name.
    const isAside =
      !PRODUCT.test(path) && tasks.map(openingOf).some(isOnCode) && added.some((line) => PROSE.test(line));
    const isDiary = named || isAside || added.slice(0, 3).some((line) => ENTRY.test(line));
    if (isDiary && !tasks.some((task) => isAskedFor(task, path, named?.[1] ?? named?.[0])))
      diaries.set(path, lines('-'));
  }
  return diaries;
}
