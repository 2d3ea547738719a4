import { useState } from 'preact/hooks';
import type { Scope } from '../../../config/layers.ts';
import { type Answer, command } from '../api.ts';
import { Ask, Field, ScopeField } from '../parts/dialog.tsx';
import { Badge, Card, Hint, Prose } from '../parts/layout.tsx';
import { placeText } from '../parts/notices.tsx';
import { t } from '../texts/texts.ts';
import { itemsOf } from './fields.ts';

type Settings = Answer<'settings'>;
type Value = Settings['values'][number];

const textOf = (value: unknown): string =>
  typeof value === 'string' ? value : value === null ? '' : JSON.stringify(value);
const summaryOf = (value: unknown): string => (Array.isArray(value) ? value.join(', ') : textOf(value)) || '—';
const sectionOf = ({ key }: Value) => (key.includes('.') ? key.slice(0, key.indexOf('.')) : 'general');

export function Values({ settings: { values, hasProject } }: { settings: Settings }) {
  return (
    <>
      {[...new Set(values.map(sectionOf))].map((section) => (
        <Card key={section} title={t.settings.sections[section] ?? section}>
          <ul class="list ruled">
            {values.map(
              (value) => sectionOf(value) === section && <Row key={value.key} of={value} hasProject={hasProject} />,
            )}
          </ul>
        </Card>
      ))}
    </>
  );
}

function Row({ of, hasProject }: { of: Value; hasProject: boolean }) {
  const { key, value, source, line, shadowed, scopes } = of;
  const words = t.settings;
  const description = words.descriptions[key] ?? of.description;
  const isList = Array.isArray(value);
  const change = ({ text = '', scope = '' }) => {
    const typed = isList ? JSON.stringify(itemsOf(text, [of.inScope.user, of.inScope.workspace, value].flat())) : text;
    return command('config', text.trim() ? ['set', key, typed] : ['unset', key], { scope: [scope] });
  };
  const isLocked = scopes[0] === 'policy' && !isList;
  return (
    <li class="value" aria-label={key}>
      <div>
        <span class="path">{key}</span> {!of.used && <Badge>{words.unused}</Badge>}
        <small class="muted">
          <Prose text={description} />
        </small>
      </div>
      <div>
        <strong class="path">{summaryOf(value)}</strong>
        <small class="muted">{source && source !== 'default' ? placeText(source, line) : words.byDefault}</small>
        {shadowed.map((other) => (
          <small key={`${other.source}:${other.line}`} class={`muted ${other.state}`}>
            {words.others[other.state](textOf(other.value), placeText(other.source ?? '', other.line))}
          </small>
        ))}
      </div>
      {isLocked ? (
        <Badge>{t.scopes.policy}</Badge>
      ) : (
        <Ask look="link" label={t.edit} title={key} verb={t.save} done={words.saved} submit={change}>
          <Hint text={description} />
          <Inputs of={of} hasProject={hasProject} />
        </Ask>
      )}
    </li>
  );
}

function Inputs({ of: { value, choices, scopes, inScope, changes }, hasProject }: { of: Value; hasProject: boolean }) {
  const words = t.settings;
  const first = scopes[0] === 'workspace' ? 'workspace' : 'user';
  const [scope, setScope] = useState<Scope>(first);
  // The field follows the scope only until the user types in it.
  const [typed, setTyped] = useState<string>();
  const start = inScope[scope] ?? value;
  const isList = Array.isArray(start);
  const text = typed ?? (isList ? start.join('\n') : textOf(start));
  const field = {
    name: 'text',
    value: text,
    onInput: (event: { currentTarget: { value: string } }) => setTyped(event.currentTarget.value),
  };
  const next = isList ? itemsOf(text, start) : text.trim();
  return (
    <>
      <ScopeField first={first} hasProject={hasProject} onChange={setScope} />
      <Field label={words.value} hint={choices ? undefined : isList ? words.listHint : words.valueHint}>
        {choices ? (
          <select {...field}>
            {[...new Set([textOf(start), ...choices])].map((choice) => (
              <option key={choice}>{choice}</option>
            ))}
            <option value="">{words.unset}</option>
          </select>
        ) : isList ? (
          <textarea rows={4} {...field} />
        ) : (
          <input {...field} />
        )}
      </Field>
      <ul class="list" aria-label={words.files}>
        {changes[scope]?.[text.trim() ? 'set' : 'unset'].map(({ file, value: old }) => (
          <li key={file} class="muted path">
            {file}: {summaryOf(old)} → {summaryOf(next)}
          </li>
        ))}
      </ul>
    </>
  );
}
