import { warning } from '../../../diagnostics/diagnostic.ts';
import { href } from '../state.ts';
import { t } from '../texts/texts.ts';
import { Notice } from './notices.tsx';

export const BadAddress = ({ text = t.address.unknown, back = href('run') }: { text?: string; back?: string }) => (
  <Notice of={warning('address', text)}>
    <a href={back}>{t.address.back}</a>
  </Notice>
);
