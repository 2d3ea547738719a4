import { useState } from 'preact/hooks';
import { call } from '../api.ts';
import { Badge, Card, Hint, Marked, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { useLoad } from '../state.ts';
import { t, when } from '../texts/texts.ts';
import { Rewind } from './rewind.tsx';

interface Which {
  run: number;
  number: number;
}

const OPEN_AT_FIRST = 3;

export function Iteration({ run, number, canRewind }: Which & { canRewind: boolean }) {
  const { data, problems } = useLoad(() => call('iteration', { run, number }), [number]);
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
      <Notices of={data.findings} />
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
      <Some key={data.number} of={data.files} first={20}>
        {(file, index) => <FileDiff run={run} number={data.number} {...file} startsOpen={index < OPEN_AT_FIRST} />}
      </Some>
      {data.fileCount > data.files.length && <Hint text={words.moreFiles(data.fileCount - data.files.length)} />}
      <details class="fold">
        <summary>{words.told}</summary>
        <pre>{data.told || words.notTold}</pre>
      </details>
    </Card>
  );
}

function FileDiff({
  status,
  startsOpen,
  ...which
}: Which & { path: string; status: keyof typeof t.changes; startsOpen: boolean }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <li>
      <details class="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <span class="path">{which.path}</span>
          <Badge>{t.changes[status]}</Badge>
        </summary>
        {isOpen && <Patch {...which} />}
      </details>
    </li>
  );
}

const KINDS = { '+': 'plus', '-': 'minus', '@': 'hunk', ' ': '' };

function Patch(which: Which & { path: string }) {
  const { data, problems } = useLoad(() => call('patch', which));
  if (!data) return <Notices of={problems} />;
  const words = t.run.iteration;
  if (data.lines.length === 0) return <Hint text={data.withheld ? words.withheld : words.noLines} />;
  return (
    <div class="patch">
      {data.lines.map(({ sign, line, text }, index) => (
        <div key={index} class={KINDS[sign]} data-line={line ?? '⋯'}>
          {sign === '@' ? ' ' : sign} {text}
        </div>
      ))}
      {data.cut && <Hint text={words.cut} />}
    </div>
  );
}
