// The top of the report: the verdict, what to look at first, and what the agent says.
import type { Answer } from '../api.ts';
import { Card, Hint, Marked, Prose } from '../parts/layout.tsx';
import { t } from '../texts/texts.ts';
import { addressOf } from './address.ts';

type Props = { overview: Answer<'run'> };

const TONES = { yes: 'good', check: 'warning', no: 'bad' };

/** The headline above it has the engine's own words. */
export function Verdict({ overview: { report } }: Props) {
  const { answer, cause } = report.verdict;
  const words = t.run.verdict;
  return (
    <section class={`verdict ${cause === 'running' ? cause : TONES[answer]}`} aria-label={words.title}>
      <h2>
        {words.title} <strong>{words.answers[answer]}</strong>
      </h2>
      <p>{words.causes[cause]}</p>
    </section>
  );
}

export function LookFirst({ overview: { report } }: Props) {
  if (report.lookFirst.length === 0) return null;
  const words = t.run.verdict;
  return (
    <Card title={words.lookFirst}>
      <ul class="list">
        {report.lookFirst.map(({ kind, items, total }) => (
          <Marked key={kind} icon="advisory" label={words.lookFirst}>
            <strong>{words.concerns[kind]}</strong>
            {items.map((text, index) => (
              <div key={index}>
                <Prose text={text} />
              </div>
            ))}
            {total > items.length && <Hint text={t.run.tests.unlisted(total - items.length)} />}
          </Marked>
        ))}
      </ul>
    </Card>
  );
}

/** The agent's text, with its tags as labels. Nothing else in it is read as markup. */
export function Claim({ text }: { text: string }) {
  const shown = text.replace(
    /\s*(?<!`)<(decision|blocked|broke)>([\s\S]*?)<\/\1>\s*/g,
    (_, tag: keyof typeof t.run.tags, said: string) => `\n${t.run.tags[tag]}${said.trim()}\n`,
  );
  return <blockquote>{shown.trim()}</blockquote>;
}

export function LastMessage({ run, overview: { lastMessage } }: Props & { run: number }) {
  if (!lastMessage) return null;
  const { number, text } = lastMessage;
  const link = <a href={addressOf(run, { view: 'iteration', number })}>{t.run.iteration.title(number)}</a>;
  return (
    <Card title={t.run.verdict.lastMessage} aside={link}>
      <h3>{t.run.iteration.claim}</h3>
      <Claim text={text} />
    </Card>
  );
}
