// The part of the run page that follows the address: an iteration, the whole diff, a file or a search.
import type { ComponentChildren } from 'preact';
import { useLayoutEffect, useRef } from 'preact/hooks';
import type { Answer } from '../api.ts';
import { BadAddress } from '../parts/bad-address.tsx';
import { t } from '../texts/texts.ts';
import { addressOf, type Place } from './address.ts';
import { FileHistory, WholeDiff } from './diff.tsx';
import { Iteration } from './iteration.tsx';
import { SearchField, SearchResults } from './search.tsx';
import { Timeline } from './timeline.tsx';

interface Props {
  run: number;
  place: Place;
  overview: Answer<'run'>;
  /** Changes whenever the run has moved on. */
  moment: string;
  canRewind: boolean;
  children: ComponentChildren;
}

export function Reading({ run, place, overview: { timeline, status }, moment, canRewind, children }: Props) {
  const words = t.run.reading;
  const address = addressOf(run, place);
  const top = useRef<HTMLDivElement>(null);
  // A link brings its target into view. The timeline's own controls must stay under the pointer.
  const picked = useRef<string>(undefined);
  useLayoutEffect(() => {
    if (address !== addressOf(run) && address !== picked.current) top.current?.scrollIntoView();
    picked.current = undefined;
  }, [address]);

  const last = timeline.at(-1)?.number ?? 0;
  const pick = (number: number, isDragged: boolean) => {
    const follows = number === last && status.state === 'running';
    picked.current = addressOf(run, { view: 'iteration', number: follows ? undefined : number });
    if (isDragged) location.replace(picked.current);
    else location.assign(picked.current);
  };
  const iterations = ({ number: named, path }: Place & { view: 'iteration' }) => {
    const isKnown = named === undefined || timeline.some((each) => each.number === named);
    const number = named ?? last;
    if (!isKnown) return <BadAddress text={t.address.noIteration(number)} back={addressOf(run)} />;
    return (
      <>
        <Timeline moments={timeline} number={number} pick={pick} />
        {number > 0 && <Iteration {...{ run, number, path, canRewind }} />}
      </>
    );
  };
  return (
    <div class="stack reading" ref={top}>
      <div class="toolbar">
        <a href={addressOf(run)} aria-current={place.view === 'iteration'}>
          {words.iterations}
        </a>
        <a href={addressOf(run, { view: 'diff' })} aria-current={place.view === 'diff'}>
          {words.whole}
        </a>
        <SearchField run={run} text={place.view === 'search' ? place.text : ''} />
      </div>
      {place.view === 'iteration' && iterations(place)}
      {place.view === 'diff' && <WholeDiff run={run} moment={moment} />}
      {place.view === 'file' && <FileHistory key={address} run={run} path={place.path} moment={moment} />}
      {place.view === 'search' && <SearchResults key={address} run={run} text={place.text} moment={moment} />}
      {children}
    </div>
  );
}
