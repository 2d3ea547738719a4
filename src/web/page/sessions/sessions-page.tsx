import { useState } from 'preact/hooks';
import type { SessionSummary } from '../../../commands/sessions.ts';
import type { Session } from '../../../sessions/session.ts';
import { command } from '../api.ts';
import { Ask, Field } from '../parts/dialog.tsx';
import { Card, Empty, Hint, Some, Tasks } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { Restore } from '../parts/restore.tsx';
import { href, useLoad } from '../state.ts';
import { t, when } from '../texts/texts.ts';

type Listed = { sessions: (SessionSummary & { excerpt?: string })[] };

export function SessionsPage({ id }: { id?: string }) {
  const [query, setQuery] = useState('');
  const list = () => command<Listed>('sessions', query ? ['search', query] : []).then((found) => ({ ...found, query }));
  const { data, problems } = useLoad(list, [query]);
  const words = t.sessions;
  if (!data) return <Notices of={problems} />;
  if (data.sessions.length === 0 && !data.query) return <Empty title={words.noneTitle} text={words.noneText} />;

  const chosen = id ?? data.sessions[0]?.id;
  return (
    <div class="columns sidebar">
      <Card title={t.pages.sessions}>
        <input
          type="search"
          aria-label={words.search}
          placeholder={words.search}
          onInput={(event) => setQuery(event.currentTarget.value.trim())}
        />
        {data.sessions.length === 0 && <Hint text={t.noMatch} />}
        <Some of={data.sessions} first={30}>
          {(session) => (
            <li>
              <a class="item" href={href('sessions', session.id)} aria-current={session.id === chosen}>
                <span>{session.label || session.id}</span>
                <small class="muted">
                  {session.excerpt ??
                    [
                      when(session.lastActivity),
                      words.messages(session.messageCount),
                      session.source === 'soloncode' && 'SolonCode',
                    ]
                      .filter(Boolean)
                      .join(' · ')}
                </small>
              </a>
            </li>
          )}
        </Some>
      </Card>
      {chosen && <Conversation key={chosen} id={chosen} />}
    </div>
  );
}

function Conversation({ id }: { id: string }) {
  const { data, problems } = useLoad(() =>
    command<SessionSummary & Pick<Session, 'messages' | 'tasks'>>('sessions', ['show', id]),
  );
  if (!data) return <Notices of={problems} />;
  const { label, restore, roles } = t.sessions;
  const actions = (
    <div class="row">
      <Ask {...label} submit={({ text = '' }) => command('sessions', ['label', id, text])}>
        <Field label={label.field}>
          <input name="text" required defaultValue={data.label} />
        </Field>
      </Ask>
      {data.checkpoint && <Restore name="sessions" args={['restore', id]} words={restore} />}
    </div>
  );
  return (
    <div class="stack">
      <Card title={data.label || id} aside={actions}>
        <Notices of={data.diagnostics} />
        {data.messages.length === 0 && <Hint text={t.sessions.noMessages} />}
        <Some of={data.messages} first={40}>
          {({ role, text, time }) => (
            <li class={`message ${role}`}>
              <small class="muted">{[roles[role], time && when(time)].filter(Boolean).join(' · ')}</small>
              {text.trim()}
            </li>
          )}
        </Some>
      </Card>
      <Card title={t.tasks}>{data.tasks.length > 0 ? <Tasks of={data.tasks} /> : <Hint text={t.noTasks} />}</Card>
    </div>
  );
}
