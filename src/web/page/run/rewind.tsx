import { Restore } from '../parts/restore.tsx';
import { t } from '../texts/texts.ts';

export function Rewind({ to, label }: { to: number | 'undo'; label: string }) {
  const { title, undo, ...words } = t.run.rewind;
  return (
    <Restore name="rewind" args={[String(to)]} words={{ ...words, label, title: to === 'undo' ? undo : title(to) }} />
  );
}
