import { type ComponentChildren, createContext } from 'preact';
import { useContext, useEffect, useId, useLayoutEffect, useRef, useState } from 'preact/hooks';
import type { Scope } from '../../../config/layers.ts';
import { type Diagnostic, diagnose } from '../../../diagnostics/diagnostic.ts';
import { act, shared } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Notices } from './notices.tsx';

/** What a form holds, by the names of its fields. */
export type Typed = Record<string, string>;
export const typedIn = (form: HTMLFormElement): Typed => Object.fromEntries(new FormData(form)) as Typed;

interface Question {
  title: string;
  /** The words on the button that goes ahead, and those that say it worked. */
  verb: string;
  done: string;
  danger?: boolean;
  submit(typed: Typed): Promise<object>;
  children?: ComponentChildren;
}

/** It stands apart from the button that asked it, so that no refresh closes it or changes what it acts on. */
const asked = shared<Question | undefined>(undefined);
export const dismiss = (): void => asked.set(undefined);

/** For a dialog's contents: `hold` keeps it from going ahead, and `failures` counts the times that it tried in vain. */
const DialogState = createContext({ hold: (_held: boolean) => {}, failures: 0 });

/** Holds the dialog until the dry run is there. It loads again only after a refusal, so the list never changes under the pointer. */
export function useDryRun<Preview>(load: () => Promise<Preview>): { preview?: Preview; problems?: Diagnostic[] } {
  const { hold, failures } = useContext(DialogState);
  const [loaded, setLoaded] = useState<{ preview?: Preview; problems?: Diagnostic[] }>({});
  useEffect(() => {
    setLoaded({});
    load().then(
      (preview) => setLoaded({ preview }),
      (thrown) => setLoaded({ problems: diagnose(thrown) }),
    );
  }, [failures]);
  useLayoutEffect(() => {
    hold(!loaded.preview);
    return () => hold(false);
  }, [loaded.preview]);
  return loaded;
}

/** Stays open when its action fails, so that nothing typed is lost. */
function Dialog({ title, verb, done, danger, submit, children }: Question) {
  const dialog = useRef<HTMLDialogElement>(null);
  const heading = useId();
  const [problems, setProblems] = useState<Diagnostic[] | 'busy'>([]);
  const [held, hold] = useState(false);
  const [failures, setFailures] = useState(0);
  useLayoutEffect(() => dialog.current?.showModal(), []);

  async function send(form: HTMLFormElement) {
    setProblems('busy');
    try {
      const result = await submit(typedIn(form));
      dialog.current?.close();
      await act(Promise.resolve(result), done);
    } catch (thrown) {
      setProblems(diagnose(thrown));
      setFailures(failures + 1);
    }
  }

  return (
    <dialog ref={dialog} aria-labelledby={heading} onClose={dismiss}>
      <form
        class="stack"
        onSubmit={(event) => {
          event.preventDefault();
          void send(event.currentTarget);
        }}
      >
        <h2 id={heading}>{title}</h2>
        <DialogState.Provider value={{ hold, failures }}>{children}</DialogState.Provider>
        {problems !== 'busy' && <Notices of={problems} />}
        <footer>
          <button type="button" onClick={() => dialog.current?.close()}>
            {t.back}
          </button>
          <button type="submit" class={danger ? 'danger' : 'primary'} disabled={held || problems === 'busy'}>
            {verb}
          </button>
        </footer>
      </form>
    </dialog>
  );
}

/** A button that asks before it acts. */
export const Ask = ({ label, look, ...question }: Question & { label: string; look?: string }) => (
  <button type="button" class={look} onClick={() => asked.set(question)}>
    {label}
  </button>
);

export function OpenQuestion() {
  const question = asked.use();
  return question ? <Dialog {...question} /> : null;
}

export const Field = ({ label, hint, children }: { label: string; hint?: string; children: ComponentChildren }) => (
  <div class="field">
    {/* biome-ignore lint/a11y/noLabelWithoutControl: the control is among its children. */}
    <label>
      <span>{label}</span>
      {children}
    </label>
    {hint && <small class="muted">{hint}</small>}
  </div>
);

export const ScopeField = ({
  first,
  hasProject = true,
  onChange,
}: {
  first: Scope;
  hasProject?: boolean;
  onChange?(scope: Scope): void;
}) => (
  <Field label={t.scope}>
    <select name="scope" onChange={(event) => onChange?.(event.currentTarget.value as Scope)}>
      {[...new Set<Scope>(hasProject ? [first, 'user', 'workspace'] : ['user'])].map((scope) => (
        <option key={scope} value={scope}>
          {t.scopeChoices[scope]}
        </option>
      ))}
    </select>
  </Field>
);
