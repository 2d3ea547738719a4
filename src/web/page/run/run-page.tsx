import { useLayoutEffect } from 'preact/hooks';
import { type Answer, call } from '../api.ts';
import { BadAddress } from '../parts/bad-address.tsx';
import { dismiss } from '../parts/dialog.tsx';
import { Empty } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { href, useLoad, useTick } from '../state.ts';
import { t } from '../texts/texts.ts';
import { addressOf, type Place, placeOf } from './address.ts';
import { Headline } from './headline.tsx';
import { PlanCards } from './plan.tsx';
import { Reading } from './reading.tsx';
import { ReportCard } from './report.tsx';
import { ReviewCard } from './review.tsx';
import { LastMessage, LookFirst, Verdict } from './summary.tsx';
import { TalkCard } from './talk.tsx';
import { TestsCard } from './tests.tsx';
import { WorktreeBar, WorktreeList } from './worktrees.tsx';

export type Runs = Answer<'pulse'>['runs'];

interface Props {
  pulse: Answer<'pulse'> | undefined;
  worktree: string | undefined;
  /** Of the address, from the run's number on. */
  parts: string[];
}

export function RunPage({ pulse, worktree, parts }: Props) {
  // This looks at each worktree's files, so it is asked for less often than the pulse.
  const { data, problems } = useLoad(() => call('worktrees', {}), [useTick(5000)]);
  const loops = data?.loops ?? [];
  const isLoaded = data !== undefined || problems.length > 0;
  const isOnlyList = worktree === undefined && loops.length > 0 && !parts[0] && !pulse?.runs[0] && !pulse?.foreign;
  return (
    <>
      <Notices of={problems.filter(({ code }) => code !== 'offline')} />
      {worktree !== undefined && <WorktreeBar name={worktree} loops={loops} />}
      {worktree === undefined && loops.length > 0 && <WorktreeList loops={loops} />}
      {pulse && isLoaded && !isOnlyList && <ChosenRun {...pulse} parts={parts} />}
    </>
  );
}

function ChosenRun({ runs, foreign, parts: [chosen, ...rest] }: Answer<'pulse'> & Pick<Props, 'parts'>) {
  // The commands act on the latest run, so a question about the one before it is void.
  useLayoutEffect(dismiss, [runs[0]?.run]);
  const summary = chosen ? runs.find(({ run }) => String(run) === chosen) : runs[0];
  const place = placeOf(rest);
  if (chosen && !summary) {
    return <BadAddress text={/^\d+$/.test(chosen) ? t.address.noRun(chosen) : undefined} back={addressOf()} />;
  }
  if (!place) return <BadAddress back={addressOf(summary?.run)} />;
  if (summary || foreign) {
    return (
      <>
        {foreign && <Empty title={foreign.prompt} text={t.run.foreign(foreign.iteration, foreign.cap)} />}
        {summary && <Run key={summary.run} runs={runs} summary={summary} place={place} />}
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

function Run({ runs, summary, place }: { runs: Runs; summary: Runs[number]; place: Place }) {
  const { run, state, iteration, epoch } = summary;
  // An overview looks at the whole tree, so it follows the agent's edits, and those that outdate a verdict, only now and then.
  const tick = useTick(15_000);
  const { data, problems } = useLoad(
    () => call('run', { run }),
    [state, iteration, epoch, ['running', 'done', 'review'].includes(state) && tick],
  );
  if (!data) return <Notices of={problems} />;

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
          <Verdict overview={data} />
          <TestsCard overview={data} />
          <LookFirst overview={data} />
          <LastMessage run={run} overview={data} />
          <ReviewCard review={data.status.review} />
          {isLatest && state !== 'cancelled' && <TalkCard status={data.status} resume={data.resume} />}
          <Reading {...{ run, place, canRewind }} overview={data} moment={`${state} ${iteration} ${epoch}`}>
            <ReportCard run={run} overview={data} canRewind={canRewind} />
          </Reading>
        </div>
        <PlanCards overview={data} isLatest={isLatest} />
      </div>
    </>
  );
}
