import { useState } from 'preact/hooks';
import type { ResourceKind } from '../../../config/resources.ts';
import { type Diagnostic, diagnose } from '../../../diagnostics/diagnostic.ts';
import { type Answer, type Asked, call } from '../api.ts';
import { Ask, Field, ScopeField, type Typed, typedIn } from '../parts/dialog.tsx';
import { Badge, Card, Hint } from '../parts/layout.tsx';
import { Notices } from '../parts/notices.tsx';
import { act } from '../state.ts';
import { t } from '../texts/texts.ts';
import { FIELDS, type FieldSpec, fieldsFrom, textOf } from './fields.ts';
import { Review } from './trust.tsx';

type Settings = Answer<'settings'>;
type Entry = Settings['entries'][number];
type Form = Asked<'saveEntry'>;

const words = t.settings;
/** A `config.yml` may give a placeholder in its place. */
const ADDRESS = String.raw`\s*(https?://|\$\{).+`;

export function Entries({ kind, settings }: { kind: ResourceKind; settings: Settings }) {
  const entries = settings.entries.filter((entry) => entry.kind === kind);
  const formOf = (typed: Typed): Form => ({
    kind,
    name: typed.name ?? '',
    scope: typed.scope === 'workspace' ? 'workspace' : 'user',
    version: null,
    fields: fieldsFrom(kind, {}, typed),
  });
  const add = (
    <Ask
      look="primary"
      label={words.add}
      title={words.adding[kind]}
      verb={t.save}
      done={words.saved}
      submit={async (typed) => call('saveEntry', formOf(typed))}
    >
      <NewEntry kind={kind} settings={settings} />
      <Test formOf={formOf} />
    </Ask>
  );
  return (
    <Card title={words.kinds[kind]} aside={add}>
      {entries.length === 0 && <Hint text={words.none[kind]} />}
      <ul class="list ruled">
        {entries.map((entry) => (
          <Row key={`${entry.scope} ${entry.name}`} entry={entry} />
        ))}
      </ul>
    </Card>
  );
}

function NewEntry({ kind, settings }: { kind: ResourceKind; settings: Settings }) {
  const [scope, setScope] = useState<Form['scope']>('user');
  return (
    <>
      <div class="grid">
        <Field label={t.name}>
          <input name="name" required />
        </Field>
        <ScopeField first="user" hasProject={settings.hasProject} onChange={setScope} />
        <Inputs kind={kind} fields={{}} />
      </div>
      <small class="muted path">{settings.newEntryFiles[scope]}</small>
    </>
  );
}

function Row({ entry }: { entry: Entry }) {
  const { kind, name, scope, file, state, enabled, request, unusable, fields, version } = entry;
  const summary = ['model', 'apiUrl', 'provider', 'command', 'args', 'url', 'docUrl', 'path'].flatMap(
    (field) => fields[field] ?? [],
  );
  // SolonCode also switches a model off with `visibled`.
  const switched = { ...fields, enabled: !enabled, ...(fields.visibled === false && { visibled: true }) };
  const form = scope !== 'policy' && { kind, name, scope, version, fields };
  return (
    <li class="entry" aria-label={name}>
      <div class="grow">
        <div class="row">
          <strong>{name}</strong>
          <Badge>{t.scopes[scope]}</Badge>
          {request && <Badge tone="warning">{words.untrusted}</Badge>}
          {unusable && <Badge tone="warning">{words.unusable}</Badge>}
          {!enabled && <Badge>{words.disabled}</Badge>}
          {(state === 'shadowed' || state === 'hidden') && <Badge>{words.shadowed}</Badge>}
        </div>
        <small class="muted path">{summary.join('  ')}</small>
        <small class="muted">{file}</small>
        {unusable && <Notices of={[unusable]} />}
      </div>
      {request && <Review of={request} />}
      {form && !request && (
        <>
          <Edit form={form} file={file} />
          <button type="button" onClick={() => act(call('saveEntry', { ...form, fields: switched }), words.saved)}>
            {enabled ? words.disable : words.enable}
          </button>
        </>
      )}
      {form && (
        <Ask danger {...words.remove} submit={() => call('removeEntry', form)}>
          <Hint text={words.remove.text(name, file)} />
        </Ask>
      )}
      {form && !request && <Test key={version} formOf={() => form} />}
    </li>
  );
}

function Edit({ form, file }: { form: Form; file: string }) {
  const formOf = (typed: Typed): Form => ({ ...form, fields: fieldsFrom(form.kind, form.fields, typed) });
  return (
    <Ask
      label={t.edit}
      title={form.name}
      verb={t.save}
      done={words.saved}
      submit={async (typed) => call('saveEntry', formOf(typed))}
    >
      <div class="grid">
        <Inputs kind={form.kind} fields={form.fields} />
      </div>
      <small class="muted path">{file}</small>
      {JSON.stringify(form.fields).includes('****') && <Hint text={words.keepsSecrets} />}
      <Test formOf={formOf} />
    </Ask>
  );
}

const Inputs = ({ kind, fields }: Pick<Form, 'kind' | 'fields'>) => (
  <>
    {FIELDS[kind].map((spec) => (
      <Field
        key={spec.name}
        label={words.fields[spec.name]}
        hint={spec.form === 'list' || spec.form === 'map' ? words.onePerLine : undefined}
      >
        <Input spec={spec} text={textOf(spec, fields[spec.name])} />
      </Field>
    ))}
  </>
);

function Input({ spec: { name, form, example }, text }: { spec: FieldSpec; text: string }) {
  if (form === 'list' || form === 'map')
    return <textarea name={name} rows={2} placeholder={example} defaultValue={text} />;
  if (form === 'secret') return <input name={name} type="password" autocomplete="off" defaultValue={text} />;
  if (form === 'address') {
    return <input name={name} pattern={ADDRESS} title={words.notAnAddress} placeholder={example} defaultValue={text} />;
  }
  if (!form) return <input name={name} placeholder={example} defaultValue={text} />;
  return (
    <select name={name}>
      {[...new Set([text, '', ...form])].map((choice) => (
        <option key={choice} value={choice}>
          {choice || words.byDefault}
        </option>
      ))}
    </select>
  );
}

/** In a form it tries what is typed there, and saves nothing. */
function Test({ formOf }: { formOf(typed: Typed): Form }) {
  const [result, setResult] = useState<{ found?: string; diagnostics: Diagnostic[] } | 'busy'>();
  async function test(form: HTMLFormElement | null) {
    if (form?.reportValidity() === false) return;
    setResult('busy');
    try {
      setResult(await call('testEntry', formOf(form ? typedIn(form) : {})));
    } catch (thrown) {
      setResult({ diagnostics: diagnose(thrown) });
    }
  }
  return (
    <>
      <button
        type="button"
        class="test"
        disabled={result === 'busy'}
        onClick={(event) => test(event.currentTarget.form)}
      >
        {result === 'busy' ? words.testing : words.test}
      </button>
      {result && result !== 'busy' && (
        <div class="stack result" role="status">
          {result.found && <div class="notice good">{words.works(result.found)}</div>}
          <Notices of={result.diagnostics} />
        </div>
      )}
    </>
  );
}
