import type { Judged } from '../domain/outputs.ts';
import { type Alert, type AspectTrust, newTrackPoint, type Position, type TrackPoint } from '../domain/records.ts';

export interface TrackState {
  /** The last trusted position. */
  position: Position | null;
}

export function startTrack(): TrackState {
  return { position: null };
}

/** Adds the frame's trusted positions to `points`. */
export function extendTrack(
  state: TrackState,
  { frame }: Judged,
  _open: Alert | null,
  trust: AspectTrust,
  points: TrackPoint[],
): void {
  const fix = frame.epoch?.fix;
  if (!fix || trust.position === 'untrusted') return;
  const { latitudeDeg, longitudeDeg, altitudeM } = fix;
  const { device, timeS, uptimeS } = frame;
  state.position = { latitudeDeg, longitudeDeg, altitudeM };
  points.push(
    newTrackPoint({ device, revision: 0, timeS, uptimeS, latitudeDeg, longitudeDeg, altitudeM, source: 'gnss' }),
  );
}
