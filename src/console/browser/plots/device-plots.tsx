import type { JSX } from 'preact';
import { distanceM } from '../../../domain/geodesy.ts';
import type { Signal } from '../../../domain/records.ts';
import type { HistoryView, Series } from '../../../sinks/history.ts';
import type { TimeAxis } from '../format.ts';
import { Lanes } from './lanes.tsx';
import { SkyPlot } from './sky-plot.tsx';
import { TimePlot, type TimePlotProps } from './time-plot.tsx';
import { type Track, TrackPlot } from './track-plot.tsx';

interface Props {
  history: HistoryView;
  axis: TimeAxis;
  skies: [title: string, signals: Signal[]][];
}

function trackOf(latitudes: Series, longitudes: Series): Track {
  return latitudes.map((latitudeDeg, row) =>
    latitudeDeg === null ? null : { latitudeDeg, longitudeDeg: longitudes[row] as number },
  );
}

/** The plots that the console and the report share. Those with nothing to show are left out. */
export function DevicePlots({ history, axis, skies }: Props): JSX.Element {
  const reported = trackOf(history.latitudeDeg, history.longitudeDeg);
  const trusted = trackOf(history.trustedLatitudeDeg, history.trustedLongitudeDeg);
  const apartM = reported.map((point, row) => {
    const believed = trusted[row];
    return point && believed && distanceM(point, believed);
  });
  const plots: Pick<TimePlotProps, 'title' | 'unit' | 'lines' | 'fromZero'>[] = [
    {
      title: 'C/N0',
      unit: 'dB-Hz',
      fromZero: true,
      lines: [
        ['mean', history.cn0DbHz],
        ['strongest', history.strongestCn0DbHz],
      ],
    },
    { title: 'Satellites', unit: '', fromZero: true, lines: [['tracked', history.satellites]] },
    { title: 'Distance from reported to trusted position', unit: 'm', fromZero: true, lines: [['distance', apartM]] },
    { title: 'Receiver clock bias', unit: 's', lines: [['bias', history.clockBiasS]] },
    { title: 'Receiver clock drift', unit: 's/s', lines: [['drift', history.clockDriftSps]] },
  ];
  return (
    <>
      <Lanes history={history} axis={axis} />
      <div class="panels">
        {plots
          .filter(({ lines }) => lines[0][1].some(Boolean))
          .map((plot) => (
            <TimePlot key={plot.title} {...plot} history={history} axis={axis} />
          ))}
      </div>
      <div class="panels">
        {skies.map(([title, signals]) => (
          <SkyPlot key={title} title={title} signals={signals} />
        ))}
        {reported.some(Boolean) && <TrackPlot reported={reported} trusted={trusted} />}
      </div>
    </>
  );
}
