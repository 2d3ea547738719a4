import { warning } from '../../../diagnostics/diagnostic.ts';
import type { Status } from '../../../loop/status.ts';
import { type Answer, command } from '../api.ts';
import { Ask } from '../parts/dialog.tsx';
import { Badge, Hint, Prose, Some } from '../parts/layout.tsx';
import { Notice } from '../parts/notices.tsx';
import { act } from '../state.ts';
import { number, span, t, when } from '../texts/texts.ts';
import { addressOf, forThisLoop } from './address.ts';
import { Allow, Amend } from './amend.tsx';

interface Props {
  runs: Answer<'pulse'>['runs'];
  run: number;
  status: Status;
  findings: Answer<'run'>['findings'];
  mayHaveMore: boolean;
  isLatest: boolean;
  willCommit: boolean;
}

export function Headline({ runs, run, status, findings, mayHaveMore, isLatest, willCommit }: Props) {
  const { state, reason, verified, stale, settled, detail, goal, prompt, usage } = status;
  const isLive = isLatest && state !== 'done' && state !== 'cancelled';
  const why = settled ? t.run.settled : reason && t.reasons[reason];
  const note = why || (state === 'done' && (verified ? t.run.verified : t.run.unverified));
  const next =
    t.run.next[reason === 'old-failures' ? reason : state === 'review' || state === 'exhausted' ? state : 'paused'];
  // A spec's goal is its whole proposal.
  const [title = '', ...rest] = (goal ?? '').split(/\n\s*\n/);
  const figures = [
    [t.run.iterations, `${number(status.iteration)} / ${number(status.maxIterations)}`],
    [t.run.anchors, number(status.anchors)],
    [t.run.driftWarnings, number(status.driftWarnings)],
    [t.run.time, usage.seconds > 0 && span(usage.seconds)],
    [t.run.tokens, usage.tokens > 0 && number(usage.tokens)],
    [t.run.cost, usage.cost !== null && `$${usage.cost.toFixed(2)}`],
  ];
  return (
    <section class="headline stack" aria-label={t.run.goal}>
      <div class="row">
        <Badge tone={`state ${stale ? 'review' : state}`}>
          {[t.states[state], note, stale && t.run.stale].filter(Boolean).join(' · ')}
        </Badge>
        <select
          class="quiet"
          aria-label={t.run.choose}
          value={run}
          onChange={(event) => location.assign(addressOf(Number(event.currentTarget.value)))}
        >
          {runs.map((each) => (
            <option key={each.run} value={each.run}>
              {[t.run.numbered(each.run), when(each.startedAt), each.run !== run && each.prompt]
                .filter(Boolean)
                .join(' · ')}
            </option>
          ))}
        </select>
        {isLive && <Controls state={state} willCommit={willCommit} />}
      </div>
      <h1>
        <Prose text={title} />
      </h1>
      {rest.length > 0 && (
        <p class="proposal">
          <Prose text={rest.join('\n\n')} />
        </p>
      )}
      {prompt && prompt !== goal && <Hint text={prompt} />}
      <dl class="figures">
        {figures.map(
          ([name, figure]) =>
            figure && (
              <div key={name}>
                <dt>{name}</dt>
                <dd>{figure}</dd>
              </div>
            ),
        )}
      </dl>
      {state !== 'running' && (detail || isLive) && (
        <p class="why">
          <Prose text={[detail, isLive && forThisLoop(settled ? t.run.next.paused : next)].filter(Boolean).join(' ')} />
        </p>
      )}
      {stale && <Notice of={warning('stale', t.run.staleText)} />}
      {reason !== 'blocked' &&
        status.spec?.parked.map(({ task, question }) => (
          <Notice key={task} of={warning('parked', t.run.parked(task), { fix: question })} />
        ))}
      {findings.length > 0 && (
        <Some of={findings} first={8}>
          {(found) => (
            <li key={JSON.stringify(found)}>
              <Notice of={{ ...found, fix: found.invariant }}>
                {isLive && found.allowId && <Allow id={found.allowId} />}
              </Notice>
            </li>
          )}
        </Some>
      )}
      {mayHaveMore && <Hint text={t.run.moreFindings} />}
    </section>
  );
}

function Controls({ state, willCommit }: Pick<Status, 'state'> & Pick<Props, 'willCommit'>) {
  const { cancel, accept } = t.run;
  return (
    <div class="row end">
      {state === 'review' && (
        <Ask look="primary" {...accept} submit={() => command('accept')}>
          <Hint text={accept.text} />
          {willCommit && <Hint text={accept.commits} />}
        </Ask>
      )}
      {state === 'running' && (
        <button type="button" onClick={() => act(command('pause'), t.run.paused)}>
          {t.run.pause}
        </button>
      )}
      <Amend />
      <Ask {...cancel} danger submit={() => command('cancel')}>
        <Hint text={cancel.text} />
      </Ask>
    </div>
  );
}
