import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { Area } from '../../../domain/records.ts';
import { devicePlace } from '../../../sinks/links.ts';
import type { DeviceRow } from '../../views.ts';
import { useDark, useSize } from '../hooks.ts';
import { conditionOf } from '../parts/device-list.tsx';
import {
  drawFleet,
  drawGround,
  type Marker,
  type Outline,
  onScreen,
  outlineOf,
  type Point,
  project,
  type Viewport,
} from './map-drawing.ts';

type Camera = Pick<Viewport, 'centre' | 'pxPerDeg'>;

const pxPerDegRange = [1, 400_000];
const reachPx = 10;

/** Rings of longitude and latitude. The map works without them. */
const world: Promise<Outline[]> = fetch(new URL('world.json', location.origin + location.pathname))
  .then((response) => response.json() as Promise<number[][][]>)
  .then((rings) =>
    rings.map((ring) => outlineOf(ring.map(([longitudeDeg, latitudeDeg]) => project(latitudeDeg, longitudeDeg)))),
  )
  .catch(() => []);

function fitted(markers: Marker[], width: number, height: number): Camera {
  if (markers.length === 0) return { centre: [0, -20], pxPerDeg: Math.max(1, width / 360) };
  const { least, most } = outlineOf(markers.map((marker) => marker.point));
  // A lone site is shown with the country around it.
  const spanDeg = (axis: number): number =>
    markers.length === 1 ? 5 : Math.max(0.005, 1.4 * (most[axis] - least[axis]));
  // Whole steps keep the ground still while vehicles move.
  const pxPerDeg = 2 ** (Math.floor(4 * Math.log2(Math.max(1, Math.min(width / spanDeg(0), height / spanDeg(1))))) / 4);
  const middle = (axis: number): number => (20 * Math.round(((least[axis] + most[axis]) * pxPerDeg) / 40)) / pxPerDeg;
  return { centre: [middle(0), middle(1)], pxPerDeg };
}

/** Follows the listed devices until someone drags or zooms it. */
export function FleetMap({ rows, areas }: { rows: DeviceRow[]; areas: Area[] }): JSX.Element {
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [ground, fleet] = [useRef<HTMLCanvasElement>(null), useRef<HTMLCanvasElement>(null)];
  const dragged = useRef(false);
  const [outlines, setOutlines] = useState<Outline[]>([]);
  const [camera, setCamera] = useState<Camera | null>(null);
  const isDark = useDark();
  const markers = useMemo(
    () =>
      rows.flatMap((row) =>
        row.at ? { name: row.device, point: project(...row.at), tone: conditionOf(row).tone } : [],
      ),
    [rows],
  );
  const view: Viewport = { ...(camera ?? fitted(markers, width, height)), width, height };
  const seen = [...view.centre, view.pxPerDeg, width, height, isDark];

  useEffect(() => void world.then(setOutlines), []);
  useEffect(() => drawGround(ground.current as HTMLCanvasElement, view, outlines), [...seen, outlines]);
  useEffect(() => drawFleet(fleet.current as HTMLCanvasElement, view, markers, areas), [...seen, markers]);

  function zoom(factor: number, [x, y]: Point = [width / 2, height / 2]): void {
    const pxPerDeg = Math.max(pxPerDegRange[0], Math.min(pxPerDegRange[1], view.pxPerDeg * factor));
    const shift = 1 / view.pxPerDeg - 1 / pxPerDeg;
    setCamera({
      centre: [view.centre[0] + (x - width / 2) * shift, view.centre[1] + (y - height / 2) * shift],
      pxPerDeg,
    });
  }

  function markerAt({ offsetX, offsetY }: MouseEvent): Marker | undefined {
    return markers.find(({ point }) => {
      const [x, y] = onScreen(view, point);
      return Math.hypot(x - offsetX, y - offsetY) < reachPx;
    });
  }

  function move(event: PointerEvent): void {
    const { centre, pxPerDeg } = view;
    (fleet.current as HTMLCanvasElement).title = markerAt(event)?.name ?? '';
    if (event.buttons !== 1 || (event.movementX === 0 && event.movementY === 0)) return;
    dragged.current = true;
    setCamera({ centre: [centre[0] - event.movementX / pxPerDeg, centre[1] - event.movementY / pxPerDeg], pxPerDeg });
  }

  function release(event: PointerEvent): void {
    const marker = dragged.current ? undefined : markerAt(event);
    dragged.current = false;
    if (marker) location.hash = devicePlace(marker.name);
  }

  function wheel(event: WheelEvent): void {
    event.preventDefault();
    zoom(2 ** (-event.deltaY / 250), [event.offsetX, event.offsetY]);
  }

  return (
    <div class="map" ref={ref}>
      <canvas ref={ground} />
      <canvas ref={fleet} aria-label="Map of the fleet" onPointerMove={move} onPointerUp={release} onWheel={wheel} />
      <div class="map-buttons">
        <button type="button" aria-label="Zoom in" onClick={() => zoom(2)}>
          +
        </button>
        <button type="button" aria-label="Zoom out" onClick={() => zoom(0.5)}>
          −
        </button>
        <button type="button" onClick={() => setCamera(null)}>
          Fit
        </button>
      </div>
      <p class="map-note faint">
        Last trusted positions{markers.length < rows.length && `; ${rows.length - markers.length} without one`}
      </p>
    </div>
  );
}
