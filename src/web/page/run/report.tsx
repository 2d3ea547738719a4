import { located } from '../../../diagnostics/diagnostic.ts';
import type { Answer } from '../api.ts';
import { Badge, Card, Hint, Marked, Prose, Some } from '../parts/layout.tsx';
import { act } from '../state.ts';
import { t } from '../texts/texts.ts';
import { FileLink, FirstChange } from './diff.tsx';
import { Rewind, UndoRewind } from './rewind.tsx';

export function ReportCard({
  run,
  overview: { toReview, report, markdown, rewound },
  canRewind,
}: {
  run: number;
  overview: Answer<'run'>;
  canRewind: boolean;
}) {
  const words = t.run.report;
  const good = report.lastGoodCheckpoint;
  const copy = (
    <button
      type="button"
      class="link"
      onClick={() =>
        act(
          navigator.clipboard.writeText(markdown).then(() => ({})),
          words.copied,
        )
      }
    >
      {words.copy}
    </button>
  );
  return (
    <Card title={words.title} aside={copy}>
      {[[words.losses, report.losses.map(located)] as const, [words.uncommitted, report.uncommitted] as const].map(
        ([title, items]) =>
          items.length > 0 && (
            <section key={title} class="stack" aria-label={title}>
              <h3>{title}</h3>
              <Some of={items} first={15}>
                {(text) => (
                  <Marked icon="bad" label={title}>
                    <Prose text={text} />
                  </Marked>
                )}
              </Some>
            </section>
          ),
      )}
      <h3>{words.commands}</h3>
      {report.commands.length === 0 && <Hint text={words.noCommands} />}
      <Some of={report.commands} first={8}>
        {({ command, result }) => {
          const verdict = result ? (result.passed ? t.run.passed : t.run.failed) : words.unrun;
          const facts = [
            verdict,
            result && words.at(result.iteration),
            result && (result.counts ? words.counts(result.counts) : words.oneResult),
            result?.flaky && words.flaky,
            result?.stale && words.stale,
          ];
          return (
            <Marked icon={result ? (result.passed ? 'good' : 'bad') : 'open'} label={verdict}>
              <code>{command}</code> <span class="muted">{facts.filter(Boolean).join(' · ')}</span>
            </Marked>
          );
        }}
      </Some>
      <h3>{words.changes(report.changes.length + report.ignoredChanges.length)}</h3>
      <Some
        of={[
          ...toReview,
          ...report.ignoredChanges.map((change) => ({ ...change, kind: 'ignored' as const, first: null })),
        ]}
        first={8}
      >
        {({ path, status, kind, first }) => (
          <li class="row">
            {kind === 'ignored' || status === 'oversized' ? (
              <span class="path">{path}</span>
            ) : (
              <FileLink {...{ run, path }} />
            )}
            <Badge>{t.changes[status as keyof typeof t.changes]}</Badge>
            {kind !== 'other' && <Badge tone={kind}>{words.kinds[kind]}</Badge>}
            <FirstChange {...{ run, path, first }} />
          </li>
        )}
      </Some>
      {report.drift.length > 0 && <h3>{words.drift}</h3>}
      <Some of={report.drift.toReversed()} first={5}>
        {(episode) => (
          <Marked
            icon={episode.outcome === 'open' ? 'bad' : episode.outcome === 'warned' ? 'advisory' : 'good'}
            label={words.outcomes[episode.outcome]}
          >
            <Prose text={located(episode)} />
            <small class="muted">{`${words.at(episode.iteration)} · ${words.outcomes[episode.outcome]}`}</small>
          </Marked>
        )}
      </Some>
      <div class="row">
        <Hint text={good === null ? words.neverGood : words.lastGood(good)} />
        {canRewind && (
          <div class="row end">
            {rewound && <UndoRewind to={rewound} />}
            <Rewind to={0} label={t.run.rewind.start} />
          </div>
        )}
      </div>
    </Card>
  );
}
