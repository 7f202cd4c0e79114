import type { JSX } from 'preact';
import { radPerDeg } from '../../../domain/geodesy.ts';
import type { Signal } from '../../../domain/records.ts';

const radius = 130;
const compass = ['N', 'E', 'S', 'W'];
const classes = [
  ['strong', '40 dB-Hz or more', 40],
  ['fair', '30 to 40', 30],
  ['weak', 'under 30', 1],
  ['lost', 'not tracked', Number.NEGATIVE_INFINITY],
] as const;

const classOf = ({ cn0DbHz }: Signal): string | undefined =>
  classes.find(([, , least]) => (cn0DbHz ?? 0) >= least)?.[0];
const describe = ({ satellite, cn0DbHz }: Signal): string =>
  `${satellite}: ${cn0DbHz ? `${cn0DbHz.toFixed(0)} dB-Hz` : 'not tracked'}`;

/** Each satellite by its strongest signal. */
function satellitesOf(signals: Signal[]): Signal[] {
  const weakestFirst = signals.toSorted((one, other) => (one.cn0DbHz ?? 0) - (other.cn0DbHz ?? 0));
  return [...new Map(weakestFirst.map((signal) => [signal.satellite, signal])).values()];
}

function place(azimuthDeg: number, elevationDeg: number): string {
  const reach = radius * (1 - elevationDeg / 90);
  return `translate(${reach * Math.sin(azimuthDeg * radPerDeg)} ${-reach * Math.cos(azimuthDeg * radPerDeg)})`;
}

function Dome({ satellites }: { satellites: Signal[] }): JSX.Element {
  return (
    <svg class="sky" viewBox="-155 -155 310 310" role="img" aria-label="Sky plot">
      {[1, 2, 3].map((ring) => (
        <circle key={ring} class="grid" r={(radius * ring) / 3} />
      ))}
      <path class="grid" d={`M${-radius} 0H${radius}M0 ${-radius}V${radius}`} />
      {compass.map((name, quarter) => (
        <text key={name} class="faint" transform={place(90 * quarter, -12)}>
          {name}
        </text>
      ))}
      {satellites.map((signal) => (
        <g
          key={signal.satellite}
          class={classOf(signal)}
          transform={place(signal.azimuthDeg ?? 0, signal.elevationDeg ?? 0)}
        >
          <title>{describe(signal)}</title>
          <circle r="10.5" />
          <text>{signal.satellite}</text>
        </g>
      ))}
    </svg>
  );
}

function Strengths({ satellites }: { satellites: Signal[] }): JSX.Element {
  return (
    <div class="strengths">
      {satellites
        .toSorted((one, other) => one.satellite.localeCompare(other.satellite))
        .map((signal) => (
          <span key={signal.satellite} class={classOf(signal)} title={describe(signal)}>
            <b>{signal.satellite}</b> {signal.cn0DbHz?.toFixed(0) ?? '–'}
          </span>
        ))}
    </div>
  );
}

export function SkyPlot({ title, signals }: { title: string; signals: Signal[] }): JSX.Element {
  const satellites = satellitesOf(signals);
  const placed = satellitesOf(
    signals.filter(({ azimuthDeg, elevationDeg }) => azimuthDeg !== null && (elevationDeg ?? -1) >= 0),
  );
  return (
    <section class="panel">
      <h3>{title}</h3>
      {placed.length > 0 ? <Dome satellites={placed} /> : <Strengths satellites={satellites} />}
      {placed.length === 0 && (
        <p class="note">{signals.length > 0 ? 'The feed gives no directions.' : 'No signal is tracked.'}</p>
      )}
      <p class="legend">
        {classes.map(([name, meaning]) => (
          <span key={name} class={name}>
            {meaning}
          </span>
        ))}
      </p>
    </section>
  );
}
