// An agent's diary grows in every iteration, whether or not the work does. So its growth is no progress.

import { basename } from 'node:path';
import type { Change, Store } from '../checkpoints/store.ts';
import type { Seal } from '../plan/seal.ts';

const TEXT_FILE = /\.(md|markdown|txt|rst|adoc|org|log|jsonl|ndjson)$|(^|\/)[A-Z_-]+$/;
const DIARY_WORD =
  /(?<![a-z])(progress|note|(?:work|dev|change|run)?log|journal|diary|scratch(?:pad)?|status|activity|history|learning|lesson|memory|hand(?:off|over)|todo)s?(?![a-z])|进度|日志|笔记|记录/i;
const DIARY_FOLDER = /(?:^|\/)\.?(note|log|journal|diary|progress)s?\/[^/]+$/i;
/** How an entry begins, in a file of any name: "## Iteration 3", "[2027-01-01 02:00] attempt 3". */
const ENTRY = /^[\W\d_TZ]*(iteration|attempt)\W{0,2}\d|^[\W\d_]*第\s*\d+\s*(轮|次迭代)/i;

const WRITES =
  /\b(write|draft|document|compile|summari[sz]e|translate|collect|generate|create|produce|fill)\b|写|整理|总结|翻译|收集|生成/i;
const DOCUMENT = /\b(doc(s|ument\w*)?|guide|report|summar\w+|minutes|book)\b|文档|笔记|纪要|报告|总结|整理/i;
const ABOUT_THE_WORK = /\b(your|you|iteration|progress (to|in))\b|^\W*(read|see|study|follow)\b|^@|进度|每轮/i;

/** Whether the task opens by asking for this file. Most prompts that ask for a diary name it too, but later. */
function isAskedFor(task: string, path: string, word = basename(path)): boolean {
  const [opening = ''] = task
    .replace(/^#+ \S+\s*\n/, '')
    .trim()
    .toLowerCase()
    .split(/[.!?]\s|[\n。！？]/);
  return opening.split(/[,;，；并]| and | then /).some((clause, index) => {
    if (ABOUT_THE_WORK.test(clause)) return false;
    if (index === 0 && clause.includes(basename(path).toLowerCase())) return true;
    const isDocument = /note|lesson|history|笔记|记录/i.test(word) && DOCUMENT.test(clause);
    return WRITES.test(clause) && (isDocument || clause.includes(word.toLowerCase()));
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
    const isDiary =
      named ||
      lines('+')
        .filter(Boolean)
        .slice(0, 3)
        .some((line) => ENTRY.test(line));
    const tasks = [seal.prompt, seal.plan.summary];
    if (isDiary && !tasks.some((task) => isAskedFor(task, path, named?.[1] ?? named?.[0])))
      diaries.set(path, lines('-'));
  }
  return diaries;
}
