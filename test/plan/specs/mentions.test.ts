import { expect, test } from 'vitest';
import { wantedOf } from '../../../src/plan/specs/mentions.ts';

const wanted = (prompt) => {
  const mentions = [...prompt.matchAll(/[\w/]+\.(?:md|json)/g)].map(({ 0: file, index }) => ({
    file,
    start: index,
    end: index + file.length,
  }));
  return [...wantedOf(prompt, mentions).values()].join(' ');
};

const PROMPTS = {
  all: [
    'Do everything in PLAN.md.',
    'Implement every story in prd.json',
    'Fix the bugs in `BUGS.md`',
    'Read PLAN.md and implement it',
    'Add the features listed in PLAN.md',
    'Write the tests listed in PLAN.md',
    'Fix the typo, then finish TODO.md',
    'Build the app according to PLAN.md',
    'Work through the task list in PLAN.md',
    'Work through PLAN.md one task at a time, and update PLAN.md as you go',
    "Don't stop until everything in PLAN.md is done",
    "Don't forget the tasks in PLAN.md",
    'Make sure all boxes in PLAN.md are done',
    'Do PLAN.md, and do not touch anything except src/',
    'Fix the bug without new deps and do PLAN.md',
    'Do all 3 tasks in PLAN.md',
    'Pick the next task in prd.json and do it. When all stories pass, promise.',
    'Do task 2 in PLAN.md\n\nGood, now do the rest of PLAN.md',
    'Finish the remaining items in README.md',
    '(The prompt is the text of PLAN.md.)',
    '完成PLAN.md里的所有任务',
    '把PLAN.md里的事都做完，别动vendor',
    '分别完成PLAN.md里的任务',
  ],
  later: ['Write a plan in PLAN.md, then implement it', '先把计划写到PLAN.md，然后逐项完成'],
  part: [
    'do task 2 in PLAN.md',
    'Do tasks 1 and 2 in PLAN.md',
    'Do the first two items of PLAN.md',
    'Implement US-003 from prd.json',
    'Implement the "Export" section of PLAN.md',
    'Do the next task in TODO.md',
    'Do everything in PLAN.md except the deployment',
    'Read PLAN.md. Only do phase 1.',
    'Do PLAN.md#export',
    "Do everything in PLAN.md. Don't edit PLAN.md",
    '完成PLAN.md里的第2项',
  ],
  other: [
    'fix the typo in README.md',
    'Fix the typos in PLAN.md',
    "Fix the bug, and don't touch ROADMAP.md",
    'Leave ROADMAP.md alone',
    'add an item to TODO.md',
    'Add "dark mode" to the list in TODO.md',
    'write a plan in PLAN.md',
    "Write a plan in PLAN.md, but don't implement it",
    'Write a plan to implement login in PLAN.md',
    'Fix the login (see PLAN.md for context)',
    'Fix the login, and follow CONTRIBUTING.md',
    'Do not implement PLAN.md yet',
    'Do not worry about PLAN.md',
    '把计划写到PLAN.md，不要实现',
    'Translate PLAN.md into French',
    'Summarize what is left to do in PLAN.md',
    'Tick the first box in PLAN.md',
    'Fix the bug and update TODO.md',
    '修复登录问题，别动ROADMAP.md',
    '在TODO.md里添加一项',
    '修正PLAN.md里的错别字',
    '写一份实现登录的计划到PLAN.md',
  ],
  'all all': ['Do everything in A.md and B.md'],
  'all other': ['Do everything in PLAN.md and fix the typo in ROADMAP.md', '完成PLAN.md，不要修改ROADMAP.md'],
  'other other': ["Don't touch A.md or B.md"],
};

test.each(Object.entries(PROMPTS))('prompts that want: %s', (kind, prompts) => {
  expect(prompts.filter((prompt) => wanted(prompt) !== kind).map((prompt) => [prompt, wanted(prompt)])).toEqual([]);
});
