import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Span } from '../../../domain/gaps.ts';
import { isDated } from '../../../domain/time.ts';
import type { SeriesView } from '../../../history/views.ts';
import type { HistoryView } from '../../../sinks/history.ts';
import type { DeviceView, Plotted, TimeAxis } from '../../views.ts';
import { slowRefreshMs, useLive } from '../live.ts';
import { queryOf } from '../place.ts';
import { DevicePlots } from './device-plots.tsx';

interface Props {
  device: string;
  from: string | null;
  to: string | null;
  /** The stored series count from 1970. */
  axis?: TimeAxis;
  onsetS?: number | null;
}

/** Of the last one, whose end is not given. */
const longestRowS = 60;

/** Each stored row is a summary that lasts until the next. One without trust marks a gap. */
function historyOf(series: SeriesView): HistoryView {
  const times = series.timeS as number[];
  const lastS = times.map(
    (timeS, row) => times[row + 1] ?? timeS + Math.min(timeS - (times[row - 1] ?? 0), longestRowS),
  );
  const gaps = times.flatMap((timeS, row): Span[] => (series.position[row] === null ? [[timeS, lastS[row]]] : []));
  return { ...series, lastS, moments: times.map(() => null), gaps, endS: lastS.at(-1) as number };
}

/** A device's plots from the stored history. */
export function PastPlots({ device, from, to, axis, onsetS = null }: Props): JSX.Element {
  const { value: series, problem } = useLive<SeriesView>(
    `api/history/series?${queryOf({ device, from, to, points: '1200' })}`,
    slowRefreshMs,
  );
  const timeToleranceS =
    useLive<DeviceView>(`api/device?${queryOf({ device })}`, slowRefreshMs).value?.timeToleranceS ?? null;
  const plotted = useMemo(
    (): Plotted | null =>
      series && {
        history: historyOf(series),
        axis: axis ?? { clock: isDated(1000 * (series.timeS[0] ?? 0)) ? 'arrival' : 'elapsed', offsets: [] },
        onsetS,
        timeToleranceS,
        timeBound: null,
        skies: [],
        spectra: [],
      },
    [series, timeToleranceS],
  );
  if (plotted === null) return <p class="empty">{problem ?? 'Loading…'}</p>;
  if (plotted.history.timeS.length === 0) return <p class="empty">No measurements are kept of this period.</p>;
  return <DevicePlots plotted={plotted} />;
}
