import { render } from 'preact';
import { useEffect, useLayoutEffect } from 'preact/hooks';
import { call } from './api.ts';
import { MemoryPage } from './memory/memory-page.tsx';
import { BadAddress } from './parts/bad-address.tsx';
import { dismiss, OpenQuestion } from './parts/dialog.tsx';
import { Icon } from './parts/icon.tsx';
import { Notices, Toast } from './parts/notices.tsx';
import { Preferences } from './parts/preferences.tsx';
import { worktreeNow } from './run/address.ts';
import { RunPage } from './run/run-page.tsx';
import { SessionsPage } from './sessions/sessions-page.tsx';
import { SettingsPage } from './settings/settings-page.tsx';
import { href, route, useLoad, useStamp, useTick } from './state.ts';
import { t } from './texts/texts.ts';

const PAGES = ['run', 'memory', 'sessions', 'settings'] as const;

/** Nothing that was loaded or asked for one loop may stay on the page of another. */
function App() {
  const parts = route.use();
  const worktree = worktreeNow();
  useLayoutEffect(dismiss, [worktree]);
  return <Pages key={JSON.stringify([worktree])} parts={parts} worktree={worktree} />;
}

function Pages({ parts, worktree }: { parts: string[]; worktree: string | undefined }) {
  const [named, part] = parts;
  const page = PAGES.find((name) => name === named) ?? 'run';
  const isKnown = named === page || named === '' || worktree !== undefined;
  const { data: pulse, problems } = useLoad(() => call('pulse', {}), [useTick(1000)]);
  useStamp(() => call('stamp', { page }), page);
  const state = pulse?.runs[0]?.state;
  useEffect(() => {
    document.title = [state && t.states[state], pulse?.project, 'SoloBot'].filter(Boolean).join(' · ');
  }, [state, pulse?.project]);
  const isShutOut = !pulse && problems.some(({ code }) => code === 'token');

  return (
    <>
      <header class="bar">
        <span class="brand">
          <img src="/icon.svg" alt="" width="26" height="26" />
          SoloBot
        </span>
        <span class="project">{pulse?.project}</span>
        <nav aria-label={t.pagesLabel}>
          {PAGES.map((name) => (
            <a key={name} href={href(name)} aria-current={name === page && 'page'}>
              <Icon name={name} />
              {t.pages[name]}
            </a>
          ))}
        </nav>
        <Preferences />
      </header>
      <main>
        <Notices of={problems} />
        {!isKnown && <BadAddress />}
        {page === 'run' && !isShutOut && (
          <RunPage
            pulse={pulse}
            worktree={worktree}
            parts={isKnown ? parts.slice(worktree === undefined ? 1 : 2) : []}
          />
        )}
        {page === 'memory' && !isShutOut && (
          <MemoryPage path={part} sealed={state !== undefined && state !== 'done' && state !== 'cancelled'} />
        )}
        {page === 'sessions' && !isShutOut && <SessionsPage id={part} />}
        {page === 'settings' && !isShutOut && <SettingsPage tab={part} />}
      </main>
      <OpenQuestion />
      <Toast />
    </>
  );
}

render(<App />, document.body);
