import type { Restoration } from '../../../commands/restore.ts';
import { command } from '../api.ts';
import { t } from '../texts/texts.ts';
import { Ask, useDryRun } from './dialog.tsx';
import { Hint, Some } from './layout.tsx';
import { Notices } from './notices.tsx';

interface Action {
  name: 'rewind' | 'sessions';
  args: string[];
}

type Words = Record<'label' | 'title' | 'verb' | 'done' | 'text', string>;

/** Lists the engine's own dry run, and the engine refuses to do anything else. */
export const Restore = ({ words, name, args }: Action & { words: Words }) => (
  <Ask {...words} submit={({ expect = '' }) => command(name, args, { expect: [expect] })}>
    <Hint text={words.text} />
    <Files name={name} args={args} />
  </Ask>
);

function Files({ name, args }: Action) {
  const { preview, problems } = useDryRun(() =>
    command<Restoration & { tasks: boolean; expect: string }>(name, args, { 'dry-run': [] }),
  );
  if (!preview) return problems ? <Notices of={problems} /> : <Hint text={t.run.amend.loading} />;
  const { restored, removed, kept, tasks, expect, diagnostics } = preview;
  const words = t.restoring;
  const groups = [
    [words.removed, removed],
    [words.putBack, restored.filter((path) => !removed.includes(path))],
    [words.kept, kept],
  ] as const;
  return (
    <>
      {restored.length === 0 && <Hint text={words.nothing} />}
      {groups.map(
        ([title, paths]) =>
          paths.length > 0 && (
            <section key={title} class="stack" aria-label={title}>
              <h3>{title}</h3>
              <Some of={paths} first={200}>
                {(path) => <li class="path">{path}</li>}
              </Some>
            </section>
          ),
      )}
      {tasks && <Hint text={words.tasks} />}
      <Notices of={diagnostics} />
      <input type="hidden" name="expect" value={expect} />
    </>
  );
}
