import type { JSX } from 'preact';
import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import type { MapSettings } from '../../views.ts';
import { useDark, useSize } from '../hooks.ts';
import { drawGround, world } from './ground.ts';
import { type Camera, fitted, moved, type Outline, type Point, type Viewport } from './projection.ts';

/** What a map shows over the ground. */
export interface Layer {
  /** What "Fit" brings into view. */
  extent: Point[];
  draw(context: CanvasRenderingContext2D, view: Viewport): void;
  targetAt(view: Viewport, pixel: Point): { title: string; href: string } | undefined;
}

interface Props {
  label: string;
  layer: Layer;
  settings: MapSettings;
  note: string;
}

/** A finger moves a little in a tap. */
const tapPx = 6;
const arrowsPx: Record<string, Point> = {
  ArrowLeft: [60, 0],
  ArrowRight: [-60, 0],
  ArrowUp: [0, 60],
  ArrowDown: [0, -60],
};

function cleared(canvas: HTMLCanvasElement, { width, height }: Viewport): CanvasRenderingContext2D {
  canvas.width = width * devicePixelRatio;
  canvas.height = height * devicePixelRatio;
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  context.scale(devicePixelRatio, devicePixelRatio);
  context.font = '12px Inter, system-ui';
  return context;
}

/** The middle of one or two fingers, and the distance between them. */
function gripOf([one, other = one]: Point[]): [middle: Point, spreadPx: number] {
  return [[(one[0] + other[0]) / 2, (one[1] + other[1]) / 2], Math.hypot(one[0] - other[0], one[1] - other[1]) || 1];
}

/** Follows its layer until someone drags or zooms it. */
export function MapView({ label, layer, settings, note }: Props): JSX.Element {
  const [ref, width, height] = useSize<HTMLDivElement>();
  const [ground, top] = [useRef<HTMLCanvasElement>(null), useRef<HTMLCanvasElement>(null)];
  const gesture = useRef({ pointers: new Map<number, Point>(), travelPx: 0 });
  const [outlines, setOutlines] = useState<Outline[]>([]);
  const [camera, setCamera] = useState<Camera | null>(null);
  const [loadedTiles, setLoadedTiles] = useState(0);
  const isDark = useDark();
  const fit = useMemo(() => fitted(layer.extent, width, height), [layer, width, height]);
  const view: Viewport = { ...(camera ?? fit), width, height };
  const seen = [...view.centre, view.pxPerDeg, width, height, isDark];
  const middle: Point = [width / 2, height / 2];

  useEffect(() => void world.then(setOutlines), []);
  useEffect(() => {
    const onLoad = (): void => setLoadedTiles((count) => count + 1);
    if (width > 0)
      drawGround(cleared(ground.current as HTMLCanvasElement, view), view, outlines, settings.tiles, onLoad);
  }, [...seen, outlines, loadedTiles]);
  useEffect(() => layer.draw(cleared(top.current as HTMLCanvasElement, view), view), [...seen, layer]);

  // Several events may come before the next drawing, so each builds on the last.
  const move = (from: Point, to: Point, factor: number): void =>
    setCamera((before) => moved({ ...view, ...before }, from, to, factor));
  const zoom = (factor: number): void => move(middle, middle, factor);
  const pixelOf = ({ offsetX, offsetY }: MouseEvent): Point => [offsetX, offsetY];

  function press(event: PointerEvent): void {
    if (event.button !== 0) return;
    if (gesture.current.pointers.size === 0) gesture.current.travelPx = 0;
    gesture.current.pointers.set(event.pointerId, pixelOf(event));
    top.current?.setPointerCapture(event.pointerId);
  }

  function drag(event: PointerEvent): void {
    const { pointers } = gesture.current;
    if (!pointers.has(event.pointerId)) {
      (top.current as HTMLCanvasElement).title = layer.targetAt(view, pixelOf(event))?.title ?? '';
      return;
    }
    const [from, spreadPx] = gripOf([...pointers.values()]);
    const [to, newSpreadPx] = gripOf([...pointers.set(event.pointerId, pixelOf(event)).values()]);
    gesture.current.travelPx += Math.hypot(to[0] - from[0], to[1] - from[1]);
    move(from, to, newSpreadPx / spreadPx);
  }

  function release(event: PointerEvent): void {
    const { pointers, travelPx } = gesture.current;
    const tapped = pointers.delete(event.pointerId) && event.type === 'pointerup' && travelPx < tapPx;
    const target = tapped && layer.targetAt(view, pixelOf(event));
    if (target) location.hash = target.href;
  }

  function wheel(event: WheelEvent): void {
    event.preventDefault();
    move(pixelOf(event), pixelOf(event), 2 ** (-event.deltaY / 250));
  }

  function pressKey(event: KeyboardEvent): void {
    if (!Object.hasOwn(arrowsPx, event.key) || event.altKey) return;
    event.preventDefault();
    move([0, 0], arrowsPx[event.key], 1);
  }

  return (
    <div class="map" ref={ref}>
      <canvas ref={ground} />
      <canvas
        ref={top}
        aria-label={label}
        tabIndex={0}
        onPointerDown={press}
        onPointerMove={drag}
        onPointerUp={release}
        onPointerCancel={release}
        onWheel={wheel}
        onKeyDown={pressKey}
      />
      <div class="controls">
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
      <p class="map-note faint">{[note, settings.credit].filter(Boolean).join(' · ')}</p>
    </div>
  );
}
