import { useState } from 'preact/hooks';
import type { Guard } from '../../../commands/explain-checks.ts';
import type { Verdict } from '../../../memory/explain.ts';
import { command } from '../api.ts';
import { Card, Hint, Marked, Prose, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { href, useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';

export function Explain() {
  const [path, setPath] = useState('');
  const { data, problems } = useLoad(
    async () => (path ? command<{ sources: Verdict[]; checks: Guard[] }>('explain', [path]) : undefined),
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
      {data && problems.length === 0 && <Guards of={data.checks} />}
      {verdicts?.length === 0 && <Hint text={words.none} />}
      {verdicts && verdicts.length > 0 && problems.length === 0 && <h3>{words.sources}</h3>}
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

function Guards({ of }: { of: Guard[] }) {
  const words = t.memory.explain;
  if (of.length === 0) return <Hint text={words.unguarded} />;
  return (
    <>
      <h3>{words.guards}</h3>
      <Some of={of} first={12}>
        {({ check, bullet, file, line, from, untrusted }) => (
          <Marked icon={untrusted ? 'advisory' : 'good'} label={untrusted ? words.appliesNot : words.applies}>
            <Prose text={bullet.includes(check) ? bullet : `${bullet} \`${check}\``} />
            <div class="muted">
              {file && (
                <>
                  <a class="path" href={href('memory', file)}>{`${file}:${line}`}</a>
                  {' · '}
                </>
              )}
              {untrusted ? words.untrusted : words.holds[from]}
            </div>
          </Marked>
        )}
      </Some>
    </>
  );
}
