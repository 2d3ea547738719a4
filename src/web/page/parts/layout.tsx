import { type ComponentChildren, Fragment } from 'preact';
import { useState } from 'preact/hooks';
import type { Task } from '../../../markdown/checklist.ts';
import { t } from '../texts/texts.ts';
import { Icon, type IconName } from './icon.tsx';

type Children = { children?: ComponentChildren };

export const Card = ({ title, aside, children }: { title: string; aside?: ComponentChildren } & Children) => (
  <section class="card" aria-label={title}>
    <header>
      <h2>{title}</h2>
      {aside}
    </header>
    {children}
  </section>
);

export const Empty = ({ title, text, children }: { title: string; text: string } & Children) => (
  <section class="card empty">
    <h2>{title}</h2>
    <p>
      <Prose text={text} />
    </p>
    {children}
  </section>
);

export const Hint = ({ text }: { text: string }) => (
  <p class="muted">
    <Prose text={text} />
  </p>
);

export const Badge = ({ tone = '', children }: { tone?: string } & Children) => (
  <span class={`badge ${tone}`}>{children}</span>
);

/** Text with its code spans set apart. Nothing else in it is read as markup. */
export const Prose = ({ text }: { text: string }) => (
  <>{text.split(/`([^`\n]+)`/).map((part, index) => (index % 2 ? <code key={index}>{part}</code> : part))}</>
);

/** A line of a list, with a mark for its state. */
export const Marked = ({ icon, label, children }: { icon: IconName; label: string } & Children) => (
  <li class="marked">
    <Icon name={icon} label={label} />
    <div>{children}</div>
  </li>
);

/** A list that shows its first items, and more on request. */
export function Some<T>({
  of,
  first,
  children,
}: {
  of: T[];
  first: number;
  children(item: T, index: number): ComponentChildren;
}) {
  const [limit, setLimit] = useState(first);
  return (
    <ul class="list">
      {of.slice(0, limit).map((item, index) => (
        <Fragment key={index}>{children(item, index)}</Fragment>
      ))}
      {of.length > limit && (
        <li>
          <button type="button" class="link" onClick={() => setLimit(limit + 200)}>
            {t.more(of.length - limit)}
          </button>
        </li>
      )}
    </ul>
  );
}

export const Tasks = ({ of }: { of: Pick<Task, 'text' | 'status'>[] }) => (
  <Some of={of} first={10}>
    {({ text, status }) => (
      <Marked icon={status === 'done' ? 'good' : status === 'open' ? 'open' : 'half'} label={t.progress[status]}>
        <Prose text={text} />
      </Marked>
    )}
  </Some>
);
