import { call } from '../api.ts';
import { Badge, Card, Hint, Marked, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { useLoad } from '../state.ts';
import { t, when } from '../texts/texts.ts';
import { FileDiff, OPEN_AT_FIRST } from './diff.tsx';
import { Rewind } from './rewind.tsx';
import { Claim } from './summary.tsx';

interface Props {
  run: number;
  number: number;
  /** The file that the reader came for. It stands first. */
  path: string | undefined;
  canRewind: boolean;
}

export function Iteration({ run, number, path, canRewind }: Props) {
  const { data, problems } = useLoad(() => call('iteration', { run, number, path }), [number, path]);
  if (!data) return <Notices of={problems} />;
  const words = t.run.iteration;
  const aside = (
    <div class="row">
      {data.promise && <Badge tone={data.promise}>{words.promise[data.promise]}</Badge>}
      <span class="muted">{when(data.time)}</span>
      {canRewind && <Rewind to={data.number} label={t.run.rewind.here} />}
    </div>
  );
  return (
    <Card title={words.title(data.number)} aside={aside}>
      <Notices of={[...problems.filter(({ code }) => code !== 'offline'), ...data.findings]} />
      {data.said.map(({ by, text }, index) => (
        <div key={index} class="said">
          <h3>{by === 'agent' ? words.claim : t.run.said[by]}</h3>
          {by === 'agent' ? <Claim text={text} /> : <blockquote class="info">{text}</blockquote>}
        </div>
      ))}
      {data.failure && <pre class="failure">{data.failure}</pre>}
      {data.commands.length > 0 && (
        <ul class="list">
          {data.commands.map(({ command, passed, output }) => (
            <Marked key={command} icon={passed ? 'good' : 'bad'} label={passed ? t.run.passed : t.run.failed}>
              <code>{command}</code>
              {output && <pre>{output}</pre>}
            </Marked>
          ))}
        </ul>
      )}
      {data.fileCount === 0 && <Hint text={words.noChange} />}
      {data.wanted === 'absent' && <Hint text={words.notThisFile} />}
      <Some key={`${data.number} ${data.files[0]?.path} ${data.wanted}`} of={data.files} first={20}>
        {(file, index) => (
          <FileDiff
            run={run}
            number={data.number}
            {...file}
            startsOpen={index < (data.wanted === 'first' ? 1 : OPEN_AT_FIRST)}
          />
        )}
      </Some>
      {data.fileCount > data.files.length && <Hint text={words.moreFiles(data.fileCount - data.files.length)} />}
      {data.usersFiles.length > 0 && (
        <section class="said" aria-label={words.yours}>
          <h3>{words.yours}</h3>
          <Some of={data.usersFiles} first={8}>
            {(file) => <li class="path">{file.path}</li>}
          </Some>
        </section>
      )}
      <details class="fold">
        <summary>{words.told}</summary>
        <pre>{data.told || words.notTold}</pre>
      </details>
    </Card>
  );
}
