// Diffs: of one file, of the whole run, and a file's way through the run.
import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import { call } from '../api.ts';
import { Badge, Card, Hint, Some } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';
import { addressOf } from './address.ts';

/** Without `number`, the whole run, which is loaded again when its `version` changes. */
interface Which {
  run: number;
  number?: number;
  path: string;
  version?: string;
}

export const OPEN_AT_FIRST = 3;

export const FileLink = ({ run, path }: Which) => (
  <a class="path" href={addressOf(run, { view: 'file', path })}>
    {path}
  </a>
);

export const FirstChange = ({ run, path, first }: Which & { first: number | null }) =>
  first === null ? null : (
    <a class="aside" href={addressOf(run, { view: 'iteration', number: first, path })}>
      {t.run.reading.firstIn(first)}
    </a>
  );

export function FileDiff({
  status,
  startsOpen,
  children,
  ...which
}: Which & { status: keyof typeof t.changes; startsOpen: boolean; children?: ComponentChildren }) {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <li>
      <details class="fold" open={isOpen} onToggle={(event) => setOpen(event.currentTarget.open)}>
        <summary>
          <span class="path">{which.path}</span>
          <Badge>{t.changes[status]}</Badge>
          <span class="links">
            {children}
            <a class="aside" href={addressOf(which.run, { view: 'file', path: which.path })}>
              {t.run.reading.history}
            </a>
          </span>
        </summary>
        {isOpen && <Patch key={which.path} {...which} />}
      </details>
    </li>
  );
}

const KINDS = { '+': 'plus', '-': 'minus', '@': 'hunk', ' ': '' };

function Patch({ version, ...which }: Which) {
  const { data, problems } = useLoad(() => call('patch', which), [version]);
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

/** `moment` changes whenever the run has moved on. */
export function WholeDiff({ run, moment }: { run: number; moment: string }) {
  const { data, problems } = useLoad(() => call('changes', { run }), [moment]);
  if (!data) return <Notices of={problems} />;
  const words = t.run.reading;
  const { files, fileCount, version } = data;
  return (
    <Card title={words.whole} aside={<span class="muted">{words.fileCount(fileCount)}</span>}>
      <Hint text={fileCount === 0 ? words.nothing : words.wholeHint} />
      <Some of={files} first={50}>
        {({ path, status, first }, index) => (
          <FileDiff key={path} {...{ run, path, status, version }} startsOpen={index < OPEN_AT_FIRST}>
            <FirstChange {...{ run, path, first }} />
          </FileDiff>
        )}
      </Some>
      {fileCount > files.length && <Hint text={words.unlisted(fileCount - files.length)} />}
    </Card>
  );
}

export function FileHistory({ run, path, moment }: Which & { moment: string }) {
  const { data, problems } = useLoad(() => call('file', { run, path }), [moment]);
  if (!data) return <Notices of={problems} />;
  const words = t.run.reading;
  const { status, touches, version } = data;
  return (
    <Card title={path} aside={status && <Badge>{t.changes[status]}</Badge>}>
      {touches.length > 0 && (
        <section class="touches" aria-label={words.changedIn(touches.length)}>
          <h3>{words.changedIn(touches.length)}</h3>
          <Some of={touches} first={24}>
            {({ number, path: then, status: how }, index) => (
              <li>
                <a class={index === 0 ? 'first' : ''} href={addressOf(run, { view: 'iteration', number, path: then })}>
                  {[t.run.iteration.title(number), index === 0 && words.first, how !== 'modified' && t.changes[how]]
                    .filter(Boolean)
                    .join(' · ')}
                </a>
              </li>
            )}
          </Some>
        </section>
      )}
      {status ? (
        <>
          <h3>{words.inWholeRun}</h3>
          <div class="fold">
            <Patch {...{ run, path, version }} />
          </div>
        </>
      ) : (
        <Hint text={touches.length > 0 ? words.undone : words.untouched} />
      )}
    </Card>
  );
}
