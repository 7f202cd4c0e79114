import { metresPerDegree, radPerDeg } from '../../../domain/geodesy.ts';
import type { Area } from '../../../domain/records.ts';
import type { Tone } from '../../wording.ts';
import { quantity, roundStep } from '../format.ts';
import { colour } from '../hooks.ts';

/** Mercator, in degrees of longitude: east and south are positive. */
export type Point = [x: number, y: number];

export interface Viewport {
  centre: Point;
  pxPerDeg: number;
  width: number;
  height: number;
}

export interface Marker {
  name: string;
  point: Point;
  tone: Tone;
}

export interface Outline {
  points: Point[];
  least: Point;
  most: Point;
}

const maxLatitudeDeg = 85;
/** Beyond this the outlines are too coarse to tell land from sea. */
const maxOutlinePxPerDeg = 1500;
const maxLabels = 40;
const labelHeightPx = 14;
const labelGapPx = 12;
/** Trouble is drawn last, on top. */
const radiiPx: [Tone, number][] = [
  ['good', 3],
  ['unknown', 3.5],
  ['warning', 4.5],
  ['alarm', 5.5],
];

export function project(latitudeDeg: number, longitudeDeg: number): Point {
  const boundedDeg = Math.max(-maxLatitudeDeg, Math.min(maxLatitudeDeg, latitudeDeg));
  return [longitudeDeg, -Math.asinh(Math.tan(boundedDeg * radPerDeg)) / radPerDeg];
}

export function outlineOf(points: Point[]): Outline {
  const corner = (pick: (one: number, other: number) => number): Point =>
    points.reduce((best, [x, y]) => [pick(best[0], x), pick(best[1], y)], points[0] ?? [0, 0]);
  return { points, least: corner(Math.min), most: corner(Math.max) };
}

export function onScreen({ centre, pxPerDeg, width, height }: Viewport, [x, y]: Point): Point {
  return [width / 2 + (x - centre[0]) * pxPerDeg, height / 2 + (y - centre[1]) * pxPerDeg];
}

function pxPerMetre({ pxPerDeg }: Viewport, [, y]: Point): number {
  return pxPerDeg / metresPerDegree(Math.atan(Math.sinh(y * radPerDeg)) / radPerDeg).eastM;
}

function cleared(canvas: HTMLCanvasElement, { width, height }: Viewport): CanvasRenderingContext2D {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '12px Inter, system-ui';
  return context;
}

function traceOutline(context: CanvasRenderingContext2D, view: Viewport, { points, least, most }: Outline): void {
  const [[left, top], [right, bottom]] = [onScreen(view, least), onScreen(view, most)];
  if (right < 0 || bottom < 0 || left > view.width || top > view.height || right - left < 2) return;
  let last = onScreen(view, points[0]);
  context.moveTo(...last);
  for (const point of points) {
    const next = onScreen(view, point);
    if (Math.abs(next[0] - last[0]) + Math.abs(next[1] - last[1]) < 2) continue;
    context.lineTo(...next);
    last = next;
  }
  context.closePath();
}

export function drawGround(canvas: HTMLCanvasElement, view: Viewport, outlines: Outline[]): void {
  const context = cleared(canvas, view);
  context.fillStyle = colour('land');
  context.strokeStyle = colour('coast');
  if (view.pxPerDeg > maxOutlinePxPerDeg) context.fillRect(0, 0, view.width, view.height);
  else for (const outline of outlines) traceOutline(context, view, outline);
  context.fill();
  context.stroke();

  const perMetre = pxPerMetre(view, view.centre);
  const barM = roundStep(50 / perMetre);
  context.fillStyle = colour('faint');
  context.fillRect(12, view.height - 12, barM * perMetre, 2);
  context.fillText(quantity(barM, 'm'), 12, view.height - 18);
}

function covers([x, y]: Point, leftPx: number, widthPx: number, labelY: number): boolean {
  return x >= leftPx && x <= leftPx + widthPx && Math.abs(y - labelY) < labelHeightPx;
}

function drawLabels(context: CanvasRenderingContext2D, placed: Marker[]): void {
  const named: Point[] = [];
  const taken: [left: number, right: number, y: number][] = [];
  context.fillStyle = colour('ink');
  context.strokeStyle = colour('land');
  context.lineWidth = 3;
  context.lineJoin = 'round';
  for (const { name, point, tone } of placed.slice(0, maxLabels)) {
    if (tone === 'good' && placed.length > maxLabels) continue;
    const label = name.length > 24 ? `${name.slice(0, 23)}…` : name;
    const widthPx = context.measureText(label).width;
    const [x, y] = point;
    const isFree = (leftPx: number): boolean =>
      taken.every(
        ([left, right, top]) => Math.abs(top - y) > labelHeightPx || leftPx > right || leftPx + widthPx < left,
      );
    // One label serves all the markers that lie on top of each other.
    if (named.some((other) => Math.hypot(other[0] - x, other[1] - y) < labelGapPx)) continue;
    const sides = [x + labelGapPx, x - labelGapPx - widthPx];
    const leftPx = (placed.some((other) => covers(other.point, sides[0], widthPx, y)) ? sides.reverse() : sides).find(
      isFree,
    );
    if (leftPx === undefined) continue;
    named.push(point);
    taken.push([leftPx, leftPx + widthPx, y]);
    context.strokeText(label, leftPx, y + 4);
    context.fillText(label, leftPx, y + 4);
  }
}

export function drawFleet(canvas: HTMLCanvasElement, view: Viewport, markers: Marker[], areas: Area[]): void {
  const context = cleared(canvas, view);
  context.fillStyle = colour('alarm-wash');
  context.strokeStyle = colour('alarm');
  for (const { latitudeDeg, longitudeDeg, radiusM } of areas) {
    const centre = project(latitudeDeg, longitudeDeg);
    context.beginPath();
    context.arc(...onScreen(view, centre), 14 + radiusM * pxPerMetre(view, centre), 0, 2 * Math.PI);
    context.fill();
    context.stroke();
  }
  const placed = markers
    .map((marker) => ({ ...marker, point: onScreen(view, marker.point) }))
    .filter(({ point: [x, y] }) => x >= 0 && y >= 0 && x <= view.width && y <= view.height);
  for (const [tone, radiusPx] of radiiPx) {
    context.fillStyle = colour(tone);
    for (const marker of placed) {
      if (marker.tone !== tone) continue;
      context.beginPath();
      context.arc(...marker.point, radiusPx, 0, 2 * Math.PI);
      context.fill();
    }
  }
  drawLabels(context, placed);
}
