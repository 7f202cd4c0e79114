import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { spellSpan } from '../../../detectors/wording.ts';
import { spellInstant } from '../../../domain/event-time.ts';
import { distanceM } from '../../../domain/geodesy.ts';
import type { HistoryView } from '../../../sinks/history.ts';
import type { Plotted } from '../../views.ts';
import { counted } from '../../wording.ts';
import { instantOn, timeOn } from '../format.ts';
import { percent } from './area.tsx';
import { ChartBar } from './chart-bar.tsx';
import { Lanes } from './lanes.tsx';
import { SkyPlot } from './sky-plot.tsx';
import { SpectrumPlots } from './spectrum-plot.tsx';
import { type Plot, TimePlot } from './time-plot.tsx';
import { type TimeView, useTimeView } from './time-view.ts';
import { reportedAt, TrackPlot, trustedAt } from './track-plot.tsx';

const maxNamedGaps = 5;

/** Lines with nothing to show are left out, and so are plots without their first line. */
function plotsOf(history: HistoryView): Plot[] {
  const apartM = history.timeS.map((_, row) => {
    const [reported, trusted] = [reportedAt(history, row), trustedAt(history, row)];
    return reported && trusted && distanceM(reported, trusted);
  });
  const plots: Plot[] = [
    {
      title: 'Reported position against the trusted one',
      unit: 'm',
      leastTop: 5,
      lines: [
        ['distance', apartM],
        ['uncertainty of the trusted one', history.uncertaintyM],
      ],
    },
    {
      title: 'C/N0',
      unit: 'dB-Hz',
      leastTop: 45,
      lines: [
        ['mean', history.cn0DbHz],
        ['strongest', history.strongestCn0DbHz],
      ],
    },
    { title: 'Satellites', unit: '', leastTop: 4, lines: [['tracked', history.satellites]] },
    {
      title: "Offset of the receiver's oscillator, which it corrects: not a time error",
      unit: 's',
      lines: [['clock bias', history.clockBiasS]],
    },
    { title: "Rate of the receiver's oscillator", unit: 's/s', lines: [['clock drift', history.clockDriftSps]] },
  ];
  return plots
    .filter(({ lines }) => lines[0][1].some(Boolean))
    .map((plot) => ({ ...plot, lines: plot.lines.filter(([, values]) => values.some(Boolean)) }));
}

function TimeError({ plotted, view }: { plotted: Plotted; view: TimeView }): JSX.Element | null {
  const { history, timeToleranceS, timeBound } = plotted;
  const lines: Plot['lines'] = [
    ['error', history.timeErrorS],
    ['protection level', history.protectionS],
  ];
  const measured = lines.some(([, values]) => values.some((value) => value !== null));
  if (!measured && timeBound === null) return null;
  const bound = timeBound && <p class="bound">{`${timeBound[0].toUpperCase()}${timeBound.slice(1)}.`}</p>;
  if (!measured)
    return (
      <figure>
        <h3>Time error</h3>
        <p class="bound">It cannot be measured on this feed until a check sees the time move.</p>
        {bound}
      </figure>
    );
  const limit: Plot['limit'] = timeToleranceS === null ? undefined : ['tolerance', timeToleranceS];
  return (
    <TimePlot plot={{ title: 'Time error', unit: 's', leastTop: 1e-9, lines, limit }} view={view}>
      {bound}
    </TimePlot>
  );
}

function Gaps({ history: { gaps }, axis }: Plotted): JSX.Element {
  const longest = gaps.toSorted((one, other) => other[1] - other[0] - (one[1] - one[0])).slice(0, maxNamedGaps);
  const named = gaps
    .filter((gap) => longest.includes(gap))
    .map(([fromS, toS]) => `${spellSpan(toS - fromS)} from ${spellInstant(instantOn(axis, fromS))}`);
  return (
    <p class="gaps">
      <b>Not checked</b>, for want of data: {named.join(', ')}
      {gaps.length > named.length && `, and ${counted(gaps.length - named.length, 'shorter gap')}`}.
    </p>
  );
}

/** The plots that the console and the report share, under one zoom and one cursor. */
export function DevicePlots({ plotted }: { plotted: Plotted }): JSX.Element {
  const { history, axis, onsetS, skies, spectra } = plotted;
  const view = useTimeView(history, axis, onsetS);
  const { stretch, cursorS, selection } = view;
  const plots = useMemo(() => plotsOf(history), [history]);
  const [left, right] = (selection ?? [stretch.fromS, stretch.fromS]).map(stretch.share);
  const marks = {
    '--cursor': cursorS === null ? '-9px' : percent(stretch.share(cursorS)),
    '--selected-from': percent(left),
    '--selected': percent(right - left),
  };
  return (
    <>
      <section class="panel chart" aria-label="Plots over time" style={marks} {...view.handlers}>
        <ChartBar view={view} />
        <p class="note hint">
          Point at a plot to read all of them. Drag across one to zoom all, and double-click to go back. With a button
          in focus, ← and → move the cursor, and + and − zoom.
        </p>
        {history.gaps.length > 0 && <Gaps {...plotted} />}
        <TimeError plotted={plotted} view={view} />
        <Lanes view={view} />
        {plots.map((plot) => (
          <TimePlot key={plot.title} plot={plot} view={view} />
        ))}
        {onsetS !== null && (
          <p class="note">
            Red shading is where it was not trusted. The dotted line is the onset, {timeOn(axis, onsetS)}.
          </p>
        )}
      </section>
      <div class="panels">
        {history.latitudeDeg.some((value) => value !== null) && <TrackPlot view={view} />}
        {skies.map(([title, { timeS, signals }]) => (
          <SkyPlot key={title} title={`${title}, ${timeOn(axis, timeS)}`} signals={signals} />
        ))}
        <SpectrumPlots spectra={spectra} axis={axis} />
      </div>
    </>
  );
}
