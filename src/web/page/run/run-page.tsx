import { useLayoutEffect, useState } from 'preact/hooks';
import { type Answer, call } from '../api.ts';
import { dismiss } from '../parts/dialog.tsx';
import { Empty } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { href, useLoad, useTick } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Headline } from './headline.tsx';
import { Iteration } from './iteration.tsx';
import { PlanCards } from './plan.tsx';
import { ReportCard } from './report.tsx';
import { ReviewCard } from './review.tsx';
import { TalkCard } from './talk.tsx';
import { TestsCard } from './tests.tsx';
import { Timeline } from './timeline.tsx';

export type Runs = Answer<'pulse'>['runs'];

export function RunPage({ runs, foreign, chosen }: Pick<Answer<'pulse'>, 'runs' | 'foreign'> & { chosen: number }) {
  // The commands act on the latest run, so a question about the one before it is void.
  useLayoutEffect(dismiss, [runs[0]?.run]);
  const summary = runs.find(({ run }) => run === chosen) ?? runs[0];
  if (summary || foreign) {
    return (
      <>
        {foreign && <Empty title={foreign.prompt} text={t.run.foreign(foreign.iteration, foreign.cap)} />}
        {summary && <Run key={summary.run} runs={runs} summary={summary} />}
      </>
    );
  }
  return (
    <Empty title={t.run.noneTitle} text={t.run.noneText}>
      <pre>solobot run "{t.run.examplePrompt}" --max 30</pre>
      <a href={href('memory', '.solobot/planmem/goal.md')}>{t.run.writePlan}</a>
    </Empty>
  );
}

function Run({ runs, summary }: { runs: Runs; summary: Runs[number] }) {
  const { run, state, iteration, epoch } = summary;
  // An overview looks at the whole tree, so it follows the agent's edits, and those that outdate a verdict, only now and then.
  const tick = useTick(15_000);
  const { data, problems } = useLoad(
    () => call('run', { run }),
    [state, iteration, epoch, ['running', 'done', 'review'].includes(state) && tick],
  );
  const [picked, setPicked] = useState<number>();
  if (!data) return <Notices of={problems} />;

  const last = data.timeline.at(-1)?.number ?? 0;
  const number = picked ?? last;
  const isLatest = run === runs[0]?.run;
  const canRewind = isLatest && state !== 'running';
  return (
    <>
      <Notices of={[...problems.filter(({ code }) => code !== 'offline'), ...data.diagnostics]} />
      <Headline
        runs={runs}
        run={run}
        status={data.status}
        findings={data.findings}
        mayHaveMore={data.mayHaveMoreFindings}
        isLatest={isLatest}
        willCommit={data.commits}
      />
      <div class="columns">
        <div class="stack">
          <ReviewCard review={data.status.review} />
          <TestsCard overview={data} />
          {isLatest && state !== 'cancelled' && <TalkCard status={data.status} resume={data.resume} />}
          <Timeline
            moments={data.timeline}
            number={number}
            pick={(next) => setPicked(next === last ? undefined : next)}
          />
          {number > 0 && <Iteration run={run} number={number} canRewind={canRewind} />}
          <ReportCard overview={data} canRewind={canRewind} />
        </div>
        <PlanCards overview={data} isLatest={isLatest} />
      </div>
    </>
  );
}
