import type { Frame } from '../../domain/records.ts';

/** How far a stage has come in one device's frames, which a restarted `prepare` may write again. */
export interface FrameOrder {
  next: number;
  /** Names the first frame. Another first frame means that `prepare` has lost its state and counts anew. */
  origin: string;
}

export function startFrameOrder(): FrameOrder {
  return { next: 0, origin: '' };
}

/** Moves past the frame, unless it is a repeat. */
export function placeFrame(order: FrameOrder, frame: Frame): 'next' | 'repeat' | 'anew' {
  const origin =
    frame.index === 0
      ? JSON.stringify([frame.session, frame.sequence, frame.gnssTimeMs, frame.receivedAtMs])
      : order.origin;
  const behind = frame.index < order.next;
  if (behind && origin === order.origin) return 'repeat';
  order.next = frame.index + 1;
  order.origin = origin;
  return behind ? 'anew' : 'next';
}
