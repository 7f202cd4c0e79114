import type { JSX } from 'preact';
import { type HistoryView, type Series, trustOrder } from '../../../sinks/history.ts';
import { number, type TimeAxis, timeOn, timeTicks } from '../format.ts';
import { useSize } from '../hooks.ts';
import { aspectTitles, trustTitles, trustTones } from '../parts/trust.tsx';

/** Ratios are drawn up to this, so that the threshold is always in the middle of a lane. */
const topRatio = 2;

const peakOf = (values: Series): number => Math.max(...values.map((value) => value ?? 0));

/** One rectangle for each run of rows with the same height. `edges` has one more entry than there are rows. */
function bars(edges: number[], heights: Series): string {
  let path = '';
  let from = 0;
  heights.forEach((height, row) => {
    if (heights[row + 1] === height) return;
    if (height) path += `M${edges[from]} 1V${1 - height}H${edges[row + 1]}V1Z`;
    from = row + 1;
  });
  return path;
}

function Lane({ title, kind, children }: { title: string; kind: string; children: JSX.Element[] }): JSX.Element {
  return (
    <>
      <span class="lane-title">{title}</span>
      <svg class={`lane ${kind}`} viewBox="0 0 1 1" preserveAspectRatio="none" role="img" aria-label={title}>
        {children}
      </svg>
    </>
  );
}

function DetectorLane({ name, ratios, edges }: { name: string; ratios: Series; edges: number[] }): JSX.Element {
  const heights = (wanted: (ratio: number) => boolean): Series =>
    ratios.map((ratio) => (ratio !== null && wanted(ratio) ? Math.max(0.04, Math.min(1, ratio / topRatio)) : null));
  const peak = peakOf(ratios);
  return (
    <>
      <Lane title={name} kind="ratio">
        <path
          class="below"
          d={bars(
            edges,
            heights((ratio) => ratio < 1),
          )}
        />
        <path
          class="alarm"
          d={bars(
            edges,
            heights((ratio) => ratio >= 1),
          )}
        />
        <path class="threshold" d="M0 .5H1" />
      </Lane>
      <span class={peak >= 1 ? 'lane-peak alarm' : 'lane-peak'}>
        {peak > 999 ? '>999' : number(Math.floor(100 * peak) / 100)}×
      </span>
    </>
  );
}

/** Trust in each aspect, and each detector against its threshold, on one time axis. */
export function Lanes({ history, axis }: { history: HistoryView; axis: TimeAxis }): JSX.Element {
  const [ticksRef, width] = useSize<HTMLDivElement>();
  const times = history.timeS as number[];
  const fromS = times[0];
  const lastS = times[times.length - 1];
  const toS = lastS + Math.max((lastS - fromS) / times.length, 0.1);
  const share = (timeS: number): number => (timeS - fromS) / (toS - fromS);
  const edges = [...times, toS].map((timeS) => Number(share(timeS).toFixed(4)));
  const detectors = history.ratios.toSorted(
    ([, one], [, other]) => Number(peakOf(other) >= 1) - Number(peakOf(one) >= 1),
  );
  return (
    <section class="panel">
      <header>
        <h3>Trust, and each detector against its threshold</h3>
        <p class="legend">
          {trustOrder.map((trust) => (
            <span key={trust} class={trustTones[trust]}>
              {trustTitles[trust]}
            </span>
          ))}
        </p>
      </header>
      <div class="lanes">
        {aspectTitles.map(([aspect, title]) => (
          <div key={aspect} class="lane-row">
            <Lane title={title} kind="trust">
              {trustOrder.map((trust, rank) => (
                <path
                  key={trust}
                  class={trustTones[trust]}
                  d={bars(
                    edges,
                    history[aspect].map((value) => Number(value === rank)),
                  )}
                />
              ))}
            </Lane>
          </div>
        ))}
        {detectors.map(([name, ratios]) => (
          <div key={name} class="lane-row detector">
            <DetectorLane name={name} ratios={ratios} edges={edges} />
          </div>
        ))}
        <div class="lane-row">
          <span class="lane-title faint">{axis.label}</span>
          <div class="ticks" ref={ticksRef}>
            {timeTicks(axis, fromS, toS, width / 90).map((timeS) => (
              <span key={timeS} style={{ left: `${100 * share(timeS)}%` }}>
                {timeOn(axis, timeS)}
              </span>
            ))}
          </div>
          <span class="lane-peak">peak</span>
        </div>
      </div>
      <p class="note">The dashed line is the threshold. A gap means that the detector could not judge.</p>
    </section>
  );
}
