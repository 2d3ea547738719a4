import { Console } from 'node:console';
import { Writable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Component, Editor, ProcessTerminal, setCapabilities, TUI } from '@earendil-works/pi-tui';
import { duration, paragraphs, printable } from '../../diagnostics/text.ts';
import type { System } from '../../workspace/workspace.ts';
import { fit, safeLine } from './blocks.ts';
import { styleFor } from './style.ts';
import { openTranscript } from './transcript.ts';

export type View = ReturnType<typeof openView>;

/** What is drawn below the transcript. */
interface Parts {
  tasks: string[];
  activity?: { label: string; since: number };
  /** Takes the place of the editor. */
  dialog?: Component;
  status: string;
  /** Takes the place of the status, until the next key. */
  hint?: string;
}

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 100;
/** The library switches a keyboard mode on 150 ms after its start, even if it has been stopped by then. */
const SETTLING_MS = 200;

/** Takes over the terminal, until `close` or the end of the process. */
export function openView(system: System) {
  // A link shows its address, so that its words cannot lie about it.
  setCapabilities({ images: null, trueColor: false, hyperlinks: false });
  const style = styleFor(system);
  const { accent, dim } = style;
  const terminal = new ProcessTerminal();
  const tui = new TUI(terminal);
  const editor = new Editor(tui, style.editor, { paddingX: 2, autocompleteMaxVisible: 8 });
  const transcript = openTranscript(style, () => tui.requestRender());
  const parts: Parts = { tasks: [], status: '' };
  let closed = false;

  function spinner({ label, since }: NonNullable<Parts['activity']>, width: number): string {
    const elapsed = performance.now() - since;
    const tail = dim(` ${duration(elapsed / 1000)} · Esc stops`);
    const frame = SPINNER.charAt(Math.floor(elapsed / FRAME_MS) % SPINNER.length);
    return `${accent(frame)} ${fit(safeLine(label), Math.max(10, width - 24))}${tail}`;
  }

  /** The mark stands in the padding of the editor's first row. */
  const prompt = (width: number): string[] =>
    editor.render(width).map((row, at) => (at === 1 ? row.replace(/^ {2}/, accent('❯ ')) : row));

  function foot(width: number): string[] {
    const { tasks, activity, dialog, status, hint } = parts;
    const input = dialog?.render(width) ?? [...(activity ? [spinner(activity, width)] : []), ...prompt(width)];
    return [...tasks, ...input, `  ${dim(safeLine(hint ?? status))}`].map((row) => fit(row, width));
  }

  tui.addChild({ render: (width) => [...transcript.render(width), ...(closed ? [] : foot(width))], invalidate() {} });
  tui.setFocus(editor);
  tui.start();
  const settled = sleep(SETTLING_MS);
  const ticker = setInterval(() => parts.activity && tui.requestRender(), FRAME_MS);
  const release = divertConsole(transcript.note);
  const restore = () => {
    tui.stop();
    release();
  };
  process.once('exit', restore);

  return {
    ...{ tui, editor, style, transcript },
    parts: parts as Readonly<Parts>,
    set(changes: Partial<Parts>) {
      Object.assign(parts, changes);
      tui.requestRender();
    },
    /** Puts text into the editor, before any that is there. */
    prefill(text: string) {
      editor.setText(paragraphs(printable(text), editor.getExpandedText()));
      tui.requestRender();
    },
    /** Leaves the conversation on the screen, and the terminal as it was. */
    async close() {
      closed = true;
      clearInterval(ticker);
      tui.requestRender();
      await settled;
      // The release of the last key would otherwise be typed into the shell.
      await terminal.drainInput();
      process.off('exit', restore);
      restore();
    },
  };
}

/** What a library logs would land in the middle of a frame, escapes and all. Gives the way back. */
function divertConsole(show: (text: string) => void): () => void {
  const original = globalThis.console;
  const sink = new Writable({
    write(chunk, _, done) {
      show(String(chunk).trimEnd());
      done();
    },
  });
  globalThis.console = new Console(sink);
  return () => {
    globalThis.console = original;
  };
}
