import { setTimeout as sleep } from 'node:timers/promises';
import { type Component, Input, parseKey, SelectList } from '@earendil-works/pi-tui';
import { GAP, safeLine, spelledOut, wrapped } from './blocks.ts';
import type { View } from './view.ts';

export type Dialogs = ReturnType<typeof openDialogs>;

export interface Question {
  title: string;
  /** Shown in full. */
  detail?: string;
  body?: Component[];
}

export interface Choice<Value> {
  value: Value;
  label: string;
  description?: string;
}

/** A question waits for this long a pause in the user's typing, so that no key meant for a prompt answers it. */
const PAUSE_MS = 1000;
const VISIBLE_CHOICES = 9;

class MaskedInput extends Input {
  override render(width: number): string[] {
    const secret = this.getValue();
    this.setValue('•'.repeat(secret.length));
    const rows = super.render(width);
    this.setValue(secret);
    return rows;
  }
}

/** Questions to the user, one at a time. One that is dismissed gives undefined. */
export function openDialogs(view: View) {
  const { tui, editor, style } = view;
  let queue: Promise<unknown> = Promise.resolve();
  let dismissals = 0;
  let dismissOpen: (() => void) | undefined;
  let typedAt = 0;
  editor.onChange = (text) => {
    typedAt = text ? performance.now() : 0;
  };

  function open<Value>(
    { title, detail, body = [] }: Question,
    keys: string,
    make: (done: (value: Value) => void) => Component,
  ) {
    const asked = dismissals;
    const answered = queue.then(async () => {
      while (asked === dismissals && typedAt && performance.now() - typedAt < PAUSE_MS) await sleep(50);
      if (asked !== dismissals) return undefined;
      return new Promise<Value | undefined>((resolve) => {
        const done = (value?: Value) => {
          view.set({ dialog: undefined });
          tui.setFocus(editor);
          resolve(value);
        };
        dismissOpen = done;
        const control = make(done);
        const head = [
          wrapped('  ', title, style.bold),
          ...(detail ? [wrapped('  ', spelledOut(detail))] : []),
          ...body,
          GAP,
        ];
        const all = [...head, control, GAP, wrapped('  ', keys, style.dim)];
        const rule = (width: number) => style.accent('─'.repeat(width));
        const render = (width: number) => [rule(width), ...all.flatMap((each) => each.render(width)), rule(width)];
        view.set({ dialog: { render, invalidate() {} } });
        tui.setFocus(control);
      });
    });
    queue = answered;
    return answered;
  }

  function pick<const Value>(question: Question, choices: Choice<Value>[]): Promise<Value | undefined> {
    return open<Value | undefined>(question, '↑↓ or a number chooses · Enter confirms · Esc cancels', (done) => {
      const items = choices.map(({ label, description = '' }, at) => ({
        value: String(at),
        label: `${at + 1}. ${safeLine(label)}`,
        description: safeLine(description),
      }));
      const layout = { minPrimaryColumnWidth: 20, maxPrimaryColumnWidth: 52 };
      const list = new SelectList(items, VISIBLE_CHOICES, style.editor.selectList, layout);
      list.onSelect = ({ value }) => done(choices[Number(value)]?.value);
      return {
        render: (width) => list.render(width),
        invalidate() {},
        handleInput(data) {
          const at = Number((parseKey(data) ?? data).normalize('NFKC')) - 1;
          if (choices[at]) list.setSelectedIndex(at);
          else list.handleInput(data);
        },
      };
    });
  }

  return {
    pick,
    type: (question: Question, { initial = '', masked = false } = {}) =>
      open<string>(question, 'Enter confirms · Esc cancels', (done) => {
        const input = masked ? new MaskedInput() : new Input();
        // As a paste, so that the cursor ends up after it.
        input.handleInput(`\x1b[200~${initial}\x1b[201~`);
        input.onSubmit = (text) => done(text.normalize('NFKC').trim());
        return input;
      }),
    /** The last line is the question. */
    async confirm(text: string): Promise<boolean> {
      const rows = text.split('\n');
      const question = { title: rows.at(-1) ?? '', detail: rows.slice(0, -1).join('\n') };
      const choices = [false, true].map((value) => ({ value, label: value ? 'Yes' : 'No' }));
      return (await pick(question, choices)) ?? false;
    },
    /** Dismisses the open question, and those that wait behind it. */
    dismiss() {
      dismissals++;
      dismissOpen?.();
    },
  };
}
