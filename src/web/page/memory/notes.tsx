import { useState } from 'preact/hooks';
import { call, command } from '../api.ts';
import { Ask, Field, ScopeField } from '../parts/dialog.tsx';
import { Card, Hint, Prose, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { href, useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';

export function Notes() {
  const [query, setQuery] = useState('');
  const { data, problems } = useLoad(() => call('notes', { query }), [query]);
  const notes = data?.notes ?? [];
  const words = t.memory.notes;
  const add = (
    <Ask
      look="link"
      {...words.add}
      submit={({ text = '', scope = '' }) => command('remember', [text], { scope: [scope] })}
    >
      <Field label={words.add.field}>
        <textarea name="text" rows={3} required />
      </Field>
      <ScopeField first="workspace" />
    </Ask>
  );
  return (
    <Card title={t.memory.tiers.note} aside={add}>
      <Notices of={problems} />
      {(query || notes.length > 0) && (
        <input
          type="search"
          aria-label={words.search}
          placeholder={words.search}
          onInput={(event) => setQuery(event.currentTarget.value.trim())}
        />
      )}
      {data && notes.length === 0 && <Hint text={query ? t.noMatch : words.none} />}
      <Some of={notes} first={6}>
        {({ key, text, path, scope, author }) => (
          <li class="row top">
            <div class="grow lines">
              <Prose text={text} />
              <small class="muted">
                {[key, t.scopes[scope], author === 'agent' && words.byAgent].filter(Boolean).join(' · ')}
              </small>
            </div>
            <a href={href('memory', path)}>{t.edit}</a>
            <Ask look="link" danger {...words.forget} submit={() => command('forget', [key], { scope: [scope] })}>
              <Hint text={text} />
            </Ask>
          </li>
        )}
      </Some>
    </Card>
  );
}
