import type { JSX } from 'preact';
import type { FrontEnd, Spectrum } from '../../../domain/records.ts';
import type { Plotted } from '../../views.ts';
import { multiples, roundStep, timeOn } from '../format.ts';

type Curve = [label: string, points: [frequencyMHz: number, levelDb: number][]];

const [widthPx, heightPx, leftPx, bottomPx] = [340, 190, 44, 20];

/** Less the gain, which falls under jamming and would hide it. */
function pointsOf({ spectrum, agcDb }: FrontEnd): Curve[1] {
  const { centreHz, spanHz, levelsQuarterDb: levels } = spectrum as Spectrum;
  return levels.map((level, bin) => [
    (centreHz + spanHz * (bin / levels.length - 0.5)) / 1e6,
    level / 4 - (agcDb ?? 0),
  ]);
}

function SpectrumPlot({ band, curves }: { band: string; curves: Curve[] }): JSX.Element {
  const extent = (axis: 0 | 1, margin: number): [number, number] => {
    const values = curves.flatMap(([, points]) => points.map((point) => point[axis]));
    return [Math.min(...values) - margin, Math.max(...values) + margin];
  };
  const [[fromMHz, toMHz], [leastDb, mostDb]] = [extent(0, 0.1), extent(1, 3)];
  const x = (frequencyMHz: number): number =>
    leftPx + ((widthPx - leftPx - 26) * (frequencyMHz - fromMHz)) / (toMHz - fromMHz);
  const y = (levelDb: number): number => 6 + ((heightPx - bottomPx - 6) * (mostDb - levelDb)) / (mostDb - leastDb);
  const classOf = (index: number): string => (index === curves.length - 1 ? 'first' : 'second');
  return (
    <section class="panel">
      <h3>Spectrum, {band}</h3>
      <svg class="spectrum" viewBox={`0 0 ${widthPx} ${heightPx}`} role="img" aria-label={`Spectrum, ${band}`}>
        {multiples(roundStep((mostDb - leastDb) / 5), leastDb, mostDb).map((levelDb) => (
          <g key={levelDb} transform={`translate(0 ${y(levelDb)})`}>
            <path class="grid" d={`M${leftPx} 0H${x(toMHz)}`} />
            <text x={leftPx - 4} y="4" text-anchor="end">
              {levelDb} dB
            </text>
          </g>
        ))}
        {multiples(Math.max(1, roundStep((toMHz - fromMHz) / 4)), fromMHz, toMHz).map((frequencyMHz) => (
          <text key={frequencyMHz} x={x(frequencyMHz)} y={heightPx - 4} text-anchor="middle">
            {frequencyMHz} MHz
          </text>
        ))}
        {curves.map(([label, points], index) => (
          <path
            key={label}
            class={`line ${classOf(index)}`}
            d={`M${points.map(([frequencyMHz, levelDb]) => `${x(frequencyMHz).toFixed(1)} ${y(levelDb).toFixed(1)}`).join('L')}`}
          />
        ))}
      </svg>
      <p class="legend">
        {curves.map(([label], index) => (
          <span key={label} class={classOf(index)}>
            {label}
          </span>
        ))}
      </p>
      <p class="note">Levels are less the receiver's gain, and are not calibrated.</p>
    </section>
  );
}

/** One plot for each band, with a curve for each moment. */
export function SpectrumPlots({ spectra, axis }: Pick<Plotted, 'spectra' | 'axis'>): JSX.Element[] {
  const bands = new Map<string, Curve[]>();
  for (const [title, { timeS, frontEnds }] of spectra) {
    for (const frontEnd of frontEnds) {
      const band = frontEnd.band.replace(/ spectrum$/, '');
      bands.set(band, [...(bands.get(band) ?? []), [`${title}, ${timeOn(axis, timeS)}`, pointsOf(frontEnd)]]);
    }
  }
  return [...bands].map(([band, curves]) => <SpectrumPlot key={band} band={band} curves={curves} />);
}
