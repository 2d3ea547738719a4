// What the user says to a loop: how far each message has come, and how the agent and the user are told of it.

import { bullets, clip, count, lines, listUpTo, oneLine, paragraphs } from '../diagnostics/text.ts';
import type { Loop } from './state.ts';

export interface Message {
  text: string;
  /** `say`, typed in the host's conversation, or the text of a `resume`. */
  via: 'say' | 'host' | 'resume';
  /** A message is only `sent` until the agent ends that turn, since it may crash before it has read it. */
  status: 'waiting' | 'sent' | 'delivered';
  /** The iteration in which the agent was given it. Null while it waits, and in a loop of the first release. */
  iteration: number | null;
}

type Said = Pick<Loop, 'said'>;

const KEPT_OF_EACH_KIND = 20;
const KEPT_LENGTH = 1000;

/** Every journal line holds the messages, so of those that were delivered only the start of the latest is kept. */
function trimmed(said: Message[]): Message[] {
  return said.flatMap((message, at) => {
    if (message.status !== 'delivered') return message;
    const later = said.slice(at + 1).filter(({ via, status }) => via === message.via && status === 'delivered');
    return later.length < KEPT_OF_EACH_KIND ? { ...message, text: clip(message.text, KEPT_LENGTH) } : [];
  });
}

export const withWaiting = (loop: Loop, via: Message['via'], text: string): Loop => ({
  ...loop,
  said: [...loop.said, { text, via, status: 'waiting', iteration: null }],
});

export const withDelivered = (loop: Loop, via: Message['via'], text: string): Loop => ({
  ...loop,
  said: trimmed([...loop.said, { text, via, status: 'delivered', iteration: loop.iteration + 1 }]),
});

export const undelivered = ({ said }: Said): Message[] => said.filter(({ status }) => status !== 'delivered');

/** What the page has kept for the next `resume`. */
export const keptForResume = (loop: Said): Message[] => undelivered(loop).filter(({ via }) => via === 'resume');

/** The text of a `resume` is in every prompt from now on, and it holds what was kept. */
export function withResumeText(loop: Loop, text: string): Loop {
  const kept = keptForResume(loop).filter((each) => text.includes(each.text));
  return withDelivered({ ...loop, said: loop.said.filter((each) => !kept.includes(each)) }, 'resume', text);
}

export const markSent = (loop: Loop, messages: Message[]): Loop => ({
  ...loop,
  said: loop.said.map((each) =>
    messages.includes(each) ? { ...each, status: 'sent', iteration: loop.iteration + 1 } : each,
  ),
});

/** The agent has ended a turn without crashing, so it has read all that it was sent. */
export const markDelivered = ({ said }: Said): Message[] =>
  trimmed(said.map((each) => (each.status === 'sent' ? { ...each, status: 'delivered' } : each)));

/** For the agent, once. */
export function messagesText(messages: Message[]): string {
  const again = '(Sent before, in a turn that was cut short. Check whether it was done already.)';
  return paragraphs(
    `# SoloBot: ${messages.length > 1 ? `${messages.length} messages` : 'a message'} from the user`,
    'The user wrote this while the loop was under way. Act on it before you go on with the task. It is not repeated.',
    bullets(messages.map(({ text, status }) => lines(text, status === 'sent' && again))),
  );
}

/** For every anchor. What came by `say` is told once, and the text of a `resume` is part of the task. */
export function typedText(said: Message[]): string {
  const typed = said.filter(({ via }) => via === 'host');
  if (typed.length === 0) return '';
  const mark = ({ status, iteration }: Message) =>
    status === 'delivered'
      ? `already delivered ${iteration === null ? 'earlier' : `in iteration ${iteration}`}`
      : 'new';
  return lines(
    '## What the user said during this loop',
    'Keep to what was meant to last. Do not carry out a one-off request that was already delivered a second time.',
    bullets(typed.map((each) => `(${mark(each)}) ${each.text}`)),
  );
}

export const PROMISE_PUT_OFF =
  "Your promise came before you had the user's latest message, so it did not end the loop. Act on the message, then promise again.";

/** For the report. */
export function messageLine({ text, status, iteration }: Message): string {
  const when = status !== 'delivered' ? 'NOT DELIVERED' : iteration === null ? 'delivered' : `iteration ${iteration}`;
  return `${oneLine(text, 200)} (${when})`;
}

/** For the user, when the loop stops. */
export function undeliveredNotice(loop: Said & Pick<Loop, 'state'>): string | undefined {
  const left = undelivered(loop).map(({ text }) => `"${oneLine(text, 80)}"`);
  if (left.length === 0) return undefined;
  const [yours, they] =
    left.length > 1 ? [`${count(left.length, 'message')} of yours were`, 'them'] : ['Your message was', 'it'];
  const later = loop.state === 'cancelled' ? '' : ` The agent gets ${they} when you resume.`;
  return `${yours} not delivered: ${listUpTo(left, 3)}.${later}`;
}
