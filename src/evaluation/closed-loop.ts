import type { Alert, InputRecord, TrackPoint } from '../domain/records.ts';
import { addToTrack } from '../fusion/track.ts';
import { type FlightOptions, simulateFlight } from '../simulation/flight/simulator.ts';
import type { Pipeline } from '../topology/pipeline.ts';

export interface MonitoredFlight {
  alerts: Alert[];
  /** With its revisions applied. */
  track: TrackPoint[];
  /** The records at the fix rate, which carry the truth. */
  epochs: InputRecord[];
}

/** Flies a simulated vehicle under a new pipeline. Its autopilot steers by its own fix, or by the trusted track. */
export function flyMonitored(pipeline: Pipeline, options: FlightOptions, steering: 'fix' | 'track'): MonitoredFlight {
  const flight: MonitoredFlight = { alerts: [], track: [], epochs: [] };
  const steerBy = (): TrackPoint | null => (steering === 'track' ? (flight.track.at(-1) ?? null) : null);
  let batch: InputRecord[] = [];
  for (const record of simulateFlight({ ...options, steerBy })) {
    batch.push(record);
    if (!record.sample?.truth) continue;
    const { alerts, tracks } = pipeline.process(batch);
    batch = [];
    flight.epochs.push(record);
    flight.alerts.push(...alerts);
    for (const point of tracks) addToTrack(flight.track, point);
  }
  return flight;
}
