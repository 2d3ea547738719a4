import type { ComponentChildren } from 'preact';
import { useState } from 'preact/hooks';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { call } from '../api.ts';
import { act, useLoad } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Badge, Card, Hint } from './layout.tsx';
import { Notices } from './notices.tsx';

interface Draft {
  text: string;
  /** The version of the file that it began from. */
  version: string | null;
}

/** By path, so that a look at another page loses nothing. */
const drafts = new Map<string, Draft>();
addEventListener('beforeunload', (event) => drafts.size > 0 && event.preventDefault());

/** The editor may open a screen below the list that chose it, and many Tabs away. */
function arrive(editor: HTMLTextAreaElement | null) {
  editor?.setSelectionRange(0, 0);
  editor?.focus();
}

export function Editor({
  path,
  findings,
  children,
}: {
  path: string;
  findings: Diagnostic[];
  children?: ComponentChildren;
}) {
  const [saves, setSaves] = useState(0);
  const { data: file, problems } = useLoad(
    () => call('open', { path }).then((opened) => ({ ...opened, saves })),
    [saves],
  );
  const [draft, setDraft] = useState(drafts.get(path));
  const [saved, setSaved] = useState<typeof file>();
  // What a save gave back stands in until the file is read again.
  const current = saved && saved.saves > (file?.saves ?? 0) ? saved : file;
  const keep = (next?: Draft) => {
    if (next) drafts.set(path, next);
    else drafts.delete(path);
    setDraft(next);
  };
  if (!current) return <Notices of={problems} />;

  const words = t.editor;
  const inConflict = draft && draft.version !== current.version;
  async function save(version: string | null) {
    const sent = draft ?? { text: current?.text ?? '' };
    const saving = call('save', { path, version, text: sent.text }).then((written) => {
      const typing = drafts.get(path);
      keep(typing && typing !== sent ? { ...typing, version: written.version } : undefined);
      setSaved({ ...written, saves: saves + 1 });
      setSaves(saves + 1);
      return {};
    });
    await act(saving, words.saved);
  }
  const saveDraft = () => save(draft ? draft.version : current.version);
  const aside = current.readOnly ? (
    <Badge>{words.readOnly}</Badge>
  ) : (
    <div class="row">
      {(draft || current.version === null) && <span class="muted">{draft ? words.unsaved : words.isNew}</span>}
      <button type="button" class="primary" disabled={!draft || inConflict} onClick={saveDraft}>
        {t.save}
      </button>
    </div>
  );
  return (
    <Card title={current.path} aside={aside}>
      <Notices of={[...problems, ...findings]} />
      {children}
      {current.kind === 'settings' && <Hint text={words.masks} />}
      {inConflict && (
        <div class="notice warning stack" role="alert">
          <strong>{words.conflict}</strong>
          <pre>{current.text}</pre>
          <div class="row">
            <button type="button" onClick={() => keep()}>
              {words.takeTheirs}
            </button>
            {/* A mask is a number in the old file, and may mean another secret in the new one. */}
            {current.kind !== 'settings' && (
              <button type="button" onClick={() => save(current.version)}>
                {words.keepMine}
              </button>
            )}
          </div>
        </div>
      )}
      <textarea
        ref={arrive}
        class="editor"
        aria-label={words.label(current.path)}
        readOnly={current.readOnly}
        spellcheck={false}
        placeholder={path.includes('/rules/') ? words.ruleExample : words.memoryExample}
        value={draft?.text ?? current.text}
        onInput={(event) => keep({ version: current.version, ...draft, text: event.currentTarget.value })}
        onKeyDown={(event) => {
          if (event.key !== 's' || !(event.ctrlKey || event.metaKey)) return;
          event.preventDefault();
          if (draft) void saveDraft();
        }}
      />
    </Card>
  );
}
