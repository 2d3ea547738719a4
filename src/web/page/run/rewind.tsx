import { command } from '../api.ts';
import { Ask } from '../parts/dialog.tsx';
import { Hint } from '../parts/layout.tsx';
import { t } from '../texts/texts.ts';

export function Rewind({ to, label }: { to: number | 'undo'; label: string }) {
  const { title, verb, done, text, undo } = t.run.rewind;
  return (
    <Ask
      label={label}
      title={to === 'undo' ? undo : title(to)}
      verb={verb}
      done={done}
      submit={() => command('rewind', [String(to)])}
    >
      <Hint text={text} />
    </Ask>
  );
}
