import type { JSX } from 'preact';
import { type LatLon, type Offset, offsetFrom } from '../../../domain/geodesy.ts';
import { quantity, roundStep } from '../format.ts';
import { useSize } from '../hooks.ts';

export type Track = (LatLon | null)[];

const heightPx = 290;
const marginPx = 24;
/** Keeps the noise of a fixed antenna from looking like a journey. */
const leastSpanM = 20;

/** Where the receiver said that it was, against where fixwatch believes that it was. North is up. */
export function TrackPlot({ reported, trusted }: { reported: Track; trusted: Track }): JSX.Element {
  const [ref, width] = useSize<HTMLDivElement>();
  const origin = [...trusted, ...reported].find((point) => point !== null) as LatLon;
  const offsets = (track: Track): Offset[] => track.flatMap((point) => (point ? offsetFrom(origin, point) : []));
  const lines = Object.entries({ reported: offsets(reported), trusted: offsets(trusted) }).filter(
    ([, line]) => line.length > 0,
  );
  const extent = (key: keyof Offset): [middleM: number, spanM: number] => {
    const values = lines.flatMap(([, line]) => line.map((offset) => offset[key]));
    const [least, most] = [Math.min(...values), Math.max(...values)];
    return [(least + most) / 2, Math.max(leastSpanM, most - least)];
  };
  const [[eastM, wideM], [northM, highM]] = [extent('eastM'), extent('northM')];
  const pxPerM = Math.min(Math.max(1, width - 2 * marginPx) / wideM, (heightPx - 3 * marginPx) / highM);
  const at = (offset: Offset): string =>
    `${(width / 2 + (offset.eastM - eastM) * pxPerM).toFixed(1)} ${((heightPx - marginPx) / 2 - (offset.northM - northM) * pxPerM).toFixed(1)}`;
  const barM = roundStep(50 / pxPerM);
  const last = trusted.findLast((point) => point !== null);
  return (
    <section class="panel">
      <h3>Reported against trusted track</h3>
      <div ref={ref}>
        <svg class="track" width={width} height={heightPx} role="img" aria-label="Reported and trusted track">
          {lines.map(([name, line]) => (
            <g key={name} class={name}>
              <path d={`M${line.map(at).join('L')}`} />
              <circle r={name === 'reported' ? 6 : 4} transform={`translate(${at(line[line.length - 1])})`} />
            </g>
          ))}
          <path class="scale" d={`M1 ${heightPx - 12}v5h${barM * pxPerM}v-5`} />
          <text x={barM * pxPerM + 8} y={heightPx - 6}>
            {quantity(barM, 'm')}, north up
          </text>
        </svg>
      </div>
      <p class="legend">
        <span class="reported">reported</span>
        <span class="trusted">
          trusted{last && `, last at ${last.latitudeDeg.toFixed(5)}, ${last.longitudeDeg.toFixed(5)}`}
        </span>
      </p>
    </section>
  );
}
