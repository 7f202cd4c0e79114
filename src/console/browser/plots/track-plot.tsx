import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import { type LatLon, type Offset, offsetFrom } from '../../../domain/geodesy.ts';
import type { HistoryView, Series } from '../../../sinks/history.ts';
import { coordinates, quantity, roundStep } from '../format.ts';
import type { Stretch, TimeView } from './time-view.ts';

type Pixel = [x: number, y: number];

const [widthPx, heightPx, marginPx] = [340, 290, 26];
/** Keeps the noise of a fixed antenna from looking like a journey. */
const leastSpanM = 20;
const maxCircles = 80;

function pointAt(latitudes: Series, longitudes: Series, row: number): LatLon | null {
  const latitudeDeg = latitudes[row] ?? null;
  return latitudeDeg === null ? null : { latitudeDeg, longitudeDeg: longitudes[row] as number };
}

export function reportedAt({ latitudeDeg, longitudeDeg }: HistoryView, row: number): LatLon | null {
  return pointAt(latitudeDeg, longitudeDeg, row);
}

export function trustedAt({ trustedLatitudeDeg, trustedLongitudeDeg }: HistoryView, row: number): LatLon | null {
  return pointAt(trustedLatitudeDeg, trustedLongitudeDeg, row);
}

interface Projection {
  pxPerM: number;
  at(point: LatLon): Pixel;
}

/** So that each point is in view, with as much of its radius as leaves the track a part of the plot. */
function fitted(points: [point: LatLon, radiusM: number][]): Projection {
  const origin = points[0][0];
  const offsets = points.map(([point, radiusM]) => ({ ...offsetFrom(origin, point), radiusM }));
  function extent(key: keyof Offset, mostRadiusM: number): [middleM: number, spanM: number] {
    const least = Math.min(...offsets.map((offset) => offset[key] - Math.min(offset.radiusM, mostRadiusM)));
    const most = Math.max(...offsets.map((offset) => offset[key] + Math.min(offset.radiusM, mostRadiusM)));
    return [(least + most) / 2, Math.max(leastSpanM, most - least)];
  }
  const mostRadiusM = Math.max(extent('eastM', 0)[1], extent('northM', 0)[1]) / 2;
  const [[middleEastM, wideM], [middleNorthM, highM]] = [extent('eastM', mostRadiusM), extent('northM', mostRadiusM)];
  const pxPerM = Math.min((widthPx - 2 * marginPx) / wideM, (heightPx - 3 * marginPx) / highM);
  return {
    pxPerM,
    at(point) {
      const { eastM, northM } = offsetFrom(origin, point);
      return [
        widthPx / 2 + (eastM - middleEastM) * pxPerM,
        (heightPx - marginPx) / 2 - (northM - middleNorthM) * pxPerM,
      ];
    },
  };
}

/** The steps that lead to the wanted rows. None crosses a gap. */
function pathOf(
  { rows, resumed }: Stretch,
  pixelAt: (row: number) => Pixel | null,
  wanted: (row: number) => boolean = () => true,
): string {
  const spell = (pixel: Pixel): string => pixel.map((px) => px.toFixed(1)).join(' ');
  let path = '';
  let before: Pixel | null = null;
  let drawing = false;
  for (const row of rows) {
    if (resumed.has(row)) [before, drawing] = [null, false];
    const pixel = pixelAt(row);
    if (pixel === null) continue;
    if (wanted(row)) path += `${drawing ? '' : `M${spell(before ?? pixel)}`}L${spell(pixel)}`;
    [before, drawing] = [pixel, wanted(row)];
  }
  return path;
}

