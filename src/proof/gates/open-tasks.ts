// Boxes that are open in a file that the user named, or in the agent's own task list.
import { openStore } from '../../checkpoints/store.ts';
import { bullets, code, count, lines, listUpTo, oneLine, paragraphs } from '../../diagnostics/text.ts';
import { readChecklist } from '../../markdown/checklist.ts';
import { howToTick } from '../../plan/specs/checklist.ts';
import { type OpenBox, openBoxesOf } from '../../plan/specs/named-lists.ts';
import { gistOf, withoutStruckOut } from '../../plan/specs/tasks.ts';
import { normalizeText } from '../../workspace/read.ts';
import { type Gate, isFirstTime, type PromisedFiles } from './gate.ts';

/** What is open in one list. */
export interface OpenList {
  file: string;
  /** It is the agent's `TODO.md`. */
  own: boolean;
  /** The first few, of `total`. */
  boxes: OpenBox[];
  total: number;
}

const MAX_BOXES = 10;

export const noOpenBoxes: Gate = {
  async gather({ deps: { workspace, seal }, baseline, readTodo }) {
    const watched = (seal.lists ?? []).filter((list) => list.watched);
    const files = watched.map(({ file }) => file);
    const before = files.length > 0 ? await openStore(workspace).read(baseline.tree, files) : undefined;
    const named = watched.map((list) => {
      const text = before?.get(list.file)?.toString();
      return { file: list.file, own: false, boxes: openBoxesOf(workspace, list, text && normalizeText(text)) };
    });
    const todo = readTodo();
    return {
      openLists: [...named, { file: todo.file, own: true, boxes: openItems(todo) }]
        .filter(({ boxes }) => boxes.length > 0)
        .map(({ boxes, ...list }) => ({
          ...list,
          boxes: boxes.slice(0, MAX_BOXES).map((box) => ({ ...box, text: oneLine(box.text, 200) })),
          total: boxes.length,
        })),
    };
  },

  object({ proof: { openLists } }) {
    if (openLists.length === 0) return undefined;
    return {
      forAgent: paragraphs(...openLists.map(requestText)),
      forUser: openBoxLines(openLists)
        .slice(0, 3)
        .map((line) => `still open in ${line}`),
      review: {
        reason: 'open-tasks',
        summary: openLists.map(summaryOf).join(' '),
        isWorthSendingBack: isFirstTime('open-tasks'),
      },
    };
  },
};

const CANCELLED =
  /(?:^|[(（[:：—–]|\s-)\s*(?:cancell?ed|dropped|obsolete|not needed|no longer needed|已?取消)\s*(?:$|[)）\]:：,，])/i;

/** The list is the agent's own, so it may cancel an item. What was open before the loop is other work. */
function openItems({ now, atStart }: ReturnType<PromisedFiles['readTodo']>): OpenBox[] {
  const items = readChecklist(now);
  // A list that moved here from another session may hold an item twice.
  const settled = [
    ...readChecklist(atStart).filter(({ status }) => status !== 'done'),
    ...items.filter(({ status }) => status === 'done'),
  ].map(({ text }) => gistOf(text));
  return items
    .filter(({ text }) => !settled.includes(gistOf(text)) && gistOf(withoutStruckOut(text)) && !CANCELLED.test(text))
    .map(({ text }) => ({ text, state: 'open' }));
}

const STATES = { open: '', removed: ' (removed or reworded, not done)', waived: ' (ticked with an excuse)' };
const boxText = ({ text, state }: OpenBox) => text + STATES[state];
const nameOf = ({ file, own }: OpenList) => (own ? "the agent's own task list" : file);

export const openBoxLines = (lists: OpenList[]): string[] =>
  lists.flatMap((list) => list.boxes.map((box) => `${nameOf(list)}: ${boxText(box)}`));

function summaryOf(list: OpenList): string {
  const { boxes, total } = list;
  const shown = boxes.slice(0, 3).map(({ text, state }) => `"${oneLine(text, 60)}"${STATES[state]}`);
  return `${count(total, 'task is', 'tasks are')} still open in ${nameOf(list)}${total > 3 ? ', such as' : ':'} ${listUpTo(shown, 3)}.`;
}

function requestText({ file, own, boxes, total }: OpenList): string {
  const items = bullets([
    ...boxes.map(boxText),
    ...(total > boxes.length ? [`…and ${total - boxes.length} more`] : []),
  ]);
  if (own) {
    return lines(
      `Your own task list (${code(file)}) has open items:`,
      items,
      'Finish each and mark it done, with your task tool or in that file. Remove one only if the task does not need it.',
    );
  }
  return lines(
    `The user's task names ${code(file)}, and these are still open there:`,
    items,
    `Do each, and then ${howToTick(file)}. Put back, word for word, any that is gone. If one was not asked for or cannot be done, leave it open, say why and promise again: the user will then review that.`,
  );
}
