import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { spellSpan } from '../../../detectors/wording.ts';
import { calendarOf, spellInstant } from '../../../domain/event-time.ts';
import { wrapDeg } from '../../../domain/geodesy.ts';
import { clamp } from '../../../domain/statistics.ts';
import { isDated } from '../../../domain/time.ts';
import type { Cell, CellState, InterferenceView } from '../../../history/views.ts';
import type { MapSettings } from '../../views.ts';
import { counted } from '../../wording.ts';
import { coordinates, utcInstant } from '../format.ts';
import { colour } from '../hooks.ts';
import { slowRefreshMs, useLive } from '../live.ts';
import { type Layer, MapView } from '../map/map-view.tsx';
import { onScreen, type Point, project, type Viewport } from '../map/projection.ts';
import { Filters, fieldsOf } from '../parts/filters.tsx';
import { placeFor, queryOf } from '../place.ts';

/** Trouble is drawn last, on top. */
const states: Record<CellState, [tone: string, title: string]> = {
  inconclusive: ['unknown', 'observed, but not judged'],
  clean: ['good', 'observed and clean'],
  jamming: ['warning', 'jamming'],
  spoofing: ['alarm', 'spoofing or meaconing'],
};
const cellSizesDeg = ['0.01', '0.1', '1'];
/** A smaller cell could be neither seen nor tapped. */
const leastCellPx = 12;
const maxListed = 50;
const aroundDeg = 0.1;

const isAttacked = ({ state }: Cell): boolean => state === 'spoofing' || state === 'jamming';

function cornersOf({ southDeg, westDeg }: Cell, cellDeg: number): [Point, Point] {
  return [project(southDeg + cellDeg, westDeg), project(southDeg, westDeg + cellDeg)];
}

function boxOf(view: Viewport, corners: [Point, Point]): [x: number, y: number, width: number, height: number] {
  const [[left, top], [right, bottom]] = corners.map((corner) => onScreen(view, corner));
  const [width, height] = [Math.max(leastCellPx, right - left), Math.max(leastCellPx, bottom - top)];
  return [(left + right - width) / 2, (top + bottom - height) / 2, width, height];
}

function describe(cell: Cell): string {
  const times = (['spoofing', 'jamming', 'clean', 'inconclusive'] as const)
    .filter((state) => cell[`${state}S`] > 0)
    .map((state) => `${states[state][1]}: ${spellSpan(cell[`${state}S`])}`);
  return `${times.join('; ')}; ${counted(cell.devices, 'device')}`;
}

/** An alert is placed where its lines were raised, which for a vehicle may be some way from the cell. */
function historyOf({ westDeg, southDeg, firstAttackMs, lastAttackMs }: Cell, cellDeg: number): string {
  const [beforeDeg, afterDeg] = [-aroundDeg, cellDeg + aroundDeg];
  const bbox = [westDeg + beforeDeg, southDeg + beforeDeg, westDeg + afterDeg, southDeg + afterDeg].map(
    (angleDeg, index) => (index % 2 === 0 ? wrapDeg(angleDeg) : clamp(angleDeg, -90, 90)).toFixed(2),
  );
  const spell = (atMs: number | null, byMs: number): string | null =>
    isDated(atMs) ? (calendarOf(utcInstant(atMs + byMs))?.join(' ') ?? null) : null;
  return placeFor('history', { bbox: bbox.join(), from: spell(firstAttackMs, 0), to: spell(lastAttackMs, 1000) });
}

function layerOf({ cells, cellDeg }: InterferenceView): Layer {
  const order = Object.keys(states);
  const placed = cells
    .toSorted((one, other) => order.indexOf(one.state) - order.indexOf(other.state))
    .map((cell) => ({ cell, corners: cornersOf(cell, cellDeg) }));
  return {
    extent: placed.flatMap(({ corners }) => corners),
    draw(context, view) {
      const colours = Object.fromEntries(Object.entries(states).map(([state, [tone]]) => [state, colour(tone)]));
      for (const { cell, corners } of placed) {
        context.globalAlpha = isAttacked(cell) ? 0.85 : 0.5;
        context.fillStyle = colours[cell.state];
        context.fillRect(...boxOf(view, corners));
      }
    },
    targetAt(view, [x, y]) {
      const found = placed.findLast(({ corners }) => {
        const [left, top, width, height] = boxOf(view, corners);
        return x >= left && x <= left + width && y >= top && y <= top + height;
      });
      return found && { title: describe(found.cell), href: historyOf(found.cell, cellDeg) };
    },
  };
}

/** Where there has been jamming or spoofing, where there was none, and where nobody looked. */
export function InterferencePage({ place, settings }: { place: URLSearchParams; settings: MapSettings }): JSX.Element {
  const filters = fieldsOf(place, ['from', 'to', 'cell']);
  const { value, problem } = useLive<InterferenceView>(`api/interference?${queryOf(filters)}`, slowRefreshMs);
  const { cells = [], cellDeg = 0 } = value ?? {};
  const layer = useMemo(() => layerOf({ cells, cellDeg }), [value]);
  const attacked = cells.filter(isAttacked).sort((one, other) => (other.lastAttackMs ?? 0) - (one.lastAttackMs ?? 0));
  const file = (format: string): string => `api/interference?${queryOf({ ...filters, format })}`;
  return (
    <div class="stack interference">
      <header class="title">
        <h1>Where interference has been</h1>
        <p>
          Export: <a href={file('geojson')}>GeoJSON</a>, <a href={file('kml')}>KML</a>
        </p>
      </header>
      <Filters page="interference" place={place}>
        <label>
          Cell size
          <select name="cell">
            {cellSizesDeg.map((size) => (
              <option key={size} value={size} selected={size === filters.cell}>
                {size}°, about {Math.round(111 * Number(size))} km
              </option>
            ))}
          </select>
        </label>
      </Filters>
      {problem !== null && <p class="banner warning">{problem}</p>}
      <p class="legend">
        {Object.values(states)
          .reverse()
          .map(([tone, title]) => (
            <span key={tone} class={tone}>
              {title}
            </span>
          ))}
        <span class="never">never observed, so not known to be clean</span>
      </p>
      <MapView
        label="Map of past interference"
        layer={layer}
        settings={settings}
        note="Choose a cell for the alerts around it"
      />
      {value !== null && (
        <section class="panel long">
          <h3>
            {cells.length === 0
              ? 'No place was observed in this period'
              : `Interference in ${attacked.length.toLocaleString('en')} of ${counted(cells.length, 'observed cell')}`}
          </h3>
          <ol class="case-list">
            {attacked.slice(0, maxListed).map((cell) => (
              <li key={`${cell.southDeg} ${cell.westDeg}`} class={states[cell.state][0]}>
                <a href={historyOf(cell, cellDeg)}>
                  <span class="cause">{cell.state === 'spoofing' ? 'Spoofing' : 'Jamming'}</span> around{' '}
                  {coordinates(cell.southDeg + cellDeg / 2, cell.westDeg + cellDeg / 2, 3)}
                </a>
                <p class="note">
                  {isDated(cell.lastAttackMs) && `Last at ${spellInstant(utcInstant(cell.lastAttackMs))} · `}
                  {describe(cell)}
                </p>
              </li>
            ))}
          </ol>
          {attacked.length > maxListed && <p class="note">The latest {maxListed}; the exports have them all.</p>}
        </section>
      )}
    </div>
  );
}
