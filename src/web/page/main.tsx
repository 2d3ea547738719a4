import { render } from 'preact';
import { useEffect } from 'preact/hooks';
import { call } from './api.ts';
import { MemoryPage } from './memory/memory-page.tsx';
import { OpenQuestion } from './parts/dialog.tsx';
import { Icon } from './parts/icon.tsx';
import { Notices, Toast } from './parts/notices.tsx';
import { Preferences } from './parts/preferences.tsx';
import { RunPage } from './run/run-page.tsx';
import { SessionsPage } from './sessions/sessions-page.tsx';
import { SettingsPage } from './settings/settings-page.tsx';
import { href, route, useLoad, useStamp, useTick } from './state.ts';
import { t } from './texts/texts.ts';

const PAGES = ['run', 'memory', 'sessions', 'settings'] as const;

function App() {
  const [named, part] = route.use();
  const page = PAGES.find((name) => name === named) ?? 'run';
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
        {page === 'run' && pulse && <RunPage runs={pulse.runs} foreign={pulse.foreign} chosen={Number(part)} />}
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
