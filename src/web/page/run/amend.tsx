// Each dialog shows the engine's own dry run, and the engine refuses to apply anything else.
import { useState } from 'preact/hooks';
import { command } from '../api.ts';
import { Ask, Field, type Typed, useDryRun } from '../parts/dialog.tsx';
import { Hint, Prose, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { t } from '../texts/texts.ts';

type Flags = Record<string, string[]>;

interface Preview {
  changes: string[];
  expect: string;
}

const apply = ({ expect = '' }: Typed, flags: Flags = {}) => command('amend', [], { ...flags, expect: [expect] });

function Changes({ flags = {} }: { flags?: Flags }) {
  const { preview, problems } = useDryRun(() => command<Preview>('amend', [], { ...flags, 'dry-run': [] }));
  const words = t.run.amend;
  if (!preview) return problems ? <Notices of={problems} /> : <Hint text={words.loading} />;
  return (
    <section class="stack" aria-label={words.changes}>
      <h3>{words.changes}</h3>
      {preview.changes.length === 0 && <Hint text={words.nothing} />}
      <Some of={preview.changes} first={200}>
        {(change) => (
          <li>
            <Prose text={change} />
          </li>
        )}
      </Some>
      <input type="hidden" name="expect" value={preview.expect} />
    </section>
  );
}

function NewInvariant() {
  const { field, text, example } = t.run.amend;
  const [isEmpty, setEmpty] = useState(true);
  return (
    <>
      <Field label={field} hint={text}>
        <textarea
          name="text"
          rows={3}
          placeholder={example}
          onInput={(event) => setEmpty(event.currentTarget.value.trim() === '')}
        />
      </Field>
      {isEmpty && <Changes />}
    </>
  );
}

export const Amend = () => (
  <Ask {...t.run.amend} submit={(typed) => (typed.text?.trim() ? command('amend', [typed.text]) : apply(typed))}>
    <NewInvariant />
  </Ask>
);

export const Reseal = () => (
  <Ask {...t.memory.reseal} submit={(typed) => apply(typed)}>
    <Changes />
  </Ask>
);

export const Allow = ({ id }: { id: string }) => (
  <Ask {...t.run.allow} submit={(typed) => apply(typed, { finding: [id] })}>
    <Changes flags={{ finding: [id] }} />
    <Hint text={t.run.allow.text} />
  </Ask>
);
