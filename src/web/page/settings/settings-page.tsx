import { call } from '../api.ts';
import { Editor } from '../parts/editor.tsx';
import { Card } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { href, useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Entries } from './entries.tsx';
import { KINDS } from './fields.ts';
import { Requests } from './trust.tsx';
import { Values } from './values.tsx';

export function SettingsPage({ tab = 'general' }: { tab?: string }) {
  const { data: settings, problems } = useLoad(() => call('settings', {}));
  if (!settings) return <Notices of={problems} />;

  const kind = KINDS.find((each) => each === tab);
  const isFile = settings.files.includes(tab);
  const link = (name: string, label: string, amount = 0) => (
    <li key={name}>
      <a class="item" href={href('settings', name)} aria-current={name === tab}>
        <span class={name === label ? 'path' : ''}>{label}</span>
        {amount > 0 && <span class="muted end">{amount}</span>}
      </a>
    </li>
  );
  return (
    <div class="columns sidebar narrow">
      <Card title={t.pages.settings}>
        <ul class="list tier">
          {link('general', t.settings.general)}
          {KINDS.map((each) =>
            link(each, t.settings.kinds[each], settings.entries.filter((entry) => entry.kind === each).length),
          )}
        </ul>
        <h3>{t.settings.files}</h3>
        <ul class="list tier">{settings.files.map((file) => link(file, file))}</ul>
      </Card>
      <div class="stack">
        <Requests of={settings.requests} />
        {isFile ? (
          <Editor key={tab} path={tab} findings={settings.diagnostics.filter(({ file }) => file === tab)} />
        ) : (
          <Notices of={settings.diagnostics.filter(({ severity }) => severity !== 'info')} />
        )}
        {kind && <Entries key={kind} kind={kind} settings={settings} />}
        {!kind && !isFile && <Values settings={settings} />}
      </div>
    </div>
  );
}
