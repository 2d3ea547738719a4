import { useState } from 'preact/hooks';
import type { Verdict } from '../../../memory/explain.ts';
import { command } from '../api.ts';
import { Card, Hint, Marked, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { href, useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';

export function Explain() {
  const [path, setPath] = useState('');
  const { data, problems } = useLoad(
    async () => (path ? command<{ sources: Verdict[] }>('explain', [path]) : undefined),
    [path],
  );
  const words = t.memory.explain;
  const verdicts = data?.sources.filter(({ tier, applies }) => applies || tier !== 'note');
  return (
    <Card title={words.title}>
      <input
        type="search"
        class="path"
        aria-label={words.label}
        placeholder={words.example}
        onInput={(event) => setPath(event.currentTarget.value.trim())}
      />
      <Notices of={problems} />
      {verdicts?.length === 0 && <Hint text={words.none} />}
      {verdicts && problems.length === 0 && (
        <Some of={verdicts.toSorted((a, b) => Number(b.applies) - Number(a.applies))} first={12}>
          {({ path: file, tier, applies, why }) => (
            <Marked icon={applies ? 'good' : 'advisory'} label={applies ? words.applies : words.appliesNot}>
              <a class="path" href={href('memory', file)}>
                {file}
              </a>{' '}
              <span class="muted">{`${t.memory.tiers[tier]} · ${t.memory.reason(why)}`}</span>
            </Marked>
          )}
        </Some>
      )}
    </Card>
  );
}
