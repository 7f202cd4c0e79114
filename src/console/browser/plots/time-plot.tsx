import type { JSX } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import uPlot from 'uplot';
import { type HistoryView, type Series, trustOrder } from '../../../sinks/history.ts';
import { number, scaleFor, type TimeAxis, timeOn, timeTicks } from '../format.ts';
import { colour, useDark, useSize } from '../hooks.ts';

export interface TimePlotProps {
  title: string;
  unit: string;
  lines: [label: string, values: Series][];
  /** Keeps a small change in a level or a count from filling the plot. */
  fromZero?: boolean;
  history: HistoryView;
  axis: TimeAxis;
}

const heightPx = 140;
const untrusted = trustOrder.indexOf('untrusted');

function shadeDistrust(plot: uPlot, { timeS, position, time, signal }: HistoryView): void {
  const { ctx, bbox } = plot;
  const x = (row: number): number =>
    Math.max(bbox.left, Math.min(bbox.left + bbox.width, plot.valToPos(timeS[row] as number, 'x', true)));
  ctx.beginPath();
  for (let row = 0; row < timeS.length - 1; row++) {
    if ([position, time, signal].some((ranks) => ranks[row] === untrusted))
      ctx.rect(x(row), bbox.top, x(row + 1) - x(row), bbox.height);
  }
  ctx.save();
  ctx.fillStyle = colour('alarm-wash');
  ctx.fill();
  ctx.restore();
}

function rangeOf(least: number, most: number, fromZero = false): uPlot.Range.MinMax {
  return fromZero ? [0, Math.max(1.1 * most, 1)] : uPlot.rangeNum(least, most, 0.1, true);
}

function optionsOf(current: () => TimePlotProps, width: number): uPlot.Options {
  const shared = {
    stroke: colour('faint'),
    font: '11px Inter, system-ui',
    grid: { stroke: colour('grid'), width: 1 },
    ticks: { show: false },
  };
  return {
    width,
    height: heightPx,
    padding: [8, 24, 0, 0],
    scales: { x: { time: false }, y: { range: (_, least, most) => rangeOf(least, most, current().fromZero) } },
    cursor: { y: false },
    hooks: { drawClear: [(plot) => shadeDistrust(plot, current().history)] },
    axes: [
      {
        ...shared,
        size: 24,
        splits: (_plot, _index, fromS, toS) => timeTicks(current().axis, fromS, toS, width / 90),
        values: (_, ticks) => ticks.map((timeS) => timeOn(current().axis, timeS)),
      },
      { ...shared, size: 56, space: 24 },
    ],
    series: [
      { label: 'at', value: (_, timeS) => (timeS === null ? '' : timeOn(current().axis, timeS)) },
      ...current().lines.map(
        ([label], index): uPlot.Series => ({
          label,
          stroke: colour(index === 0 ? 'accent' : 'second'),
          width: 1.5,
          points: { show: false },
          value: (_, value) => (value === null ? '' : number(value)),
        }),
      ),
    ],
  };
}

/** Values over time, shaded where the device was not trusted. */
export function TimePlot(props: TimePlotProps): JSX.Element {
  const [ref, width] = useSize<HTMLDivElement>();
  const plot = useRef<uPlot | null>(null);
  const latest = useRef(props);
  latest.current = props;
  const isDark = useDark();
  const largest = Math.max(...props.lines.flatMap(([, values]) => values.map((value) => Math.abs(value ?? 0))));
  const [factor, unit] = scaleFor(largest, props.unit);

  useEffect(() => {
    if (width > 0)
      plot.current = new uPlot(
        optionsOf(() => latest.current, width),
        [],
        ref.current as HTMLElement,
      );
    return () => plot.current?.destroy();
  }, [width, isDark]);
  useEffect(() => {
    const lines = props.lines.map(([, values]) => values.map((value) => value && value / factor));
    plot.current?.setData([props.history.timeS as number[], ...lines]);
  }, [width, isDark, props.history]);

  return (
    <section class="panel">
      <h3>
        {props.title} <span class="faint">{unit}</span>
      </h3>
      <div ref={ref} class="time-plot" />
    </section>
  );
}
