import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type Series, trustOrder } from '../../../sinks/history.ts';
import { multiples, quantity, roundStep } from '../format.ts';
import { Area, bars, percent, Ticks } from './area.tsx';
import type { Stretch, TimeView } from './time-view.ts';

export interface Plot {
  title: string;
  unit: string;
  lines: [label: string, values: Series][];
  /** Keeps a small change in a level or a count from filling the plot: the axis runs from 0 to at least this. */
  leastTop?: number;
  limit?: [label: string, value: number];
}

interface Scale {
  /** From 0 at the top to 1 at the bottom. */
  y(value: number): number;
  ticks: [value: number, label: string][];
}

const untrusted = trustOrder.indexOf('untrusted');
const lineClasses = ['first', 'second'];
/** Past this, a limit would lie on the axis. */
const mostOverLimit = 30;

function scaleOf({ unit, leastTop, limit }: Plot, values: number[]): Scale {
  const most = Math.max(leastTop ?? Number.NEGATIVE_INFINITY, limit?.[1] ?? Number.NEGATIVE_INFINITY, ...values);
  if (limit && most > mostOverLimit * limit[1]) {
    const [bottom, top] = [Math.log10(limit[1]) - 2, Math.log10(most) + 0.3];
    const powers = multiples(Math.ceil((top - bottom) / 4), bottom, top);
    return {
      y: (value) => Math.min(1, (top - Math.log10(value)) / (top - bottom)),
      ticks: powers.map((power) => [10 ** power, quantity(10 ** power, unit)]),
    };
  }
  const least = leastTop === undefined ? Math.min(...values) : 0;
  // Labels have three digits, and must differ.
  const margin = Math.max(0.1 * (most - least), 0.02 * Math.abs(most)) || 1e-9;
  const [bottom, top] = [leastTop === undefined ? least - margin : 0, most + margin];
  return {
    y: (value) => (top - value) / (top - bottom),
    ticks: multiples(roundStep((top - bottom) / 4), bottom, top).map((value) => [
      value,
      value === 0 ? '0' : quantity(value, unit === 'dB-Hz' ? '' : unit),
    ]),
  };
}

/** No line crosses a gap or a missing value. A lone value is a dot. */
function lineOf({ history, rows, resumed, share }: Stretch, values: Series, { y }: Scale): string {
  const last = rows.at(-1) as number;
  return [...rows, ...(last + 1 < values.length ? [last + 1] : [])]
    .map((row, index) => {
      const value = values[row];
      if (value === null) return '';
      const point = `${share(history.timeS[row] as number).toFixed(4)} ${y(value).toFixed(3)}`;
      return index === 0 || values[row - 1] === null || resumed.has(row) ? `M${point}h0` : `L${point}`;
    })
    .join('');
}

function Drawing({ plot, stretch }: { plot: Plot; stretch: Stretch }): JSX.Element {
  const { position, time, signal } = stretch.history;
  const values = plot.lines.flatMap(([, series]) => stretch.rows.flatMap((row) => series[row] ?? []));
  const scale = scaleOf(plot, values.length > 0 ? values : [0]);
  const isDistrusted = (row: number): boolean => [position, time, signal].some((ranks) => ranks[row] === untrusted);
  return (
    <>
      <div class="levels">
        {scale.ticks.map(([value, label]) => (
          <span key={value} style={{ top: percent(scale.y(value)) }}>
            {label}
          </span>
        ))}
      </div>
      <Area stretch={stretch} label={plot.title}>
        <path class="distrust" d={bars(stretch, (row) => Number(isDistrusted(row)))} />
        <path class="grid" d={scale.ticks.map(([value]) => `M0 ${scale.y(value)}H1`).join('')} />
        {plot.limit && <path class="limit" d={`M0 ${scale.y(plot.limit[1])}H1`} />}
        {plot.lines
          .map(([label, series], index) => (
            <path key={label} class={`line ${lineClasses[index]}`} d={lineOf(stretch, series, scale)} />
          ))
          .reverse()}
      </Area>
      <Ticks stretch={stretch} />
    </>
  );
}

/** Values over time, shaded where the device was not trusted. */
export function TimePlot({
  plot,
  view: { stretch, row, cursorS },
  children,
}: {
  plot: Plot;
  view: TimeView;
  children?: ComponentChildren;
}): JSX.Element {
  const drawing = useMemo(() => <Drawing plot={plot} stretch={stretch} />, [stretch]);
  const reading = (series: Series): string =>
    row === null || series[row] === null ? 'none' : quantity(series[row], plot.unit);
  return (
    <figure class="time-plot">
      <figcaption>
        <h3>
          {plot.title} {plot.unit === 'dB-Hz' && <span class="faint">{plot.unit}</span>}
        </h3>
        <p class="legend">
          {plot.lines.map(([label, series], index) => (
            <span key={label} class={lineClasses[index]}>
              {label} {(cursorS !== null || series.every((value) => value === null)) && <b>{reading(series)}</b>}
            </span>
          ))}
          {plot.limit && (
            <span class="alarm dashed">
              {plot.limit[0]} {quantity(plot.limit[1], plot.unit)}
            </span>
          )}
        </p>
      </figcaption>
      {drawing}
      {children}
    </figure>
  );
}
