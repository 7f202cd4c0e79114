// What lies under a map's layer: countries or a grid of degrees, an operator's tiles, and the scale.
import { wrapDeg } from '../../../domain/geodesy.ts';
import { clamp } from '../../../domain/statistics.ts';
import { multiples, quantity, roundStep } from '../format.ts';
import { colour } from '../hooks.ts';
import { urlOf } from '../live.ts';
import {
  degPerMetre,
  latitudeOf,
  type Outline,
  onMap,
  onScreen,
  outlineOf,
  project,
  type Viewport,
} from './projection.ts';

/** Beyond this the outlines are too coarse to tell land from sea. */
const maxOutlinePxPerDeg = 1500;
/** From here on a view may hold no coast or border. */
const leastGridPxPerDeg = 60;
const gridPx = 110;
const tilePx = 256;
const maxTileZoom = 19;
const maxTiles = 300;

/** The map works without them. */
export const world: Promise<Outline[]> = fetch(urlOf('world.json'))
  .then((response) => response.json() as Promise<number[][][]>)
  .then((rings) =>
    rings.map((ring) => outlineOf(ring.map(([longitudeDeg, latitudeDeg]) => project(latitudeDeg, longitudeDeg)))),
  )
  .catch(() => []);

/** With a rim, so that it can be read on any ground. */
export function writeLabel(context: CanvasRenderingContext2D, text: string, x: number, y: number, ink: string): void {
  Object.assign(context, { fillStyle: colour(ink), strokeStyle: colour('land'), lineWidth: 3, lineJoin: 'round' });
  context.strokeText(text, x, y);
  context.fillText(text, x, y);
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

function drawGrid(context: CanvasRenderingContext2D, view: Viewport): void {
  const { width, height, pxPerDeg } = view;
  const [northWest, southEast] = [onMap(view, [0, 0]), onMap(view, [width, height])];
  const [southDeg, northDeg] = [latitudeOf(southEast), latitudeOf(northWest)];
  const spell = (angleDeg: number, sides: string): string =>
    `${Number(Math.abs(angleDeg).toFixed(5))}° ${sides[Number(angleDeg < 0)]}`;
  function rule(x: number, y: number, widthPx: number, heightPx: number): void {
    context.fillStyle = colour('line');
    context.fillRect(x, y, widthPx, heightPx);
  }
  for (const longitudeDeg of multiples(roundStep(gridPx / pxPerDeg), northWest[0], southEast[0])) {
    const [x] = onScreen(view, [longitudeDeg, 0]);
    rule(x, 0, 1, height);
    if (x > 60 && x < width - 70) writeLabel(context, spell(wrapDeg(longitudeDeg), 'EW'), x + 4, height - 40, 'faint');
  }
  for (const latitudeDeg of multiples(roundStep(((northDeg - southDeg) * gridPx) / height || 1), southDeg, northDeg)) {
    const [, y] = onScreen(view, project(latitudeDeg, 0));
    rule(0, y, width, 1);
    if (y > 20 && y < height - 56) writeLabel(context, spell(latitudeDeg, 'NS'), 6, y - 4, 'faint');
  }
}

/** By address, least recently used first. */
const tiles = new Map<string, HTMLImageElement>();

function tileAt(url: string, onLoad: () => void): HTMLImageElement {
  const image = tiles.get(url) ?? Object.assign(new Image(), { src: url });
  image.onload = onLoad;
  tiles.delete(url);
  tiles.set(url, image);
  if (tiles.size > maxTiles) tiles.delete(tiles.keys().next().value as string);
  return image;
}

/** Where a tile is missing, what lies under it shows. */
function drawTiles(context: CanvasRenderingContext2D, view: Viewport, template: string, onLoad: () => void): void {
  const z = clamp(Math.round(Math.log2((360 * view.pxPerDeg) / tilePx)), 0, maxTileZoom);
  const count = 2 ** z;
  const tileDeg = 360 / count;
  const [first, last] = [onMap(view, [0, 0]), onMap(view, [view.width, view.height])].map((corner) =>
    corner.map((angleDeg) => clamp(Math.floor((angleDeg + 180) / tileDeg), 0, count - 1)),
  );
  for (let x = first[0]; x <= last[0]; x++) {
    for (let y = first[1]; y <= last[1]; y++) {
      const image = tileAt(
        template.replaceAll('{z}', `${z}`).replaceAll('{x}', `${x}`).replaceAll('{y}', `${y}`),
        onLoad,
      );
      const [left, top] = onScreen(view, [x * tileDeg - 180, y * tileDeg - 180]).map(Math.floor);
      const sizePx = Math.ceil(tileDeg * view.pxPerDeg) + 1;
      if (image.naturalWidth > 0) context.drawImage(image, left, top, sizePx, sizePx);
    }
  }
}

/** `onLoad` is called when a tile has come. */
export function drawGround(
  context: CanvasRenderingContext2D,
  view: Viewport,
  outlines: Outline[],
  template: string | undefined,
  onLoad: () => void,
): void {
  context.fillStyle = colour('land');
  context.strokeStyle = colour('coast');
  if (view.pxPerDeg > maxOutlinePxPerDeg) context.fillRect(0, 0, view.width, view.height);
  else for (const outline of outlines) traceOutline(context, view, outline);
  context.fill();
  context.stroke();
  if (view.pxPerDeg > leastGridPxPerDeg) drawGrid(context, view);
  if (template !== undefined) drawTiles(context, view, template, onLoad);

  const perMetre = view.pxPerDeg * degPerMetre(view.centre);
  const barM = roundStep(40 / perMetre);
  writeLabel(context, quantity(barM, 'm'), 12, view.height - 18, 'faint');
  context.fillRect(12, view.height - 12, barM * perMetre, 2);
}