function layOut(stretch: Stretch): (Projection & { drawing: JSX.Element }) | null {
  const { history, rows, onsetS, fromS, toS } = stretch;
  const isEstimated = (row: number): boolean => history.estimated[row] === 1;
  const radiusM = (row: number): number => history.uncertaintyM[row] ?? 0;
  const trustedRows = rows.filter((row) => trustedAt(history, row));
  const reportedRows = rows.filter((row) => reportedAt(history, row));
  if (trustedRows.length + reportedRows.length === 0) return null;
  const last = trustedRows.at(-1);
  const hasCircle = (row: number): boolean => isEstimated(row) || row === last;
  const { at, pxPerM } = fitted([
    ...trustedRows.map((row): [LatLon, number] => [
      trustedAt(history, row) as LatLon,
      hasCircle(row) ? radiusM(row) : 0,
    ]),
    ...reportedRows.map((row): [LatLon, number] => [reportedAt(history, row) as LatLon, 0]),
  ]);
  const pixelOf = (pick: typeof trustedAt) => (row: number) => {
    const point = pick(history, row);
    return point && at(point);
  };
  const [reported, trusted] = [pixelOf(reportedAt), pixelOf(trustedAt)];
  const moveTo = (row: number): string => `translate(${(trusted(row) ?? reported(row))?.join(' ')})`;
  const unsure = trustedRows.filter(hasCircle).reverse();
  const placed = trustedRows.length > 0 ? trustedRows : reportedRows;
  const onset =
    onsetS !== null && onsetS >= fromS && onsetS <= toS
      ? (placed.findLast((row) => (history.timeS[row] as number) <= onsetS) ?? placed[0])
      : undefined;
  const lastReported = reportedRows.at(-1);
  const barM = roundStep(50 / pxPerM);
  const drawing = (
    <>
      <g class="uncertainty">
        {unsure
          .filter((_, index) => index % Math.ceil(unsure.length / maxCircles) === 0)
          .map((row) => (
            <circle key={row} r={radiusM(row) * pxPerM} transform={moveTo(row)} />
          ))}
        {last !== undefined && <circle r={radiusM(last) * pxPerM} transform={moveTo(last)} />}
      </g>
      <path class="reported" d={pathOf(stretch, reported)} />
      <path class="trusted" d={pathOf(stretch, trusted, (row) => !isEstimated(row))} />
      <path class="estimated" d={pathOf(stretch, trusted, isEstimated)} />
      {lastReported !== undefined && (
        <circle class="reported end" r="5" transform={`translate(${reported(lastReported)?.join(' ')})`} />
      )}
      {last !== undefined && <circle class="trusted end" r="3.5" transform={moveTo(last)} />}
      <g class="start" transform={moveTo(placed[0])}>
        <path d="M-4-4h8v8h-8z" />
        <text y="17">start</text>
      </g>
      {onset !== undefined && (
        <g class="onset" transform={moveTo(onset)}>
          <path d="M0-6l6 6-6 6-6-6z" />
          <text y="-10">onset</text>
        </g>
      )}
      <path class="scale" d={`M1 ${heightPx - 12}v5h${barM * pxPerM}v-5`} />
      <text x={barM * pxPerM + 8} y={heightPx - 6}>
        {quantity(barM, 'm')}, north up
      </text>
    </>
  );
  return { at, pxPerM, drawing };
}

function LastTrusted({ history, rows }: Stretch): JSX.Element | null {
  const row = rows.findLast((each) => trustedAt(history, each));
  if (row === undefined) return null;
  const { latitudeDeg, longitudeDeg } = trustedAt(history, row) as LatLon;
  const uncertaintyM = history.uncertaintyM[row];
  const largestM = Math.max(...rows.map((each) => (history.estimated[each] === 1 && history.uncertaintyM[each]) || 0));
  return (
    <p class="note">
      Last {history.estimated[row] === 1 ? 'estimated' : 'trusted'} at {coordinates(latitudeDeg, longitudeDeg, 5)},{' '}
      {uncertaintyM === null ? 'with no known uncertainty' : `to within ${quantity(uncertaintyM, 'm')} (95%)`}.
      {largestM > (uncertaintyM ?? 0) && ` The estimated stretches may be up to ${quantity(largestM, 'm')} off.`}
    </p>
  );
}

/** Where the receiver said that it was, against where fixwatch believes that it was, over the stretch in view. */
export function TrackPlot({ view: { stretch, row } }: { view: TimeView }): JSX.Element {
  const layout = useMemo(() => layOut(stretch), [stretch]);
  const pointed = row === null ? [] : [reportedAt, trustedAt].flatMap((pick) => pick(stretch.history, row) ?? []);
  return (
    <section class="panel">
      <h3>Reported against trusted track</h3>
      <svg class="track" viewBox={`0 0 ${widthPx} ${heightPx}`} role="img" aria-label="Reported and trusted track">
        {layout?.drawing}
        {layout &&
          pointed.map((point, index) => (
            <circle key={index} class="pointed" r="8" transform={`translate(${layout.at(point).join(' ')})`} />
          ))}
      </svg>
      <p class="legend">
        <span class="reported">reported</span>
        <span class="trusted">trusted fix</span>
        <span class="estimated dashed">estimated without GNSS</span>
        <span class="uncertainty">uncertainty</span>
      </p>
      {layout ? <LastTrusted {...stretch} /> : <p class="note">No position in this stretch.</p>}
    </section>
  );
}
