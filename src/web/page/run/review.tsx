import type { Answer } from '../api.ts';
import { Card, Hint, Marked, Some } from '../parts/layout.tsx';
import { t } from '../texts/texts.ts';

/** What the reviewer said. That is a model's text, so none of it goes through `Prose`. */
export function ReviewCard({ review }: { review: Answer<'run'>['status']['review'] }) {
  if (!review) return null;
  const words = t.run.reviewer;
  const { reviewer, iteration, objections, problem, unchecked } = review;
  return (
    <Card title={words.title}>
      <Hint text={words.by(reviewer, iteration)} />
      {problem !== null && (
        <>
          <p>{objections.length > 0 ? words.stillStanding : words.none}</p>
          <pre class="failure">{problem}</pre>
        </>
      )}
      {problem === null && objections.length === 0 && <p>{words.noObjection}</p>}
      {unchecked.length > 0 && <h3>{words.unchecked}</h3>}
      {objections.length + unchecked.length > 0 && (
        <Some of={[...objections, ...unchecked]} first={10}>
          {(text) => (
            <Marked icon={objections.length > 0 ? 'bad' : 'half'} label={words.objection}>
              {text}
            </Marked>
          )}
        </Some>
      )}
    </Card>
  );
}
