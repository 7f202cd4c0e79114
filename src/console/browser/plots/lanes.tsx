import type { ComponentChildren, JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Aspect } from '../../../domain/records.ts';
import { clamp } from '../../../domain/statistics.ts';
import { type Series, trustOrder } from '../../../sinks/history.ts';
import { measureOf } from '../../../sinks/measures.ts';
import { ratio } from '../format.ts';
import { aspectTitles, trustTitles, trustTones } from '../parts/trust.tsx';
import { Area, bars, Ticks } from './area.tsx';
import type { Stretch, TimeView } from './time-view.ts';

/** Ratios are drawn up to this, so that the threshold is always in the middle of a lane. */
const topRatio = 2;

const peakOf = (values: Series): number => Math.max(0, ...values.map((value) => value ?? 0));

interface LaneProps {
  title: string;
  hint?: string;
  kind: string;
  stretch: Stretch;
  /** Each path by its class. It is called again only for another stretch. */
  draw(): [name: string, path: string][];
  children?: ComponentChildren;
}

function Lane({ title, hint, kind, stretch, draw, children }: LaneProps): JSX.Element {
  const area = useMemo(
    () => (
      <Area stretch={stretch} label={title}>
        {draw().map(([name, path]) => (
          <path key={name} class={name} d={path} />
        ))}
      </Area>
    ),
    [stretch],
  );
  return (
    <div class={`lane ${kind}`}>
      <span class="lane-title" title={hint}>
        {title}
      </span>
      {area}
      <span class="reading">{children}</span>
    </div>
  );
}

function TrustLane({ aspect, title, view }: { aspect: Aspect; title: string; view: TimeView }): JSX.Element {
  const { stretch, row, cursorS } = view;
  const ranks = stretch.history[aspect];
  const rank = row === null ? null : ranks[row];
  const draw: LaneProps['draw'] = () =>
    trustOrder.map((trust, each) => [trustTones[trust], bars(stretch, (at) => Number(ranks[at] === each))]);
  return (
    <Lane title={title} kind="trust" stretch={stretch} draw={draw}>
      {cursorS !== null && (rank === null ? 'not checked' : trustTitles[trustOrder[rank]])}
    </Lane>
  );
}

function DetectorLane({ name, ratios, view }: { name: string; ratios: Series; view: TimeView }): JSX.Element {
  const { stretch, row, cursorS } = view;
  const [title, comparison] = measureOf(name);
  const heights = (crossed: boolean) => (at: number) => {
    const value = ratios[at];
    return value !== null && value >= 1 === crossed ? clamp(value / topRatio, 0.05, 1) : 0;
  };
  const draw: LaneProps['draw'] = () => [
    ['below', bars(stretch, heights(false))],
    ['alarm', bars(stretch, heights(true))],
    ['limit', 'M0 .5H1'],
  ];
  const peak = useMemo(() => peakOf(stretch.rows.map((at) => ratios[at])), [stretch]);
  const shown = cursorS === null ? peak : row === null ? null : ratios[row];
  return (
    <Lane title={title} hint={`${name}: ${comparison}`} kind="ratio" stretch={stretch} draw={draw}>
      <span class={(shown ?? 0) >= 1 ? 'alarm cause' : undefined}>
        {shown === null ? 'not judged' : `${cursorS === null ? 'peak ' : ''}${ratio(shown)}`}
      </span>
    </Lane>
  );
}

/** Trust in each aspect, and each detector against its threshold. */
export function Lanes({ view }: { view: TimeView }): JSX.Element {
  const { stretch } = view;
  const { history } = stretch;
  const detectors = useMemo(
    () => history.ratios.toSorted(([, one], [, other]) => Number(peakOf(other) >= 1) - Number(peakOf(one) >= 1)),
    [history],
  );
  const isSummary = (row: number): boolean => history.moments[row] !== 1;
  return (
    <figure class="lanes">
      <figcaption>
        <h3>Trust, and each detector against its threshold</h3>
        <p class="legend">
          {trustOrder.map((trust) => (
            <span key={trust} class={trustTones[trust]}>
              {trustTitles[trust]}
            </span>
          ))}
          {history.gaps.length > 0 && <span class="unchecked">not checked</span>}
        </p>
      </figcaption>
      {aspectTitles.map(([aspect, title]) => (
        <TrustLane key={aspect} aspect={aspect} title={title} view={view} />
      ))}
      {detectors.map(([name, ratios]) => (
        <DetectorLane key={name} name={name} ratios={ratios} view={view} />
      ))}
      {stretch.rows.some(isSummary) && (
        <Lane
          title="Shown as a summary"
          kind="summary"
          stretch={stretch}
          draw={() => [['below', bars(stretch, (row) => Number(isSummary(row)))]]}
        />
      )}
      <Ticks stretch={stretch} />
      <p class="note">
        The dashed line is the threshold, and a detector's lane is empty where it could not judge.
        {stretch.rows.some(isSummary) && ' A summary shows the worst value of the time that it stands for.'}
      </p>
    </figure>
  );
}
