// A task list that is one file: a Markdown checklist, or the stories of a Ralph `prd.json`.
import { stripVTControlCharacters } from 'node:util';
import { findNodeAtLocation, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser';
import { lineFinder } from '../../config/tree.ts';
import { type Diagnostic, fail } from '../../diagnostics/diagnostic.ts';
import { squeeze } from '../../diagnostics/text.ts';
import { MARKS, readBox } from '../../markdown/checklist.ts';
import { digest } from '../../workspace/read.ts';
import type { TaskList } from './context.ts';
import { gistOf, keyMaker, parseTasks, type SpecTask, samplesIn, withoutStruckOut } from './tasks.ts';

export const isPrd = (file: string): boolean => /\.json$/i.test(file);

/** Throws for JSON that is not valid. */
export function readTaskList(text: string, file: string, diagnostics: Diagnostic[]): TaskList {
  if (isPrd(file)) return parseStories(text, file);
  const samples = tidied(stripVTControlCharacters(text));
  return parseTasks(samples.said.join('\n'), file, diagnostics, { samples });
}

export const parseChecklist = (text: string, file: string): SpecTask[] => readTaskList(text, file, []).tasks;

/** How the agent says that a task of this file is done. */
export const howToTick = (file: string): string =>
  isPrd(file) ? 'set its `passes` to `true`' : 'tick its box (`[x]`)';

/** The same for two texts that differ only in what is ticked. */
export const untickedHash = (text: string): string =>
  digest(text.replace(/\[[ xX/-]?\]|("passes"\s*:\s*)(?:true|false)/g, '$1').trim());

const BEFORE_BOX = /^([ \t\u3000\u00a0]*)(?:>\s*)*(#{1,6}|[-*+•·－＊]|\d+[.)、．）])?\s*(.*)$/;

/** Spells each box as `parseTasks` knows it, and blanks the comments. Keeps the line count. */
function tidied(text: string): ReturnType<typeof samplesIn> {
  const { fenced, said } = samplesIn(text);
  // A heading with a box is a task, and its section holds the details.
  let sections: number[] = [];
  const tidy = said.map((line, index) => {
    if (fenced.has(index + 1)) return '  '.repeat(sections.length) + line;
    const [, indent = '', bullet = '', rest = ''] = BEFORE_BOX.exec(line) ?? [];
    const isHeading = bullet.startsWith('#') && !indent;
    if (isHeading) sections = sections.filter((depth) => depth < bullet.length);
    const inset = '  '.repeat(sections.length);
    const { status, text: task } = readBox(rest.replace(/^[☐□⬜]/, '[ ]').replace(/^[☑☒]\uFE0F?/, '[x]'));
    // `[x]: https://…` defines a link.
    if (!status || (!bullet && task.startsWith(':'))) return inset + line;
    if (!gistOf(withoutStruckOut(task))) return '';
    if (isHeading) sections.push(bullet.length);
    const isOptional = /^\[.?\]\\?\*\s/.test(rest);
    return `${inset}${' '.repeat(indent.replaceAll('\t', '    ').length)}- ${MARKS[status]}${isOptional ? '' : ' '}${task}`;
  });
  return { fenced, said: tidy };
}

const TITLES = ['title', 'name', 'description', 'story', 'task'];
const DETAILS = ['description', 'acceptanceCriteria', 'acceptance_criteria', 'acceptance', 'criteria', 'steps'];
const KNOWN = [...DETAILS, 'id', 'passes', 'priority', 'notes'];
const NAMED_PRIORITIES = ['critical', 'high', 'medium', 'low'];
const EXCUSE = /^\W*(?:skipped|deferred|postponed|not (?:done|implemented)|已?跳过)/i;

const fieldOf = (story: Node, key: string): unknown => {
  const node = findNodeAtLocation(story, [key]);
  return node && getNodeValue(node);
};

const textsIn = (value: unknown): string[] =>
  typeof value === 'object' && value
    ? Object.values(value).flatMap(textsIn)
    : typeof value === 'string' || typeof value === 'number'
      ? [squeeze(String(value))].filter(Boolean)
      : [];

/** Tools call the list `userStories`, `stories` or `features`, or have it bare, so it is known by its `passes`. */
function storiesIn(node: Node): Node[] {
  const children = node.children ?? [];
  const isStory = (child: Node) => /^(?:true|false)$/i.test(String(fieldOf(child, 'passes')));
  return node.type === 'array' && children.some(isStory)
    ? children.filter(({ type }) => type === 'object')
    : children.flatMap(storiesIn);
}

/** `1`, `"P1"` or `"high"`. The lowest goes first. */
function priorityOf(story: Node): number {
  const written = String(fieldOf(story, 'priority')).toLowerCase();
  const named = NAMED_PRIORITIES.indexOf(written);
  return named >= 0 ? named : Number(/-?\d+(?:\.\d+)?/.exec(written)?.[0] ?? Number.MAX_SAFE_INTEGER);
}

function parseStories(text: string, file: string): TaskList {
  const lineAt = lineFinder(text);
  const errors: ParseError[] = [];
  const root = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  if (errors[0]) {
    fail('bad-json', 'This is not valid JSON, so its tasks cannot be read.', {
      file,
      line: lineAt(errors[0].offset),
      fix: 'Correct it at or just before this line. Quotes, colons and commas must be the ASCII ones.',
    });
  }
  const keyFor = keyMaker();
  const stories = (root ? storiesIn(root) : []).toSorted((a, b) => priorityOf(a) - priorityOf(b));
  const tasks = stories.map((story): SpecTask => {
    const texts = (...keys: string[]) => keys.flatMap((key) => textsIn(fieldOf(story, key)));
    const [[id], [title]] = [texts('id'), texts(...TITLES)];
    const passes = String(fieldOf(story, 'passes')).toLowerCase() === 'true';
    const notes = texts('notes').join(' ');
    // An excuse reads as it would after a ticked box.
    const words = [id, title, passes && EXCUSE.test(notes) && `(${notes})`].filter(Boolean).join(' ') || '(untitled)';
    return {
      key: keyFor(words),
      number: id?.toUpperCase() ?? null,
      text: words,
      details: texts(...DETAILS).flatMap((detail) => (detail === title ? [] : `- ${detail}`)),
      heading: '',
      status: passes ? 'done' : 'open',
      optional: false,
      parent: null,
      line: lineAt(story.offset),
      ...(notes && { notes }),
    };
  });
  const otherFields = (task: SpecTask) =>
    (stories[tasks.indexOf(task)]?.children ?? []).flatMap(({ offset, children: [name, value] = [] }) => {
      const said = value && getNodeValue(value);
      const texts = textsIn(said);
      const isTitle = TITLES.includes(name?.value) && task.text.includes(texts.join());
      if (KNOWN.includes(name?.value) || isTitle || (texts.length === 0 && typeof said !== 'boolean')) return [];
      return {
        text: `${name?.value}: ${typeof said === 'string' ? said : JSON.stringify(said)}`,
        line: lineAt(offset),
      };
    });
  return { tasks, contextOf: (task) => ({ above: [], below: otherFields(task), elsewhere: [] }) };
}
