import { type Answer, call } from '../api.ts';
import { Ask } from '../parts/dialog.tsx';
import { Card, Hint, Some } from '../parts/layout.tsx';
import { placeText } from '../parts/notices.tsx';
import { t } from '../texts/texts.ts';

type Request = Answer<'settings'>['requests'][number];

export const Review = ({ of }: { of: Request }) => (
  <Ask {...t.settings.trust} submit={() => call('trust', { id: of.id })}>
    <Hint text={t.settings.trust.text} />
    <span class="path">{placeText(of.file, of.line)}</span>
    <pre class="whole">{of.effect}</pre>
  </Ask>
);

export const Requests = ({ of }: { of: Request[] }) =>
  of.length > 0 && (
    <Card title={t.settings.waiting}>
      <Some of={of} first={5}>
        {(request) => (
          <li class="notice warning">
            <div class="clipped">
              <span class="place">{placeText(request.file, request.line)}</span>
              {request.effect}
            </div>
            <Review of={request} />
          </li>
        )}
      </Some>
    </Card>
  );
