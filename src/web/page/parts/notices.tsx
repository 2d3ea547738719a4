import type { ComponentChildren } from 'preact';
import { useEffect } from 'preact/hooks';
import type { Diagnostic } from '../../../diagnostics/diagnostic.ts';
import { toast } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Icon } from './icon.tsx';
import { Prose } from './layout.tsx';

export const placeText = (file: string, line: number | null): string => (line ? `${file}:${line}` : file);

export function Notice({ of, children }: { of: Diagnostic; children?: ComponentChildren }) {
  return (
    <div class={`notice ${of.severity}`} role={of.severity === 'error' ? 'alert' : undefined}>
      <div>
        {of.file && <span class="place">{placeText(of.file, of.line)}</span>}
        <Prose text={of.message} />
        {of.fix && (
          <div class="muted">
            <Prose text={of.fix} />
          </div>
        )}
      </div>
      {children}
    </div>
  );
}

export const Notices = ({ of }: { of: Diagnostic[] }) => (
  <>
    {of.map((each) => (
      <Notice key={JSON.stringify(each)} of={each} />
    ))}
  </>
);

/** Good news goes by itself. A problem stays until it is closed. */
export function Toast() {
  const shown = toast.use();
  useEffect(() => {
    const timer = shown?.diagnostics.length === 0 ? setTimeout(() => toast.set(undefined), 4000) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  return (
    <div class="toast" role="status">
      {shown && (
        <>
          <div class="stack">
            {shown.text && <strong>{shown.text}</strong>}
            <Notices of={shown.diagnostics} />
          </div>
          <button type="button" class="quiet" onClick={() => toast.set(undefined)}>
            <Icon name="bad" label={t.close} />
          </button>
        </>
      )}
    </div>
  );
}
