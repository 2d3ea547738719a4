import type { Component } from '@earendil-works/pi-tui';
import type { Entry } from '../../agent/history/history.ts';
import { partsOf } from '../../agent/history/view.ts';
import type { Happening } from '../../agent/scene.ts';
import type { AgentSettings } from '../../config/agent-schema.ts';
import { diagnose, formatDiagnostics } from '../../diagnostics/diagnostic.ts';
import { count } from '../../diagnostics/text.ts';
import {
  answerStream,
  block,
  diffPaint,
  excerpt,
  GAP,
  hunksOf,
  type Stream,
  safeLine,
  thoughtStream,
  wrapped,
} from './blocks.ts';
import type { Style } from './style.ts';

/** Every frame walks all the blocks, so a night's loop must not keep them all. */
const MOST_BLOCKS = 3000;
const REPLAYED_MESSAGES = 12;
/** Lines shown of a call, with `general.cliPrintSimplified` and without. */
const BRIEF = { output: 5, diff: 41 };
const FULL = { output: 200, diff: 1000 };
/** Their output is a file of the user's, or the task list, which is shown anyway. */
const QUIET = ['read', 'skill', 'todo'];

/** The conversation as it is shown. `changed` asks for a new frame. */
export function openTranscript(style: Style, changed: () => void) {
  const { accent, bold, dim, green, red, yellow } = style;
  const blocks: Component[] = [];
  let streams: { text?: Stream; reasoning?: Stream } = {};

  function add(...parts: Component[]): void {
    if (blocks.length > MOST_BLOCKS) blocks.splice(0, MOST_BLOCKS / 2);
    blocks.push(...parts, GAP);
    changed();
  }

  function extend(type: 'text' | 'reasoning', text: string): void {
    if (!streams[type] && text.trim()) {
      streams[type] = (type === 'text' ? answerStream : thoughtStream)(style);
      add(streams[type]);
    }
    streams[type]?.append(text);
    changed();
  }

  function result(
    { agent, tool, subject, text, outcome, diff, remarks }: Happening & { type: 'result' },
    brief: boolean,
  ) {
    const limit = brief ? BRIEF : FULL;
    // No tick, since a command that ran may still have failed.
    const mark = { done: green('•'), failed: red('✗'), denied: yellow('✗') }[outcome];
    const title = `${mark} ${agent ? dim(`${safeLine(agent)} › `) : ''}${bold(safeLine(tool))} ${safeLine(subject)}`;
    const heading = block(() => [title]);
    if (diff)
      add(
        heading,
        excerpt('    ', hunksOf(diff), limit.diff, style, (row) => diffPaint(style, row)(row)),
        ...(remarks ? [excerpt(dim('  └ '), remarks, limit.output, style, yellow)] : []),
      );
    else if (outcome === 'done' && brief && QUIET.includes(tool)) add(heading);
    else add(heading, excerpt(dim('  └ '), outcome === 'denied' ? 'Not allowed.' : text, limit.output, style));
  }

  const user = (text: string) => add(wrapped(accent('❯ '), text, bold));
  const note = (text: string) => add(wrapped('  ', text, dim));
  /** The words of SoloBot itself, as against the model's. */
  const say = (text: string) => add(wrapped((/^(error|warning):/.test(text) ? yellow : accent)('◆ '), text));
  const endReply = () => {
    streams = {};
  };

  return {
    ...{ add, user, note, say, endReply },
    render: (width: number) => blocks.flatMap((each) => each.render(width)),
    fault: (thrown: unknown) => add(wrapped(red('◆ '), formatDiagnostics(diagnose(thrown)))),
    clear: () => void blocks.splice(0),

    /** Of a subagent, only the calls are shown. */
    show(happening: Happening, settings?: AgentSettings): void {
      const { type, agent } = happening;
      if (type === 'notice') {
        endReply();
        say(happening.text);
      } else if (type === 'result') result(happening, settings?.['general.cliPrintSimplified'] ?? true);
      else if (agent) return;
      else if (type === 'reply') endReply();
      else if (type === 'text' || (type === 'reasoning' && settings?.['general.cliThinkPrinted']))
        extend(type, happening.text);
    },

    /** The end of a stored conversation, without its tool calls. */
    replay(entries: Entry[]): void {
      const messages = entries.map((entry) => ({ type: entry.type, text: wordsOf(entry) })).filter(({ text }) => text);
      const hidden = messages.length - REPLAYED_MESSAGES;
      if (hidden > 0) note(`… ${count(hidden, 'earlier message')}`);
      for (const { type, text } of messages.slice(-REPLAYED_MESSAGES)) {
        if (type === 'user') user(text);
        else extend('text', text);
        endReply();
      }
    },
  };
}

function wordsOf(entry: Entry): string {
  if (entry.type === 'user') return entry.text;
  const parts = entry.type === 'model' ? partsOf(entry.message) : [];
  return parts.map((part) => (part.type === 'text' ? part.text.trim() : '')).join('');
}
