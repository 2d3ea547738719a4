import { useState } from 'preact/hooks';
import type { Status } from '../../../loop/status.ts';
import { call, command } from '../api.ts';
import { Field } from '../parts/dialog.tsx';
import { Badge, Card, Hint, Some } from '../parts/layout.tsx';
import { act } from '../state.ts';
import { t } from '../texts/texts.ts';

/** The page starts no agent, so the text of a `resume` is kept until the user runs that command. */
export function TalkCard({ status: { state, messages }, resume }: { status: Status; resume: string }) {
  const words = t.run.talk;
  const [text, setText] = useState('');
  const [isBusy, setBusy] = useState(false);
  const [canSay, canKeep] = [state === 'running' || state === 'paused', state !== 'running'];
  const button = (label: string, done: string, send: () => Promise<object>) => (
    <button
      type="button"
      disabled={isBusy || text.trim() === ''}
      onClick={async () => {
        setBusy(true);
        if (await act(send(), done)) setText('');
        setBusy(false);
      }}
    >
      {label}
    </button>
  );
  return (
    <Card title={words.title}>
      <div class="stack">
        <Field label={words.field}>
          <textarea rows={2} value={text} onInput={(event) => setText(event.currentTarget.value)} />
        </Field>
        {canSay && <Hint text={words.sayHint} />}
        {canKeep && <Hint text={words.keepHint(resume)} />}
        <div class="row">
          {canSay && button(words.say, words.said, () => command('say', [text]))}
          {canKeep && button(words.keep, words.kept, () => call('keepForResume', { text }))}
        </div>
        {messages.length > 0 && (
          <Some of={messages.toReversed()} first={5}>
            {({ text: said, via, status, iteration }) => (
              <li>
                <Badge>
                  {status === 'delivered'
                    ? words.delivered(iteration)
                    : words[via === 'resume' ? 'waitsForResume' : status]}
                </Badge>{' '}
                {said}
              </li>
            )}
          </Some>
        )}
      </div>
    </Card>
  );
}
