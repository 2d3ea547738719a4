import type { ComponentChildren } from 'preact';
import type { Excerpt } from '../../api/search.ts';
import { call } from '../api.ts';
import { Badge, Card, Hint, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';
import { addressOf } from './address.ts';
import { FileLink, FirstChange } from './diff.tsx';

export function SearchField({ run, text }: { run: number; text: string }) {
  const words = t.run.search;
  return (
    <search>
      <form
        onSubmit={(event) => {
          event.preventDefault();
          const typed = String(new FormData(event.currentTarget).get('text')).trim();
          location.assign(addressOf(run, typed ? { view: 'search', text: typed } : undefined));
        }}
      >
        <input
          key={text}
          type="search"
          name="text"
          defaultValue={text}
          aria-label={words.field}
          placeholder={words.field}
        />
        <button type="submit">{words.verb}</button>
      </form>
    </search>
  );
}

const Match = ({ of: [before, match, after] }: { of: Excerpt }) => (
  <>
    {before}
    <mark>{match}</mark>
    {after}
  </>
);

interface GroupProps<T> {
  title: string;
  of: { found: T[]; total: number };
  children(result: T): ComponentChildren;
}

function Group<T>({ title, of: { found, total }, children }: GroupProps<T>) {
  if (total === 0) return null;
  return (
    <section class="results" aria-label={title}>
      <h3>{`${title} · ${total}`}</h3>
      <Some of={found} first={10}>
        {children}
      </Some>
      {total > found.length && <Hint text={t.run.search.cut(total - found.length)} />}
    </section>
  );
}

export function SearchResults({ run, text, moment }: { run: number; text: string; moment: string }) {
  const { data, problems } = useLoad(() => call('search', { run, text }), [moment]);
  const words = t.run.search;
  if (!data) return problems.length > 0 ? <Notices of={problems} /> : <Hint text={words.busy} />;
  const { files, messages, lines, tooLarge } = data;
  const link = (number: number, path?: string) => (
    <a href={addressOf(run, { view: 'iteration', number, path })}>{t.run.iteration.title(number)}</a>
  );
  return (
    <Card title={words.title}>
      {files.total + messages.total + lines.total === 0 && <Hint text={t.noMatch} />}
      {tooLarge.length > 0 && <Hint text={words.tooLarge(tooLarge)} />}
      <Group title={words.files} of={files}>
        {({ path, first }) => (
          <li class="row">
            <FileLink {...{ run, path }} />
            <FirstChange {...{ run, path, first }} />
          </li>
        )}
      </Group>
      <Group title={words.messages} of={messages}>
        {({ by, number, excerpt }) => (
          <li>
            <div class="row">
              {number === null ? <span class="muted">{words.noIteration}</span> : link(number)}
              <Badge>{t.run.said[by]}</Badge>
            </div>
            <Match of={excerpt} />
          </li>
        )}
      </Group>
      <Group title={words.lines} of={lines}>
        {({ number, path, sign, line, excerpt, count }) => (
          <li>
            <div class="row">
              {link(number, path)}
              <span class="path">{`${path}:${line}`}</span>
              {count > 1 && <span class="aside muted">{words.moreLines(count - 1)}</span>}
            </div>
            <div class={`excerpt ${sign === '+' ? 'plus' : 'minus'}`}>
              {sign} <Match of={excerpt} />
            </div>
          </li>
        )}
      </Group>
    </Card>
  );
}
