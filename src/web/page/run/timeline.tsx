import type { TargetedPointerEvent } from 'preact';
import type { Moment } from '../../api/run.ts';
import { Icon } from '../parts/icon.tsx';
import { Card, Hint } from '../parts/layout.tsx';
import { t } from '../texts/texts.ts';

/** A short run keeps narrow columns, with room to grow. */
const MIN_COLUMNS = 24;
/** Beyond this, a column is too thin for gaps or for a shaded cursor. */
const CROWDED = 150;
const HEIGHT = 168;
/** The lanes, in pixels from the top. */
const CHECKS = { top: 10, bottom: 46 };
const LINES = { axis: 100, up: 40, down: 24 };
const [ANCHORS, DRIFT] = [138, 157];
/** A dot's radius. */
const DOT = 4;

/** One path per series, so that the drawing has as few elements at 1,000 iterations as at 10. */
function pathsOf(moments: Moment[]) {
  const most = moments.reduce((top, { added, removed }) => Math.max(top, added, removed), 1);
  // By the root, or one lockfile would flatten the rest of the night.
  const scale = (lines: number, room: number) => (lines && Math.max(1.5, room * Math.sqrt(lines / most))).toFixed(1);
  const gap = moments.length > CROWDED ? 0 : 0.18;
  const bar = (x: number, height: string) => `M${x + gap} ${LINES.axis}h${1 - 2 * gap}v${height}H${x + gap}z`;
  const trace = (draw: (moment: Moment, x: number) => string | false) =>
    moments.map((moment, x) => draw(moment, x) || '').join('');
  const level = ({ passing, checks }: Moment) =>
    CHECKS.bottom - (CHECKS.bottom - CHECKS.top) * (checks && passing / checks);
  const steps = trace((moment, x) => `${x ? 'V' : 'M0 '}${level(moment).toFixed(1)}H${x + 1}`);
  return {
    'checks-area': `${steps}V${CHECKS.bottom}H0z`,
    checks: steps,
    added: trace(({ added }, x) => bar(x, `-${scale(added, LINES.up)}`)),
    removed: trace(({ removed }, x) => bar(x, scale(removed, LINES.down))),
    'dot anchor': trace(({ anchor }, x) => anchor && `M${x + 0.5} ${ANCHORS}v0.01`),
    'dot warning': trace(({ drift }, x) => drift === 'warning' && `M${x + 0.5} ${DRIFT}v0.01`),
    'dot finding': trace(({ drift }, x) => drift === 'finding' && `M${x + 0.5} ${DRIFT}v0.01`),
  };
}

interface Props {
  moments: Moment[];
  number: number;
  /** A drag or a held key passes many iterations, which Back should not go through again. */
  pick(number: number, isDragged: boolean): void;
}

export function Timeline({ moments, number, pick }: Props) {
  const { title, none, lanes, summary } = t.run.timeline;
  const at = moments.findIndex((moment) => moment.number === number);
  const moment = moments[at];
  if (!moment) {
    return (
      <Card title={title}>
        <Hint text={none} />
      </Card>
    );
  }
  const columns = Math.max(MIN_COLUMNS, moments.length);
  const move = (index: number, isDragged = false) => {
    const next = moments[Math.max(0, Math.min(moments.length - 1, index))]?.number ?? number;
    if (!isDragged || next !== number) pick(next, isDragged);
  };
  const point = ({ currentTarget, clientX, buttons, type }: TargetedPointerEvent<HTMLElement>) => {
    const { left, width } = currentTarget.getBoundingClientRect();
    if (buttons !== 1) return;
    const x = ((clientX - left) / width) * columns;
    // In a long run a drift's dot is wider than its iteration.
    const distance = (index: number) => Math.abs(index + 0.5 - x);
    const dots = moments.flatMap(({ drift }, index) => (drift && distance(index) * width < DOT * columns ? index : []));
    move(dots.sort((a, b) => distance(a) - distance(b))[0] ?? Math.floor(x), type === 'pointermove');
  };
  const keys: Record<string, number> = {
    ArrowLeft: at - 1,
    ArrowRight: at + 1,
    PageUp: at + 10,
    PageDown: at - 10,
    Home: 0,
    End: Infinity,
  };
  const stepper = (
    <div class="stepper">
      <button type="button" class="quiet" disabled={at === 0} onClick={() => move(at - 1)}>
        <Icon name="previous" label={t.run.previous} />
      </button>
      <button type="button" class="quiet" disabled={at === moments.length - 1} onClick={() => move(at + 1)}>
        <Icon name="next" label={t.run.following} />
      </button>
    </div>
  );
  return (
    <Card title={title} aside={stepper}>
      <div class="timeline">
        <div class="lanes" aria-hidden="true">
          {lanes.map((lane) => (
            <span key={lane}>{lane}</span>
          ))}
        </div>
        <div
          class="plot"
          role="slider"
          tabIndex={0}
          aria-label={t.run.iterations}
          aria-valuemin={1}
          aria-valuemax={moments.length}
          aria-valuenow={number}
          aria-valuetext={summary(moment)}
          onPointerDown={point}
          onPointerMove={point}
          onKeyDown={(event) => {
            const next = keys[event.key];
            if (next === undefined) return;
            event.preventDefault();
            move(next, event.repeat);
          }}
        >
          <svg viewBox={`0 0 ${columns} ${HEIGHT}`} height={HEIGHT} preserveAspectRatio="none" aria-hidden="true">
            <path class="cursor" d={`M${at} 0h1V${HEIGHT}h-1z`} />
            <path
              class="rule"
              d={[CHECKS.top, CHECKS.bottom, LINES.axis, ANCHORS, DRIFT].map((y) => `M0 ${y}H${columns}`).join('')}
            />
            {Object.entries(pathsOf(moments)).map(([series, path]) => (
              <path key={series} class={series} d={path} />
            ))}
            {columns > CROWDED && <path class="needle" d={`M${at + 0.5} 0V${HEIGHT}`} />}
          </svg>
          <div class="axis" aria-hidden="true">
            <span>1</span>
            <span>{columns}</span>
          </div>
        </div>
      </div>
      {/* Last, since its length changes and would move what follows it. */}
      <p class="muted">{summary(moment)}</p>
    </Card>
  );
}
