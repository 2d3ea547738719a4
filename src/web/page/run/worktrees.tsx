import type { Answer } from '../api.ts';
import { Badge, Card } from '../parts/layout.tsx';
import { href } from '../state.ts';
import { t } from '../texts/texts.ts';

type Loops = Answer<'worktrees'>['loops'];

export function WorktreeList({ loops }: { loops: Loops }) {
  const words = t.run.worktrees;
  const states = { ...t.states, ...words.states };
  return (
    <Card title={words.title}>
      <ul class="list worktrees">
        {loops.map(({ name, folder, state, reason, stale, goal, question, detail, opens }) => (
          <li key={name}>
            <div class="row">
              {opens ? <a href={href('worktree', name)}>{name}</a> : <strong>{name}</strong>}
              <Badge tone={stale ? 'review' : opens ? state : 'bad'}>
                {[states[state], reason && t.reasons[reason], stale && t.run.stale].filter(Boolean).join(' · ')}
              </Badge>
            </div>
            {goal && <p class="clipped">{goal}</p>}
            <p class="path muted">{folder}</p>
            {question && <blockquote class="warning">{question}</blockquote>}
            {(state === 'missing' || state === 'damaged') && <p>{detail}</p>}
          </li>
        ))}
      </ul>
    </Card>
  );
}

/** Says whose loop the page shows and acts on. */
export function WorktreeBar({ name, loops }: { name: string; loops: Loops }) {
  const words = t.run.worktrees;
  return (
    <section class="row" aria-label={words.one}>
      <a href={href('run')}>{words.back}</a>
      <span class="muted">/</span>
      <strong>{name}</strong>
      <span class="path muted">{loops.find((each) => each.name === name)?.folder}</span>
    </section>
  );
}
