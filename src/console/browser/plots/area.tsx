import type { ComponentChildren, JSX } from 'preact';
import { clamp } from '../../../domain/statistics.ts';
import { timeTicks } from '../format.ts';
import type { Stretch } from './time-view.ts';

/** A narrow screen hides every other one. */
const maxTicks = 8;

export const percent = (share: number): string => `${(100 * share).toFixed(3)}%`;

/** One rectangle for each run of rows with the same height, which is from 0 to 1. */
export function bars({ history, rows, share }: Stretch, heightOf: (row: number) => number): string {
  const x = (row: number): string => clamp(share(history.timeS[row] ?? history.endS), 0, 1).toFixed(4);
  const heights = rows.map((row) => Number(heightOf(row).toFixed(2)));
  let path = '';
  let from = rows[0];
  heights.forEach((height, index) => {
    if (heights[index + 1] === height) return;
    const next = rows[index] + 1;
    if (height > 0) path += `M${x(from)} 1V${(1 - height).toFixed(2)}H${x(next)}V1Z`;
    from = next;
  });
  return path;
}

/** Draws in a unit square that stretches with the page, so that paper needs no second drawing. Gaps lie on top. */
export function Area({
  stretch: { history, onsetS, fromS, toS, share },
  label,
  children,
}: {
  stretch: Stretch;
  label: string;
  children: ComponentChildren;
}): JSX.Element {
  return (
    <div class="area">
      <svg viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label={label}>
        {children}
        {onsetS !== null && <path class="onset" d={`M${share(onsetS)} 0V1`} />}
      </svg>
      {history.gaps
        .map(([startS, endS]) => [share(Math.max(startS, fromS)), share(Math.min(endS, toS))])
        .filter(([left, right]) => right > left)
        .map(([left, right]) => (
          <span key={left} class="gap" style={{ left: percent(left), width: percent(right - left) }}>
            {right - left > 0.2 && 'not checked'}
          </span>
        ))}
    </div>
  );
}

export function Ticks({ stretch: { axis, fromS, toS, share } }: { stretch: Stretch }): JSX.Element {
  const ticks = timeTicks(axis, fromS, toS, maxTicks);
  return (
    <div class={ticks.length > 4 ? 'ticks dense' : 'ticks'}>
      {ticks.map(([timeS, label]) => (
        <span key={timeS} style={{ left: percent(share(timeS)) }}>
          {label}
        </span>
      ))}
    </div>
  );
}
