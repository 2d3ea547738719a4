import { Restore } from '../parts/restore.tsx';
import { t } from '../texts/texts.ts';

export function Rewind({ to, label }: { to: number | 'undo'; label: string }) {
  const { title, undo, undone, last: _, ...words } = t.run.rewind;
  const own = to === 'undo' ? { title: undo, done: undone } : { title: title(to) };
  return <Restore name="rewind" args={[String(to)]} words={{ ...words, label, ...own }} />;
}

/** `to` is where the rewind went, as it was typed. */
export const UndoRewind = ({ to }: { to: string }) => (
  <>
    <span class="muted">{t.run.rewind.last(to)}</span>
    <Rewind to="undo" label={t.run.rewind.undo} />
  </>
);
