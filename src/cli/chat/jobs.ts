import type { Dialogs } from './dialogs.ts';
import type { View } from './view.ts';

export type Jobs = ReturnType<typeof openJobs>;

/** What the chat is busy with: one thing at a time, which the user can stop. */
export function openJobs(view: View, dialogs: Dialogs) {
  let current: { stop: AbortController; ended: Promise<unknown> } | undefined;

  function label(text: string): void {
    const { activity } = view.parts;
    if (activity && !current?.stop.signal.aborted) view.set({ activity: { ...activity, label: text } });
  }

  return {
    label,
    busy: () => current !== undefined,
    /** Gives whether it came to its end. A fault is shown, and not thrown. */
    async run(work: (signal: AbortSignal) => Promise<unknown>): Promise<boolean> {
      const stop = new AbortController();
      view.set({ activity: { label: 'Working', since: performance.now() } });
      const ended = Promise.resolve(stop.signal)
        .then(work)
        .then(
          () => !stop.signal.aborted,
          (thrown) => {
            if (stop.signal.aborted) view.transcript.note('Stopped.');
            else view.transcript.fault(thrown);
            return false;
          },
        );
      current = { stop, ended };
      await ended;
      current = undefined;
      view.transcript.endReply();
      view.set({ activity: undefined });
      return ended;
    },
    async stop(): Promise<void> {
      label('Stopping');
      current?.stop.abort();
      dialogs.dismiss();
      await current?.ended;
    },
  };
}
