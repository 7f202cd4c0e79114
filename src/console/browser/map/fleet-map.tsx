import type { JSX } from 'preact';
import { useMemo } from 'preact/hooks';
import type { Area } from '../../../domain/records.ts';
import { devicePlace } from '../../../sinks/links.ts';
import type { DeviceRow, MapSettings } from '../../views.ts';
import type { Tone } from '../../wording.ts';
import { colour } from '../hooks.ts';
import { conditionOf } from '../parts/device-list.tsx';
import { writeLabel } from './ground.ts';
import { type Layer, MapView } from './map-view.tsx';
import { degPerMetre, onScreen, type Point, project, type Viewport } from './projection.ts';

interface Marker {
  name: string;
  point: Point;
  tone: Tone;
}

type Circle = [centre: Point, radiusDeg: number];

const reachPx = 14;
const maxLabels = 40;
const labelHeightPx = 14;
const labelGapPx = 10;
const edgePx = 4;
/** Trouble is drawn last, on top. */
const radiiPx: [Tone, number][] = [
  ['good', 3],
  ['unknown', 3.5],
  ['warning', 4.5],
  ['alarm', 5.5],
];

/** Each goes where it lies wholly on the map, covers no other, and if it can no marker. */
function drawLabels(context: CanvasRenderingContext2D, { width, height }: Viewport, placed: Marker[]): void {
  const named: Point[] = [];
  // The buttons, and the scale and the note.
  const taken: [left: number, right: number, y: number][] = [
    [width - 150, width, 14],
    [width - 150, width, 34],
    [0, width, height - 14],
  ];
  for (const { name, point, tone } of placed.slice(0, maxLabels)) {
    if (tone === 'good' && placed.length > maxLabels) continue;
    const label = name.length > 24 ? `${name.slice(0, 23)}…` : name;
    const widthPx = context.measureText(label).width;
    const [x, y] = point;
    // One label serves all the markers that lie on top of each other.
    if (named.some((other) => Math.hypot(other[0] - x, other[1] - y) < labelGapPx)) continue;
    const overlaps = ([leftPx, middlePx]: Point, [left, right, top]: (typeof taken)[number]): boolean =>
      Math.abs(top - middlePx) < labelHeightPx && leftPx <= right && leftPx + widthPx >= left;
    const spots: Point[] = [
      [x + labelGapPx, y],
      [x - labelGapPx - widthPx, y],
      [x - widthPx / 2, y - labelHeightPx],
      [x - widthPx / 2, y + labelHeightPx],
    ];
    const free = spots.filter(
      (spot) =>
        spot[0] >= edgePx &&
        spot[0] + widthPx <= width - edgePx &&
        spot[1] >= labelHeightPx &&
        spot[1] <= height - labelHeightPx &&
        !taken.some((box) => overlaps(spot, box)),
    );
    const spot = free.find((each) => !placed.some(({ point: at }) => overlaps(each, [at[0], at[0], at[1]]))) ?? free[0];
    if (spot === undefined) continue;
    named.push(point);
    taken.push([spot[0], spot[0] + widthPx, spot[1]]);
    writeLabel(context, label, spot[0], spot[1] + 4, 'ink');
  }
}

function drawFleet(context: CanvasRenderingContext2D, view: Viewport, markers: Marker[], circles: Circle[]): void {
  function disc(centre: Point, radiusPx: number): void {
    context.beginPath();
    context.arc(...centre, radiusPx, 0, 2 * Math.PI);
    context.fill();
  }
  context.fillStyle = colour('alarm-wash');
  context.strokeStyle = colour('alarm');
  for (const [centre, radiusDeg] of circles) {
    disc(onScreen(view, centre), reachPx + radiusDeg * view.pxPerDeg);
    context.stroke();
  }
  const placed = markers
    .map((marker) => ({ ...marker, point: onScreen(view, marker.point) }))
    .filter(({ point: [x, y] }) => x >= 0 && y >= 0 && x <= view.width && y <= view.height);
  for (const [tone, radiusPx] of radiiPx) {
    context.fillStyle = colour(tone);
    for (const marker of placed) if (marker.tone === tone) disc(marker.point, radiusPx);
  }
  drawLabels(context, view, placed);
}

function layerOf(rows: DeviceRow[], areas: Area[]): Layer {
  const markers = rows.flatMap((row): Marker[] =>
    row.at ? [{ name: row.device, point: project(...row.at), tone: conditionOf(row).tone }] : [],
  );
  const circles = areas.map(({ latitudeDeg, longitudeDeg, radiusM }): Circle => {
    const centre = project(latitudeDeg, longitudeDeg);
    return [centre, radiusM * degPerMetre(centre)];
  });
  const corners = circles.flatMap(([[x, y], radiusDeg]): Point[] => [
    [x - radiusDeg, y - radiusDeg],
    [x + radiusDeg, y + radiusDeg],
  ]);
  return {
    extent: [...markers.map(({ point }) => point), ...corners],
    draw: (context, view) => drawFleet(context, view, markers, circles),
    targetAt(view, [x, y]) {
      const marker = markers.find(({ point }) => {
        const [markerX, markerY] = onScreen(view, point);
        return Math.hypot(markerX - x, markerY - y) < reachPx;
      });
      return marker && { title: marker.name, href: devicePlace(marker.name) };
    },
  };
}

export function FleetMap({
  rows,
  areas,
  settings,
}: {
  rows: DeviceRow[];
  areas: Area[];
  settings: MapSettings;
}): JSX.Element {
  const layer = useMemo(() => layerOf(rows, areas), [rows]);
  const unplaced = rows.filter(({ at }) => at === null).length;
  const note = `Last trusted positions${unplaced > 0 ? `; ${unplaced} without one` : ''}`;
  return <MapView label="Map of the fleet" layer={layer} settings={settings} note={note} />;
}
