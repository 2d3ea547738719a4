import { Fragment } from 'preact';
import { type Answer, command } from '../api.ts';
import { Ask, Field } from '../parts/dialog.tsx';
import type { IconName } from '../parts/icon.tsx';
import { Card, Hint, Marked, Prose, Some, Tasks } from '../parts/layout.tsx';
import { t, when } from '../texts/texts.ts';

type Overview = Answer<'run'>;

const ICONS = { holds: 'good', broken: 'bad', failing: 'open', unrun: 'open', advisory: 'advisory' } satisfies Record<
  string,
  IconName
>;

const tally = (done: number, all: number) => all > 0 && <span class="muted">{`${done} / ${all}`}</span>;

export function PlanCards({ overview, isLatest }: { overview: Overview; isLatest: boolean }) {
  const { report, invariants, tasks } = overview;
  const words = t.run.plan;
  const isStale = (command: string) => report.commands.some((each) => each.command === command && each.result?.stale);
  const log = isLatest && (
    <Ask look="link" {...words.log} submit={({ text = '' }) => command('log', [text])}>
      <Field label={words.log.field} hint={words.log.text}>
        <textarea name="text" rows={3} required />
      </Field>
    </Ask>
  );
  return (
    <div class="stack">
      <Card
        title={words.criteria}
        aside={tally(report.criteria.filter(({ met }) => met).length, report.criteria.length)}
      >
        {report.criteria.length === 0 && <Hint text={words.noCriteria} />}
        <Some of={report.criteria} first={12}>
          {({ text, met, commands, checksHold, tests, drafted }) => (
            <Marked icon={met ? 'good' : 'open'} label={met ? words.met : words.unmet}>
              <Prose text={text} />
              {met && commands.some(isStale) && <small class="muted">{words.stale}</small>}
              {drafted && <small class="muted">{words.drafted}</small>}
              {tests.map(({ name, test, red }) => (
                <small key={name} class="muted">
                  <code>{test ?? name}</code> {test === null ? words.noTest : red ? words.wasRed : words.wasNotRed}
                </small>
              ))}
              {met && commands.length + tests.length === 0 && checksHold === null && (
                <small class="muted">{words.onlyTicked}</small>
              )}
            </Marked>
          )}
        </Some>
      </Card>
      <Card title={words.invariants}>
        {invariants.length === 0 && <Hint text={words.noInvariants} />}
        {[...new Set(invariants.map(({ heading }) => heading))].map((heading) => (
          <Fragment key={heading}>
            {heading && <h3>{heading}</h3>}
            <Some of={invariants.filter((each) => each.heading === heading)} first={12}>
              {({ text, state }) => (
                <Marked icon={ICONS[state]} label={words.states[state]}>
                  <Prose text={text} />
                  {state !== 'holds' && <small class="muted">{words.states[state]}</small>}
                </Marked>
              )}
            </Some>
          </Fragment>
        ))}
      </Card>
      <Card title={t.tasks} aside={tally(tasks.filter(({ status }) => status === 'done').length, tasks.length)}>
        {tasks.length > 0 ? <Tasks of={tasks} /> : <Hint text={t.noTasks} />}
      </Card>
      <Card title={words.decisions} aside={log}>
        {report.decisions.length === 0 && <Hint text={words.noDecisions} />}
        <Some of={report.decisions.toReversed()} first={4}>
          {({ time, text }) => (
            <li class="lines">
              <Prose text={text} />
              <small class="muted">{when(time)}</small>
            </li>
          )}
        </Some>
      </Card>
    </div>
  );
}
