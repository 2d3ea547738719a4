import type { ComponentChildren } from 'preact';
import type { Answer } from '../api.ts';
import type { IconName } from '../parts/icon.tsx';
import { Badge, Card, Hint, Marked, Some } from '../parts/layout.tsx';
import { t } from '../texts/texts.ts';

/** What the tests show. Their names and messages are the agent's text, so none goes through `Prose`. */
export function TestsCard({ overview: { report, status } }: { overview: Answer<'run'> }) {
  const words = t.run.tests;
  const { evidence, evidenceTotal, failing, missing, flaky, notEvidence, whyNotVerified } = report;
  const isEmpty = [evidence, failing, missing, flaky, notEvidence].every((list) => list.length === 0);
  if (isEmpty && !whyNotVerified && !status.scratchProblem) return null;
  const commands = evidence.filter(({ wholeCommand }) => wholeCommand).length;
  return (
    <Card title={words.title}>
      {whyNotVerified && <p>{words.notVerified[whyNotVerified]}</p>}
      <Tests
        title={words.evidence(evidenceTotal - commands, commands)}
        icon="good"
        label={t.run.passed}
        of={evidence}
      />
      {evidenceTotal > evidence.length && <Hint text={words.unlisted(evidenceTotal - evidence.length)} />}
      {(
        [
          [words.failing.own, 'bad', failing.filter(({ old }) => !old)],
          [words.failing.old, 'bad', failing.filter(({ old, waived }) => old && !waived)],
          [words.failing.waived, 'advisory', failing.filter(({ waived }) => waived)],
        ] as const
      ).map(([title, icon, tests]) => (
        <Tests key={title} title={title} icon={icon} label={t.run.failed} of={tests}>
          {({ message }) => message && <pre>{message}</pre>}
        </Tests>
      ))}
      <Tests title={words.missing} icon="bad" of={missing}>
        {({ fails }) => fails && <span class="muted">{words.failsUnseen}</span>}
      </Tests>
      <Tests title={words.flaky} icon="half" of={flaky} />
      <Tests title={words.notEvidence} icon="advisory" of={notEvidence}>
        {({ why }) => <span class="muted">{words.why[why]}</span>}
      </Tests>
      {status.scratchProblem && (
        <>
          <h3>{words.noScratchCopy}</h3>
          <pre class="failure">{status.scratchProblem}</pre>
        </>
      )}
    </Card>
  );
}

interface Test {
  test: string;
  file?: string | null;
  place?: string | null;
  stale?: boolean;
}

interface Props<T> {
  title: string;
  icon: IconName;
  label?: string;
  of: T[];
  children?(test: T): ComponentChildren;
}

function Tests<T extends Test>({ title, icon, label = title, of, children }: Props<T>) {
  if (of.length === 0) return null;
  return (
    <section class="stack" aria-label={title}>
      <h3>{title}</h3>
      <Some of={of} first={6}>
        {(each) => (
          <Marked icon={each.stale ? 'half' : icon} label={label}>
            <code>{each.test}</code> <span class="muted">{each.place ?? each.file}</span>{' '}
            {each.stale && <Badge>{t.run.report.stale}</Badge>}
            {children?.(each)}
          </Marked>
        )}
      </Some>
    </section>
  );
}
