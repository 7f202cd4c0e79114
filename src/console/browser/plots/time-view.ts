import { useMemo, useRef, useState } from 'preact/hooks';
import type { Span } from '../../../domain/gaps.ts';
import { clamp } from '../../../domain/statistics.ts';
import type { HistoryView } from '../../../sinks/history.ts';
import type { TimeAxis } from '../../views.ts';

/** The stretch of time that all plots of a device show. It stays the same object while only the cursor moves. */
export interface Stretch {
  history: HistoryView;
  axis: TimeAxis;
  onsetS: number | null;
  fromS: number;
  toS: number;
  /** Those that reach into it. */
  rows: number[];
  /** The rows that follow a gap. */
  resumed: Set<number>;
  /** From 0 at its start to 1 at its end. */
  share(timeS: number): number;
}

export interface TimeView {
  stretch: Stretch;
  zoomed: boolean;
  cursorS: number | null;
  /** The row under the cursor; null in a gap. */
  row: number | null;
  selection: Span | null;
  /** By a factor of the length, around a time. */
  zoom(factor: number, aroundS?: number): void;
  /** By a share of the length. */
  pan(share: number): void;
  reset(): void;
  /** For the element that holds the plots, each in an `.area`. */
  handlers: Record<
    'onPointerDown' | 'onPointerMove' | 'onPointerUp' | 'onPointerCancel',
    (event: PointerEvent) => void
  > & {
    onKeyDown(event: KeyboardEvent): void;
    onDblClick(event: MouseEvent): void;
  };
}

const shortestS = 5;
const leastDragPx = 8;

function stretchOf(history: HistoryView, axis: TimeAxis, onsetS: number | null, [fromS, toS]: Span): Stretch {
  const times = history.timeS as number[];
  const rows = [...times.keys()].filter((row) => times[row] <= toS && (times[row + 1] ?? history.endS) >= fromS);
  const resumed = new Set(history.gaps.map(([gapFromS]) => times.findIndex((timeS) => timeS > gapFromS)));
  return { history, axis, onsetS, fromS, toS, rows, resumed, share: (timeS) => (timeS - fromS) / (toS - fromS) };
}

function rowAt({ timeS, gaps }: HistoryView, atS: number): number | null {
  if (gaps.some(([fromS, toS]) => atS >= fromS && atS < toS)) return null;
  return Math.max(
    0,
    timeS.findLastIndex((startS) => (startS as number) <= atS),
  );
}

/** One zoom and one cursor, by mouse, touch or keys. */
export function useTimeView(history: HistoryView, axis: TimeAxis, onsetS: number | null): TimeView {
  const [wanted, setWanted] = useState<Span | null>(null);
  const [cursorS, setCursorS] = useState<number | null>(null);
  const [selection, setSelection] = useState<Span | null>(null);
  const drag = useRef<{ box: DOMRect; fromPx: number } | null>(null);
  const firstS = history.timeS[0] as number;
  const wholeS = Math.max(history.endS - firstS, 1);
  const lengthS = wanted ? clamp(wanted[1] - wanted[0], Math.min(shortestS, wholeS), wholeS) : wholeS;
  const fromS = clamp(wanted?.[0] ?? firstS, firstS, firstS + wholeS - lengthS);
  const stretch = useMemo(
    () => stretchOf(history, axis, onsetS, [fromS, fromS + lengthS]),
    [history, axis, onsetS, fromS, lengthS],
  );
  const shownS = cursorS !== null && cursorS >= fromS && cursorS <= stretch.toS ? cursorS : null;

  const reset = (): void => setWanted(null);
  const pan = (share: number): void => setWanted([fromS + share * lengthS, stretch.toS + share * lengthS]);
  function zoom(factor: number, aroundS = shownS ?? fromS + lengthS / 2): void {
    const halfS = Math.max(factor * lengthS, shortestS) / 2;
    setWanted(2 * halfS >= wholeS ? null : [aroundS - halfS, aroundS + halfS]);
  }

  const timeAt = ({ left, width }: DOMRect, px: number): number => fromS + lengthS * clamp((px - left) / width, 0, 1);
  const areaOf = ({ target }: Event): DOMRect | undefined =>
    (target as Element).closest('.area')?.getBoundingClientRect();
  function dragged({ clientX }: PointerEvent): Span | null {
    if (drag.current === null || Math.abs(clientX - drag.current.fromPx) < leastDragPx) return null;
    const { box, fromPx } = drag.current;
    return [timeAt(box, Math.min(fromPx, clientX)), timeAt(box, Math.max(fromPx, clientX))];
  }
  function onPointerCancel(): void {
    drag.current = null;
    setSelection(null);
  }
  function step(by: number): void {
    const times = history.timeS as number[];
    const atS = shownS ?? onsetS ?? fromS;
    const nextS = (by > 0 ? times.find((timeS) => timeS > atS) : times.findLast((timeS) => timeS < atS)) ?? atS;
    if (nextS < fromS || nextS > stretch.toS) zoom(1, nextS);
    setCursorS(nextS);
  }
  const keys: Record<string, () => void> = {
    ArrowLeft: () => step(-1),
    ArrowRight: () => step(1),
    '+': () => zoom(0.5),
    '-': () => zoom(2),
    Escape: reset,
  };

  const handlers: TimeView['handlers'] = {
    onPointerDown(event) {
      const box = areaOf(event);
      if (box === undefined || event.button !== 0) return;
      drag.current = { box, fromPx: event.clientX };
      (event.target as Element).closest('.area')?.setPointerCapture(event.pointerId);
      setCursorS(timeAt(box, event.clientX));
    },
    onPointerMove(event) {
      const box = drag.current?.box ?? areaOf(event);
      if (box !== undefined) setCursorS(timeAt(box, event.clientX));
      setSelection(dragged(event));
    },
    onPointerUp(event) {
      setWanted(dragged(event) ?? wanted);
      onPointerCancel();
    },
    onPointerCancel,
    onDblClick: (event) => areaOf(event) && reset(),
    onKeyDown(event) {
      if (!Object.hasOwn(keys, event.key) || event.ctrlKey || event.metaKey || event.altKey) return;
      event.preventDefault();
      keys[event.key]();
    },
  };
  const row = shownS === null ? null : rowAt(history, shownS);
  return { stretch, zoomed: lengthS < wholeS, cursorS: shownS, row, selection, zoom, pan, reset, handlers };
}
